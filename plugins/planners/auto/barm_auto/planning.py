"""The default plan."""

from collections.abc import Sequence

from attrs import evolve

from barm_core import Attribute, BarmError, Input, Options, Plan, SourcePlan, Step

from .columns import find_id
from .kinds import FEW
from .namesakes import Namesakes
from .pairing import Group, pair_columns
from .priors import TEXT_KINDS, Name, Traits, comparisons_for, of_columns
from .relevance import measure_columns
from .sampling import pool_of
from .sliding import slid_into
from .subject import are_towns, is_crowded, names_of, with_a_name
from .worth import Verdicts, is_in_question, is_serial

SMALL = 150_000  # rows up to which a search for nearest neighbours takes only a few seconds
_USUAL_NEIGHBOURS, _NEIGHBOURS_IN_ALL = 10, 500_000
_TITLE_WORDS = 6  # of a long title that are keys, where no search for neighbours makes up for the others
_LINK_THRESHOLD = 0.42  # so that one of two equally good partners, who score 0.5 each at most, is kept and flagged
MOST_ATTRIBUTES, MOST_KEYS = 100, 12


def write_plan(inputs: Sequence[Input], options: Options, linking: bool) -> Plan:
    named_ids = options.per_source("id", len(inputs))
    ids = [named or find_id(given, options.ignore) for given, named in zip(inputs, named_ids, strict=True)]
    pools = [pool_of(given, id_) for given, id_ in zip(inputs, ids, strict=True)]
    groups = _worth_comparing(_as_measured(pair_columns(pools, ids, options), options), pools, linking)
    attributes = with_a_name(dict(zip(_attributes(groups), groups, strict=True)), options.entity)
    names = names_of(attributes, pools, options.entity)
    main, rows = names[0] if names else (), sum(given.frame.height for given in inputs)
    traits = Traits(
        names=names,
        rows=rows,
        small=rows <= SMALL,
        linking=linking,
        towns=are_towns(main, attributes),
        crowded=is_crowded(main, attributes),
    )
    if len(main) == 1 and main[0].kind in TEXT_KINDS:
        traits = evolve(traits, slid=slid_into(main[0], attributes, pools))
    attributes = _borne_out(attributes, traits, pools, ids, as_events=bool(options.entity))
    plan = _plan(attributes, evolve(traits, slid=[a for a in traits.slid if a in attributes]), ids)
    return evolve(plan, attributes=_in_file_order(attributes, inputs))


def _plan(attributes: dict[Attribute, Group], traits: Traits, ids: Sequence[str | None]) -> Plan:
    comparisons = comparisons_for(list(attributes), traits)
    sources = [
        SourcePlan(
            {a.name: group.columns[source].headers for a, group in attributes.items() if source in group.columns},
            id_,
            any_of=tuple(
                a.name for a, group in attributes.items() if getattr(group.columns.get(source), "alternatives", False)
            ),
        )
        for source, id_ in enumerate(ids)
    ]
    describing = {attribute: group for attribute, group in attributes.items() if attribute.role == "evidence"}
    return Plan(
        threshold=_LINK_THRESHOLD if traits.linking else 0.5,
        base_log_odds=traits.base_log_odds,
        attributes=tuple(attributes),
        naming=tuple(attribute.name for attribute in traits.naming),
        blockers=_blockers(describing, traits),
        feedback=None if traits.linking else Step("feedback"),
        comparisons=tuple(comparisons),
        record_matcher=Step("logistic"),
        trainer=Step("selftaught"),
        clusterer=Step("average_link", {"charge_once": True, "coverage_power": 1.4, "copies_power": 1.0}),
        sources=tuple(sources),
    )


def _borne_out(
    attributes: dict[Attribute, Group],
    traits: Traits,
    pools: Sequence[Input],
    ids: Sequence[str | None],
    as_events: bool,
) -> dict[Attribute, Group]:
    """Test each guess against the table. With no name, the most varied of the surer attributes stands in for one."""
    surer = [a for a, group in attributes.items() if not is_in_question(a, group)]
    anchor: Name = tuple(traits.naming or sorted(surer, key=lambda a: -attributes[a].variety)[:1])
    others = [attribute for attribute in attributes if attribute not in anchor]
    if not anchor or not (as_events or set(others) - set(surer)):
        return attributes
    draft = evolve(_plan(attributes, traits, ids), naming=tuple(attribute.name for attribute in anchor))
    namesakes = Namesakes.among(pools, draft, traits.linking)
    return Verdicts(
        attributes=attributes,
        name=anchor,
        findings=measure_columns(namesakes, of_columns(others, traits)),
        share_with_namesakes=namesakes.share,
        linking=traits.linking,
        as_events=as_events,
    ).kept()


