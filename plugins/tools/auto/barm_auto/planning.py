"""The default plan."""

from collections.abc import Sequence

import polars as pl
from attrs import evolve

from barm_core import Attribute, BarmError, Input, Options, Plan, SourcePlan, Step

from .columns import find_id
from .kinds import FEW
from .pairing import Group, pair_columns
from .priors import NAME_KINDS, TEXT_KINDS, base_log_odds, comparisons_for
from .vocabulary import kind_by_header

SMALL = 150_000  # rows up to which nearest-neighbour search costs no more than a few seconds


def write_plan(inputs: Sequence[Input], options: Options, linking: bool) -> Plan:
    ids = [named or find_id(given) for given, named in zip(inputs, options.per_source("id", len(inputs)), strict=True)]
    groups = [group for group in pair_columns(inputs, ids, options) if len(group.columns) > 1 or not linking]
    groups = [group for group in groups if not _is_serial(group, inputs)] or groups
    if not groups and not any(given.frame.is_empty() for given in inputs):
        names = " and ".join(given.name for given in inputs)
        if linking:
            raise BarmError(f"{names} have no columns in common; say which to compare with --match A=B")
        raise BarmError(f"{names} has no filled column to compare; an id counts only if --match names it")
    named: dict[str, Group] = {}
    for group in groups:
        name = " + ".join(group.first.headers)
        while name in named:
            name += "'"
        named[name] = group
    attributes = _in_context([Attribute(name, group.kind) for name, group in named.items()])
    main = _main_attributes(attributes, named)
    small = sum(given.frame.height for given in inputs) <= SMALL
    sources = [
        SourcePlan(
            {name: group.columns[source].headers for name, group in named.items() if source in group.columns}, id_
        )
        for source, id_ in enumerate(ids)
    ]
    return Plan(
        base_log_odds=base_log_odds(main),
        attributes=tuple(attributes),
        blockers=_blockers(attributes, main, small),
        feedback=None if linking else Step("feedback"),
        comparisons=tuple(comparisons_for(attributes, main, small)),
        record_matcher=Step("logistic"),
        trainer=Step("selftaught"),
        clusterer=Step("average_link"),
        sources=tuple(sources),
    )


def _is_serial(group: Group, inputs: Sequence[Input]) -> bool:
    """A code that hardly ever repeats is some system's own key for the row, and says nothing of the thing."""
    if group.asked or group.kind != "code":
        return False
    values = pl.concat(
        [inputs[source].text(column.headers[0]).rename("") for source, column in group.columns.items()]
    ).drop_nulls()
    return (
        len(values) >= FEW
        and values.n_unique() > 0.999 * len(values)
        and len(values) > 0.9 * sum(given.frame.height for given in inputs)
    )


def _in_context(attributes: list[Attribute]) -> list[Attribute]:
    """Beside a birth date or a gender, a column of names holds people's, in whatever language."""
    kinds = {attribute.kind for attribute in attributes}
    if kinds & {"birth_date", "gender"} and not kinds & set(NAME_KINDS):
        return [
            evolve(a, kind="person_name") if kind_by_header(a.name) == "name" and a.kind == "title" else a
            for a in attributes
        ]
    return attributes


def _main_attributes(attributes: list[Attribute], groups: dict[str, Group]) -> list[Attribute]:
    """What names the thing. A book's author or a firm's director is a person, but is not what the table is about."""

    def prominence(attribute: Attribute) -> float:
        sample, fullest = groups[attribute.name].sample, max(len(group.sample) for group in groups.values())
        variety = sample.n_unique() / max(fullest, 1)
        titled = (
            kind_by_header(attribute.name) in ("name", "title", "given_name", "surname") or attribute.kind in NAME_KINDS
        )
        return variety + 0.5 * titled - 0.5 * (attribute.kind in ("text", "authors", "label"))

    candidates = [attribute for attribute in attributes if attribute.kind in (*NAME_KINDS, *TEXT_KINDS)]
    parts = [next((a for a in candidates if a.kind == kind), None) for kind in ("given_name", "surname")]
    if all(parts):
        return list(filter(None, parts))
    return [max(candidates, key=prominence)] if candidates else []


def _blockers(attributes: list[Attribute], main: list[Attribute], small: bool) -> tuple[Step, ...]:
    wordy = [
        a.name
        for a in attributes
        if a.kind in ("title", "organisation", "person_name", "authors") or (a in main and a.kind not in NAME_KINDS)
    ]
    whole = [a.name for a in attributes if a.kind not in ("text", "gender", "price")]
    key = Step("key", {"attributes": whole, "words": wordy} if wordy else {"attributes": whole})
    if not small:
        return (key,)
    short = [a.name for a in attributes if a in main or a.kind not in ("text", "price", "category", "gender", "link")]
    return (Step("topk", {"attributes": short}), key)
