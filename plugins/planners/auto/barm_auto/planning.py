"""The default plan."""

from collections.abc import Sequence

import polars as pl

from barm_core import Attribute, BarmError, Input, Options, Plan, SourcePlan, Step

from .columns import find_id
from .kinds import FEW
from .pairing import Group, pair_columns
from .priors import TEXT_KINDS, Traits, base_log_odds, comparisons_for
from .sliding import slid_into
from .subject import are_towns, naming

SMALL = 150_000  # rows up to which a search for nearest neighbours takes only a few seconds
_LINK_THRESHOLD = 0.4  # so that one of two equally good partners, who score 0.5 each at most, is kept and flagged
MOST_ATTRIBUTES, MOST_KEYS = 60, 12  # of a wider table, those with the most distinct values


def write_plan(inputs: Sequence[Input], options: Options, linking: bool) -> Plan:
    named_ids = options.per_source("id", len(inputs))
    ids = [named or find_id(given, options.ignore) for given, named in zip(inputs, named_ids, strict=True)]
    groups = _worth_comparing(pair_columns(inputs, ids, options), inputs, linking)
    attributes = dict(zip(_attributes(groups), groups, strict=True))
    main, small = naming(attributes), sum(given.frame.height for given in inputs) <= SMALL
    slid = slid_into(main[0], attributes, inputs) if len(main) == 1 and main[0].kind in TEXT_KINDS else []
    traits = Traits(main=main, slid=slid, small=small, linking=linking, towns=are_towns(main, attributes))
    sources = [
        SourcePlan(
            {a.name: group.columns[source].headers for a, group in attributes.items() if source in group.columns}, id_
        )
        for source, id_ in enumerate(ids)
    ]
    return Plan(
        threshold=_LINK_THRESHOLD if linking else 0.5,
        base_log_odds=base_log_odds(main),
        attributes=tuple(attributes),
        naming=tuple(attribute.name for attribute in main),
        blockers=_blockers(attributes, main, small),
        feedback=None if linking else Step("feedback"),
        comparisons=tuple(comparisons_for(list(attributes), traits)),
        record_matcher=Step("logistic"),
        trainer=Step("selftaught"),
        clusterer=Step("average_link"),
        sources=tuple(sources),
    )


def _worth_comparing(groups: list[Group], inputs: Sequence[Input], linking: bool) -> list[Group]:
    groups = [group for group in groups if len(group.columns) > 1 or not linking]
    if not groups and not any(given.frame.is_empty() for given in inputs):
        names = " and ".join(given.name for given in inputs)
        if linking:
            raise BarmError(f"{names} have no filled columns in common; say which to compare with --match A=B")
        raise BarmError(f"there is no filled column to compare in {names}; an id counts only if --match names it")
    groups = [group for group in groups if not _is_serial(group, inputs)] or groups
    kept = sorted(groups, key=lambda group: (not group.asked, -group.variety))[:MOST_ATTRIBUTES]
    return [group for group in groups if group in kept]


def _is_serial(group: Group, inputs: Sequence[Input]) -> bool:
    """A code that every row has and hardly any repeats is some system's key for the row, not for the thing."""
    if group.asked or group.kind != "code" or group.variety < 0.99 * len(group.sample):
        return False
    codes = pl.concat([inputs[source].text(column.headers[0]).rename("") for source, column in group.columns.items()])
    return codes.count() >= FEW and codes.n_unique() > 0.999 * len(codes)


def _attributes(groups: list[Group]) -> list[Attribute]:
    attributes: dict[str, Attribute] = {}
    for group in groups:
        name = " + ".join(group.first.headers).lstrip("^*") or "*'"  # Polars takes such names for patterns
        while name in attributes:
            name += "'"
        attributes[name] = Attribute(name, group.kind)
    return list(attributes.values())


def _blockers(attributes: dict[Attribute, Group], main: list[Attribute], small: bool) -> tuple[Step, ...]:
    keys = [a for a in attributes if a in main or a.kind not in ("text", "gender", "price")]
    kept = sorted(keys, key=lambda a: (a not in main, -attributes[a].variety))[:MOST_KEYS]
    keys = [a for a in keys if a in kept]
    several_words = [a for a in keys if a.kind in ("title", "organisation", "person_name", "authors", "text")]
    key = Step("key", {"attributes": [a.name for a in keys], "words": [a.name for a in several_words]})
    if not small:
        # With so few values to agree on, one slip would hide a record, so the names' ends are keys too.
        varied = [a for a in keys if attributes[a].variety > FEW]
        names = [a.name for a in varied if a in (main or varied) and a.kind not in ("title", "text", "authors")]
        return (Step("key", key.options | {"ends": names}) if names and len(varied) <= 2 else key,)
    telling = [a.name for a in attributes if a in main or a.kind not in ("text", "price", "category", "gender", "link")]
    return Step("topk", {"attributes": telling}), key