def _in_file_order(attributes: dict[Attribute, Group], inputs: Sequence[Input]) -> tuple[Attribute, ...]:
    """For the user's eyes only: nothing that is compared depends on this order."""

    def place(attribute: Attribute) -> tuple[int, int]:
        group = attributes[attribute]
        return min(group.columns), inputs[min(group.columns)].frame.get_column_index(group.first.headers[0])

    return tuple(sorted(attributes, key=place))


def _as_measured(groups: list[Group], options: Options) -> list[Group]:
    """A column that the user compares with `--measure` is kept, whatever the table says of it."""
    measured = {name for comparison in options.measure for name in comparison.attributes}
    return [
        evolve(group, asked=True) if any(measured & {*column.headers} for column in group.columns.values()) else group
        for group in groups
    ]


def _worth_comparing(groups: list[Group], inputs: Sequence[Input], linking: bool) -> list[Group]:
    groups = [group for group in groups if len(group.columns) > 1 or not linking]
    if all(group.kind == "key" for group in groups) and not any(given.frame.is_empty() for given in inputs):
        names = " and ".join(given.name for given in inputs)
        if linking:
            raise BarmError(f"{names} have no filled columns in common; say which to compare with --match A=B")
        raise BarmError(f"there is no filled column to compare in {names}; an id counts only if --match names it")
    groups = [group for group in groups if not is_serial(group, inputs)] or groups
    # Of a wider table, words are kept before numbers, and then the columns with the most distinct values.
    kept = sorted(groups, key=lambda g: (not g.asked, g.kind in ("number", "price"), -g.variety))[:MOST_ATTRIBUTES]
    return [group for group in groups if group in kept]


def _attributes(groups: list[Group]) -> list[Attribute]:
    attributes: dict[str, Attribute] = {}
    for group in groups:
        name = " + ".join(group.first.headers).lstrip("^*") or "*'"  # Polars takes such names for patterns
        while name in attributes:
            name += "'"
        attributes[name] = Attribute(name, group.kind)
    return list(attributes.values())


def _blockers(attributes: dict[Attribute, Group], traits: Traits) -> tuple[Step, ...]:
    main = traits.naming
    keys = [a for a in attributes if a in main or a.kind not in ("text", "gender", "price")]
    kept = sorted(keys, key=lambda a: (a not in main, -attributes[a].variety))[:MOST_KEYS]
    keys = [a for a in keys if a in kept]
    several_words = [a for a in keys if a.kind in ("title", "organisation", "person_name", "authors", "text")]
    key = Step("key", {"attributes": [a.name for a in keys], "words": [a.name for a in several_words]})
    if firms := [a.name for a in main if a.kind == "organisation"]:
        key = Step("key", key.options | {"initials": firms})
    varied = [a for a in keys if attributes[a].variety > FEW]
    if not traits.small:
        if any(a.kind == "title" and _mostly_longer(attributes[a], _TITLE_WORDS) for a in main):
            key = Step("key", key.options | {"rarest": _TITLE_WORDS})
        # With so few values to agree on, one slip would hide a record, so the names' ends are keys too.
        # In deduplication the ends of long texts add pairs and no matches.
        names = [
            a.name
            for a in varied
            if a in (main or varied) and (traits.linking or a.kind not in ("title", "text", "authors"))
        ]
        return (Step("key", key.options | {"ends": names}) if names and len(varied) <= 2 else key,)
    telling = [a.name for a in attributes if a in main or a.kind not in ("text", "price", "category", "gender", "link")]
    # Keys find nearly all the duplicates of people with several details, so there the search keeps to a fixed total.
    k = round(_NEIGHBOURS_IN_ALL / max(traits.rows, 1))
    tapers = k < _USUAL_NEIGHBOURS and traits.has_people and len(varied) > 2 and not traits.linking
    return Step("topk", {"attributes": telling} | ({"k": k, "budget": 200 * k} if tapers else {})), key


def _mostly_longer(group: Group, words: int) -> bool:
    return 2 * (group.sample.str.count_matches(" ") >= words).sum() > len(group.sample)
