"""What each kind of attribute is compared by, and what its agreement or conflict means before any learning.

Weights are log odds, against a base of -10. Agreement is high where it identifies and low where it is often shared.
Conflict is high where it vetoes and low where it is ordinary.
"""

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from barm_core import Attribute, Comparison, Prior, hooks

BASE_LOG_ODDS = -10.0
NAME_KINDS = ("given_name", "surname", "person_name")
TEXT_KINDS = ("title", "organisation", "text", "authors", "label")

Recipe = list[tuple[str, Prior, dict[str, Any]]]


def _measure(plugin: str, agreement: float, conflict: float, neutral: float = 0.5, **options: Any) -> Recipe:
    return [(plugin, Prior(neutral, float(agreement), float(conflict)), options)]


_NAME = _measure("given_name", 7, 18) + _measure("surname", 7.5, 5) + _measure("generation", 0, 15)
_MAIN_TEXT = (
    _measure("shared_trigrams", 10, 4, neutral=0.3)
    + _measure("shared_words", 3, 1, neutral=0.3)
    + _measure("shared_trigrams", 4, 2, over="shorter")
    + _measure("shared_numbers", 1, 6)
)
_OTHER_TEXT = _measure("shared_trigrams", 2, 1, neutral=0.3)
_BY_KIND: dict[str, Recipe] = {
    "address": _measure("spelling", 3, 0.5, slips=4)
    + _measure("shared_trigrams", 3, 1, neutral=0.3)
    + _measure("shared_numbers", 0.5, 1),
    "authors": _measure("shared_authors", 3, 5),
    "birth_date": _measure("near_date", 9, 10),
    "category": _measure("same_value", 1, 1),
    "city": _measure("spelling", 2, 0.7),
    "code": _measure("spelling", 4, 1.5, slips=1.5),
    "coordinate": _measure("same_value", 2, 0),
    "date": _measure("near_date", 3, 3),
    "email": _measure("spelling", 12, 1.5),
    "gender": _measure("same_value", 1, 3),
    "house_number": _measure("same_value", 2, 0.5),
    "identifier": _measure("spelling", 15, 6, slips=2.5),
    "link": _measure("same_value", 2, 0.3),
    "middle_name": _measure("spelling", 2, 3),
    "number": _measure("same_value", 1.5, 0.5) + _measure("ratio", 0.5, 1, neutral=0.8),
    "phone": _measure("spelling", 5, 1, slips=2),
    "postcode": _measure("spelling", 3, 0.7, slips=2),
    "price": _measure("ratio", 1, 2, neutral=0.7),
    "region": _measure("same_value", 1, 0.5),
    "year": _measure("near_date", 2, 4),
}
# These move together, so they share one allowance instead of each counting in full.
_HOUSEHOLD, _HOUSEHOLD_ALLOWANCE = ("address", "house_number", "city", "region", "postcode", "phone", "coordinate"), 11
_MINOR_ALLOWANCE = 8
_DECISIVE = ("birth_date", "email", "identifier", "authors")
_ENOUGH = 14  # what full agreement must at least be worth, whatever the columns are


def comparisons_for(attributes: Sequence[Attribute], main: Sequence[Attribute], small: bool) -> list[Comparison]:
    """`main` names the thing: a text, a full name, or a name's parts. A `small` table can afford dearer measures."""
    proposed, decisive, household, minor = [], [], [], []
    names = tuple(attribute.name for attribute in main)
    is_person = bool(main) and main[0].kind in NAME_KINDS
    for attribute in attributes:
        if offers := hooks().barm_comparisons(attribute=attribute):
            proposed += [comparison for offer in offers for comparison in offer]
            names = tuple(name for name in names if name != attribute.name)
        elif attribute not in main:
            share = household if attribute.kind in _HOUSEHOLD else decisive if attribute.kind in _DECISIVE else minor
            share += _apply(_BY_KIND.get(attribute.kind, _OTHER_TEXT), attribute.name)
    if names:
        decisive = _apply(_NAME if is_person else _MAIN_TEXT, *names) + decisive
    wordy = [*names, *(a.name for a in attributes if a not in main and a.kind in (*TEXT_KINDS, "code", "identifier"))]
    if names and not is_person:
        decisive += _apply(_measure("shared_codes", 6, 2, neutral=0.3), *wordy)
    if small and len(attributes) > 1:
        decisive += _apply(
            _measure("shared_trigrams", 8, 3, neutral=0.3), *(a.name for a in attributes if a.kind != "text")
        )
    ours = decisive + _within(household, _HOUSEHOLD_ALLOWANCE) + _within(minor, _MINOR_ALLOWANCE)
    total = sum(comparison.prior.agreement for comparison in [*ours, *proposed])
    return _scaled(ours, max(1, _ENOUGH / total) if total else 1) + proposed


def _apply(recipe: Recipe, *attributes: str) -> list[Comparison]:
    return [Comparison(plugin, attributes, prior, dict(options)) for plugin, prior, options in recipe if attributes]


def _within(comparisons: list[Comparison], allowance: float) -> list[Comparison]:
    total = sum(comparison.prior.agreement for comparison in comparisons)
    return _scaled(comparisons, allowance / max(total, allowance))


def _scaled(comparisons: list[Comparison], factor: float) -> list[Comparison]:
    def scale(prior: Prior) -> Prior:
        return Prior(prior.neutral, round(prior.agreement * factor, 1), round(prior.conflict * factor, 1))

    return [evolve(comparison, prior=scale(comparison.prior)) for comparison in comparisons]
