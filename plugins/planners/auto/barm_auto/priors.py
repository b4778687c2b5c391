"""The comparisons of the default plan, from the recipes for its attributes' kinds."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from barm_core import Attribute, Comparison, Prior, hooks

from .recipes import RECIPES, Recipe
from .vocabulary import QUALIFIERS

NAME_KINDS = ("given_name", "surname", "person_name")
TEXT_KINDS = ("title", "organisation", "text", "authors", "label")

KINDS = {*RECIPES["kinds"], *NAME_KINDS, *TEXT_KINDS} - {"other"}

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
    subject = "people" if _are_people(main) else "towns" if traits.towns else "kinds" if main else "nameless"
    by_kind, naming, further = RECIPES["kinds"] | RECIPES[subject], RECIPES["naming"], RECIPES["further"]

    kind = "person" if _are_people(main) else names[0].kind if names else "other"
    decisive = _apply(naming.get(kind, naming["other"]), names) if names else []
    decisive = [_also_reading(slid, comparison) for comparison in decisive]
    place: Recipe = []
    minor: Recipe = []
    axes = [attribute for attribute in attributes if attribute.kind == "coordinate"]
    for first in range(0, len(axes), 2):
        decisive += _apply(by_kind["coordinate"], axes[first : first + 2])
    for attribute in attributes:
        if attribute not in main and attribute not in axes:
            share = place if attribute.kind in _PLACE else decisive if attribute.kind in _DECISIVE else minor
            share += _apply(by_kind.get(attribute.kind, by_kind["other"]), [attribute])
    record = [attribute for attribute in attributes if attribute.kind not in _NO_WORDS or attribute in main]
    named = {"needs": [attribute.name for attribute in main]} if len(record) > len(main) else {}
    if names and not _are_people(main):
        coded = [attribute for attribute in attributes if attribute.kind in (*TEXT_KINDS, "code", "identifier")]
        decisive += _apply(further["codes"], coded) + _apply(further["whole_thing"], record, **named)
        decisive += [] if slid else _apply(further["swapped"], names, qualifiers=QUALIFIERS)
        # In deduplication, a third look at the name drowns what the other columns say.
        decisive += (
            _apply(further["covered"], names)
            if traits.small and not slid and (traits.linking or len(attributes) == 1)
            else []
        )
    elif names and named and traits.small:
        decisive += _apply(further["whole_person"], record, **named)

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
