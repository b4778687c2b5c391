"""What each kind of attribute is compared by, and what its agreement or conflict means before any learning.

Weights are log odds. Agreement is high where it identifies and low where it is often shared. Conflict is high where
it vetoes and low where it is ordinary.
"""

from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from barm_core import Attribute, Comparison, Margin, Prior, hooks

from .vocabulary import QUALIFIERS

NAME_KINDS = ("given_name", "surname", "person_name")
TEXT_KINDS = ("title", "organisation", "text", "authors", "label")

Recipe = list[Comparison]


def _by(plugin: str, agreement: float, conflict: float, neutral: float = 0.5, **options: Any) -> Recipe:
    return [Comparison(plugin, ("",), Prior(neutral, float(agreement), float(conflict)), options)]


_WORDS = _by("shared_words", 1.3, 0.8, neutral=0.3) + _by("shared_trigrams", 1.7, 1.7, over="shorter")
_WORDS += _by("shared_trigrams", 0.4, 7, neutral=0.1)  # names with nothing in common veto
_COVERED = _by("covered_words", 1, 1.5, neutral=0.55) + _by("covered_words", 1, 1.5, neutral=0.8, of="better")
_SWAPPED = _by("swapped_words", 0, 5.5, neutral=1, qualifiers=QUALIFIERS)
_PERSON = _by("given_name", 4.2, 18) + _by("surname", 4.5, 3) + _by("generation", 0, 9)
_MAIN = {"organisation": _WORDS + _by("shared_numbers", 0.2, 5)} | dict.fromkeys(NAME_KINDS, _PERSON)
_OTHER_MAIN = _WORDS + _by("shared_numbers", 0.2, 3.5)

_OF_THINGS: dict[str, Recipe] = {
    "address": _by("shared_trigrams", 2.5, 2.5, neutral=0.3) + _by("shared_numbers", 0.5, 4),
    "authors": _by("shared_authors", 1.2, 3.5),
    "birth_date": _by("near_date", 5.5, 14),
    "category": _by("same_value", 0.2, 0.4),
    "city": _by("spelling", 0.3, 0.8),
    "code": _by("same_value", 2.2, 0.5) + _by("spelling", 0.3, 0.2, slips=1.5),
    "coordinate": _by("nearby", 2, 8),
    "date": _by("near_date", 1.5, 3.5),
    "duration": _by("nearby", 1, 3, neutral=0.6, far=100.0),
    "email": _by("spelling", 3, 0.5),
    "figures": _by("shared_numbers", 1, 2),
    "gender": _by("same_value", 0.5, 4),
    "house_number": _by("same_value", 1, 0.5),
    "identifier": _by("same_value", 9, 1) + _by("spelling", 3, 2.5, slips=2.5),
    "link": _by("same_value", 0.8, 0.1),
    "middle_name": _by("spelling", 1.5, 4),
    "number": _by("same_value", 1.2, 0.4) + _by("ratio", 0.3, 0.8, neutral=0.8),
    "phone": _by("spelling", 3, 0.8, slips=2),
    "postcode": _by("spelling", 0.5, 0.5, slips=2),
    "price": _by("ratio", 0.4, 2.5, neutral=0.7),
    "region": _by("same_value", 0.2, 0.4),
    "tags": _by("shared_words", 1.5, 0.8, neutral=0.2, over="shorter"),
    "year": _by("near_date", 1, 5.5),
}
# A town's coordinates differ by kilometres from one source to the next.
_OF_TOWNS = _OF_THINGS | {"coordinate": _by("nearby", 1, 1) + _by("nearby", 4, 8, far=1.0)}
# People move, and share a home with others. What is theirs alone is an email address.
_OF_PEOPLE = _OF_THINGS | {
    "address": _by("spelling", 1.8, 0.3, slips=4)
    + _by("shared_trigrams", 1.8, 0.6, neutral=0.3)
    + _by("shared_numbers", 0.3, 0.6),
    "city": _by("spelling", 2, 0.7),
    "coordinate": _by("nearby", 1.4, 0.4),
    "date": _by("near_date", 1.5, 0.5),
    "email": _by("spelling", 7, 1),
    "phone": _by("spelling", 3, 0.6, slips=2),
    "postcode": _by("spelling", 4, 0.8, slips=2),
    "price": _by("ratio", 0.1, 0.1, neutral=0.7),
    "year": _by("near_date", 1, 1.5),
}
# With no name to bear it out, one changed character is as likely another value as a slip.
_OF_THE_NAMELESS = _OF_THINGS | dict.fromkeys(["phone", "postcode"], _by("same_value", 3, 1))
_OF_THE_NAMELESS["email"] = _by("same_value", 6, 3)
KINDS = {*_OF_THINGS, *NAME_KINDS, *TEXT_KINDS}
_OTHER = _by("shared_trigrams", 0.6, 0.9, neutral=0.3)

_CODES = _by("shared_codes", 2.2, 1, neutral=0.3)
_WHOLE_RECORD = _by("shared_trigrams", 0.5, 4, neutral=0.3)
_WHOLE_PERSON = _by("shared_trigrams", 4, 2, neutral=0.3)
# Being alike says most when few other records are. The fifth rival, since the first few may be duplicates too.
_STANDING_OUT = [evolve(_by("shared_trigrams", 5.3, 0, neutral=0)[0], margin=Margin(rank=5, floor=0.25))]

