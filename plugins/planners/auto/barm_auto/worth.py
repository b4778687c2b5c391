"""Which attributes to keep, and which of them vary within an entity, in the light of what `relevance.py` finds.

Namesakes disagree on a column just as matches disagree on an unrelated one. So a column is only held to be unrelated,
or to vary, where there is a reason to take the pairs for matches. Otherwise its prior stands.
"""

from collections.abc import Sequence
from functools import cached_property

import polars as pl
from attrs import evolve, frozen

from barm_core import Attribute, Input

from .kinds import FEW
from .pairing import Group
from .priors import NAME_KINDS, Name
from .relevance import USUALLY, Finding
from .sampling import flat_text
from .vocabulary import is_bookkeeping, kind_by_header, says_birth

# What may be no part of the thing. Where it lies, how to reach it and its registration always are.
_DESCRIPTIONS = {"authors", "category", "date", "label", "link", "organisation", "person_name", "tags", "text", "title"}
_MEASURES = {"code", "duration", "figures", "number", "price", "quantity", "year"}  # which tell variants apart
_MILD = {"category", "code", "label", "link", "number", "tags", "text"}  # whose conflict parts namesakes only in bulk
_PLACES = {"address", "city", "coordinate", "house_number", "point", "postcode"}
_REPEATING = 1 / 3  # the share of rows with a namesake that is too high for coincidence
_SELDOM = 0.25  # the share of namesakes that agree on a place or a birth date, if they are different things


def is_in_question(attribute: Attribute, group: Group) -> bool:
    is_guessed = attribute.kind == "birth_date" and not any(
        says_birth(column.name) for column in group.columns.values()
    )
    return not group.asked and (attribute.kind in {*_DESCRIPTIONS, *_MEASURES, "key"} or is_guessed)


@frozen(kw_only=True, slots=False)
class Verdicts:
    """`as_events` is the user's word that rows with one name are one entity, so that any column may vary."""

    attributes: dict[Attribute, Group]
    name: Name
    findings: dict[str, Finding]
    share_with_namesakes: float
    linking: bool
    as_events: bool

    def kept(self) -> dict[Attribute, Group]:
        judged = {a if a in self.name else self._judged(a, group): group for a, group in self.attributes.items()}
        return {attribute: group for attribute, group in judged.items() if attribute}

    def _judged(self, attribute: Attribute, group: Group) -> Attribute | None:
        """The attribute as the table bears it out, or None if it is unrelated to identity."""
        finding, kind = self.findings.get(attribute.name), attribute.kind
        varying = evolve(attribute, kind="date" if kind == "birth_date" else kind, role="context")
        if group.asked:
            return attribute
        if finding and kind in _PLACES and self._has_offices(finding):
            return varying
        if not (self.as_events or is_in_question(attribute, group)):
            return attribute
        if finding and finding.related and finding.agreement >= USUALLY:
            return attribute
        if kind == "key" or is_bookkeeping(attribute.name):  # which had to prove themselves
            return None
        if finding is None:
            return varying if self.as_events else attribute

        if kind == "code" and kind_by_header(attribute.name) == "code" and not self._has_events:
            return attribute  # a product's variants agree on all but their model numbers, and so pass for matches
        are_matches = self._are_matches(kind, finding)
        if not finding.related and (are_matches or (self.linking and self._names_identify and kind != "birth_date")):
            return evolve(attribute, role="carried") if kind == "title" else None  # the other thing that a row may be
        tells_variants_apart = kind in _MEASURES and (finding.separates or kind == "price") and not self._has_events
        return varying if are_matches and not tells_variants_apart else attribute

    def _are_matches(self, kind: str, finding: Finding) -> bool:
        """Whether the pairs on which a column was measured can be taken for matches, rather than for namesakes."""
        if self.as_events or finding.confirmed:
            return True
        if kind == "birth_date" or not self._names_identify:
            return False
        return self.share_with_namesakes >= _REPEATING or kind in _MILD

    @property
    def _has_events(self) -> bool:
        """Firms and people have events, whereas works and products have variants. What has offices is a firm."""
        places = (self.findings.get(a.name) for a in self.attributes if a.kind in _PLACES)
        is_a_firm = any(self._has_offices(place) for place in places if place)
        return self.as_events or is_a_firm or any(part.kind in ("organisation", *NAME_KINDS) for part in self.name)

    @cached_property
    def _names_identify(self) -> bool:
        """Not if they are mere words, nor if rows with one name lie in other places or have other birth dates."""
        sure = [a.name for a, group in self.attributes.items() if not is_in_question(a, group)]
        is_whole = len(self.name) > 1 or self.name[0].kind in ("title", "organisation", "person_name")
        return is_whole and all(self.findings[name].agreement >= _SELDOM for name in sure if name in self.findings)

    def _has_offices(self, place: Finding) -> bool:
        """A firm's many rows lie in a few places, whereas a chain has a place for each shop."""
        is_a_person = any(part.kind in NAME_KINDS for part in self.name)
        return not is_a_person and self._names_identify and _SELDOM <= place.in_crowds < 1 - _SELDOM


def is_serial(group: Group, pools: Sequence[Input]) -> bool:
    """A code that every row has and hardly any repeats is some system's key for the row, not for the thing."""
    if group.asked or group.kind != "code" or group.variety < 0.99 * len(group.sample):
        return False
    codes = pl.concat([flat_text(pools[source], c.headers[0]).rename("") for source, c in group.columns.items()])
    return codes.count() >= FEW and codes.n_unique() > 0.999 * len(codes)
