"""Which attributes to keep, and which of them describe one event and not the thing."""

from collections.abc import Sequence

import polars as pl
from attrs import evolve

from barm_core import Attribute, Input

from .kinds import FEW
from .pairing import Group
from .priors import NAME_KINDS, Name
from .relevance import USUALLY, Finding
from .vocabulary import is_bookkeeping, says_birth

# What may be no part of the thing. Where a row lies, how to reach it and its registration always are.
_DESCRIPTIONS = {"authors", "category", "date", "label", "link", "organisation", "person_name", "tags", "text", "title"}
_MEASURES = {
    "code",
    "duration",
    "figures",
    "number",
    "price",
    "quantity",
    "year",
}  # these tell products' variants apart
PLACE_KINDS = {"address", "city", "coordinate", "house_number", "point", "postcode"}
_SELDOM = 0.25  # the share of namesakes that agree on a place or a birth date, if they are different things


def is_in_question(attribute: Attribute, group: Group) -> bool:
    return not group.asked and (attribute.kind in {*_DESCRIPTIONS, *_MEASURES, "key"} or _is_guessed(attribute, group))


def with_namesakes(findings: dict[str, Finding], main: Name, sure: Sequence[Attribute]) -> dict[str, Finding]:
    """Names that repeat in other places, or with other birth dates, are coincidences. So are mere words that repeat."""
    is_whole = len(main) > 1 or main[0].kind in ("title", "organisation", "person_name")
    if is_whole and all(findings[a.name].agreement >= _SELDOM for a in sure if a.name in findings):
        return findings
    return {name: evolve(finding, repeating=False) for name, finding in findings.items()}


def judged(
    attribute: Attribute, group: Group, finding: Finding | None, main: Name, as_events: bool
) -> Attribute | None:
    """The attribute as the table bears it out, or None if it is unrelated to identity.

    `as_events` is the user's word that rows with one name are one entity, so that any column may vary.
    """
    has_person = any(part.kind in NAME_KINDS for part in main)
    if (
        attribute.kind in PLACE_KINDS
        and finding
        and finding.repeating
        and _SELDOM <= finding.in_crowds < 1 - _SELDOM
        and not has_person
    ):
        return evolve(attribute, role="context")  # a firm with a few offices, where a chain has a place for each shop
    if group.asked or not (as_events or is_in_question(attribute, group)):
        return attribute
    steady = finding is not None and finding.related and finding.agreement >= USUALLY
    if attribute.kind == "key" or is_bookkeeping(attribute.name):
        return attribute if steady else None
    if finding is None:
        return evolve(attribute, role="context") if as_events else attribute
    if steady or not (as_events or finding.confirmed or (finding.repeating and attribute.kind != "birth_date")):
        return attribute
    if not finding.related:  # a title is kept in view, as the other thing that a row may stand for
        return evolve(attribute, role="carried") if attribute.kind == "title" else None
    has_events = as_events or any(part.kind in ("organisation", *NAME_KINDS) for part in main)
    if attribute.kind in _MEASURES and finding.separates and not has_events:
        return attribute
    return evolve(attribute, kind="date" if attribute.kind == "birth_date" else attribute.kind, role="context")


def is_serial(group: Group, pools: Sequence[Input]) -> bool:
    """A code that every row has and hardly any repeats is some system's key for the row, not for the thing."""
    if group.asked or group.kind != "code" or group.variety < 0.99 * len(group.sample):
        return False
    codes = pl.concat([pools[source].text(column.headers[0]).rename("") for source, column in group.columns.items()])
    return codes.count() >= FEW and codes.n_unique() > 0.999 * len(codes)


def _is_guessed(attribute: Attribute, group: Group) -> bool:
    return attribute.kind == "birth_date" and not any(says_birth(column.name) for column in group.columns.values())