# Attributes that move together share one allowance of agreement and one of conflict, instead of each counting in full.
_PLACE = ("address", "house_number", "city", "region", "postcode", "phone")
_HOME_ALLOWANCE, _SITE_ALLOWANCE = (6.5, 4), (6.5, 9)
_DECISIVE, _MINOR_ALLOWANCE = ("birth_date", "email", "identifier", "authors"), (5, 15)
_NO_WORDS = "text", "coordinate", "duration"  # too many words for the whole record, or digits that say nothing as text
_CLEAR = 3  # the log odds that full agreement must reach, whatever the columns are


def base_log_odds(main: Sequence[Attribute]) -> float:
    return -6.0 if _are_people(main) else -3.5


def _are_people(main: Sequence[Attribute]) -> bool:
    return any(attribute.kind in NAME_KINDS for attribute in main)


@frozen(kw_only=True)
class Traits:
    """What the choice of comparisons depends on, besides the attributes' kinds."""

    main: Sequence[Attribute]  # what names the thing: a text, a full name, or a name's parts
    slid: Sequence[Attribute]  # what has slid into that name, and is read with it
    small: bool  # enough to afford dearer measures
    linking: bool
    towns: bool  # rather than buildings, if it has coordinates


def comparisons_for(attributes: Sequence[Attribute], traits: Traits) -> list[Comparison]:
    main, slid = traits.main, traits.slid
    offers = {attribute: hooks().barm_comparisons(attribute=attribute) for attribute in attributes}
    proposed = [comparison for offer in offers.values() for comparisons in offer for comparison in comparisons]
    attributes = [attribute for attribute in attributes if not offers[attribute]]
    names = [attribute for attribute in main if attribute in attributes]
    by_kind = (
        _OF_PEOPLE if _are_people(main) else _OF_TOWNS if traits.towns else _OF_THINGS if main else _OF_THE_NAMELESS
    )

    decisive = _apply(_MAIN.get(names[0].kind, _OTHER_MAIN), names) if names else []
    decisive = [_also_reading(slid, comparison) for comparison in decisive]
    place: Recipe = []
    minor: Recipe = []
    axes = [attribute for attribute in attributes if attribute.kind == "coordinate"]
    for first in range(0, len(axes), 2):
        decisive += _apply(by_kind["coordinate"], axes[first : first + 2])
    for attribute in attributes:
        if attribute not in main and attribute not in axes:
            share = place if attribute.kind in _PLACE else decisive if attribute.kind in _DECISIVE else minor
            share += _apply(by_kind.get(attribute.kind, _OTHER), [attribute])
    record = [attribute for attribute in attributes if attribute.kind not in _NO_WORDS or attribute in main]
    named = {"needs": [attribute.name for attribute in main]} if len(record) > len(main) else {}
    if names and not _are_people(main):
        coded = [attribute for attribute in attributes if attribute.kind in (*TEXT_KINDS, "code", "identifier")]
        decisive += _apply(_CODES, coded) + _apply(_WHOLE_RECORD + _STANDING_OUT, record, **named)
        decisive += [] if slid else _apply(_SWAPPED, names)
        # In deduplication, a third look at the name drowns what the other columns say.
        decisive += (
            _apply(_COVERED, names) if traits.small and not slid and (traits.linking or len(attributes) == 1) else []
        )
    elif names and named and traits.small:
        decisive += _apply(_WHOLE_PERSON, record, **named)

    ours = (
        decisive
        + _within(place, _HOME_ALLOWANCE if _are_people(main) else _SITE_ALLOWANCE)
        + _within(minor, _MINOR_ALLOWANCE)
    )
    most = sum(comparison.prior.agreement for comparison in ours + proposed)
    growth = max(1, (_CLEAR - base_log_odds(main)) / most) if most else 1
    return _scaled(ours, growth, growth) + proposed


def _apply(recipe: Recipe, attributes: Sequence[Attribute], **options: Any) -> Recipe:
    names = tuple(attribute.name for attribute in attributes)
    return [evolve(comparison, attributes=names, options=comparison.options | options) for comparison in recipe]


def _also_reading(slid: Sequence[Attribute], comparison: Comparison) -> Comparison:
    if not slid or comparison.plugin not in ("shared_trigrams", "shared_numbers"):
        return comparison
    needs = {"needs": [*comparison.attributes]} if comparison.plugin == "shared_trigrams" else {}
    attributes = (*comparison.attributes, *(attribute.name for attribute in slid))
    return evolve(comparison, attributes=attributes, options=comparison.options | needs)


def _within(comparisons: Recipe, allowance: tuple[float, float]) -> Recipe:
    agreement, conflict = (sum(getattr(c.prior, side) for c in comparisons) for side in ("agreement", "conflict"))
    return _scaled(comparisons, allowance[0] / max(agreement, allowance[0]), allowance[1] / max(conflict, allowance[1]))


def _scaled(comparisons: Recipe, agreement: float, conflict: float) -> Recipe:
    def scale(prior: Prior) -> Prior:
        return Prior(float(prior.neutral), round(prior.agreement * agreement, 2), round(prior.conflict * conflict, 2))

    return [evolve(comparison, prior=scale(comparison.prior)) for comparison in comparisons]
