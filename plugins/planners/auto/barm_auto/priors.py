"""The comparisons of the default plan, from the recipes for its attributes' kinds."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from barm_core import Attribute, Comparison, Prior, hooks

from .recipes import RECIPES, Recipe
from .vocabulary import QUALIFIERS

NAME_KINDS = ("given_name", "surname", "person_name")
TEXT_KINDS = ("title", "organisation", "text", "authors", "label", "country_name")

Name = tuple[Attribute, ...]  # a text, a full name, or a given name and a surname

KINDS = {*RECIPES["kinds"], *NAME_KINDS, *TEXT_KINDS, "point"} - {"other"}

# Attributes that move together share one allowance of agreement and one of conflict, instead of each counting in full.
_PLACE = ("address", "house_number", "city", "region", "country", "postcode", "phone")
_HOME_ALLOWANCE, _SITE_ALLOWANCE = (6.5, 4), (6.5, 9)
_DECISIVE = {"birth_date", "coordinate", "point", "key", "email", "identifier", "authors"}
_DECISIVE |= {"generation", "issue", "pages", "quantity", "unit"}
_MINOR_ALLOWANCE = 5, 15
_NO_WORDS = "text", "country", "key", "coordinate", "point", "duration"  # too long for the whole record, or mere digits
_CLEAR = 3  # the log odds that full agreement must reach, whatever the columns are


@frozen(kw_only=True)
class Traits:
    """What the choice of comparisons depends on, besides the attributes' kinds."""

    names: Sequence[Name]  # one for each type of row, the main one first
    slid: Sequence[Attribute] = ()  # what has slid into the main name, and is read with it
    rows: int = 0
    small: bool = False  # enough to afford dearer measures
    linking: bool = False
    crowded: bool = False  # whether one name is so common that rarity says nothing
    towns: bool = False  # rather than buildings, if it has coordinates

    @property
    def naming(self) -> list[Attribute]:
        return [attribute for name in self.names for attribute in name]

    @property
    def has_people(self) -> bool:
        return _is_a_person(self.naming)

    @property
    def base_log_odds(self) -> float:
        return -6.0 if self.has_people else -3.3


def _is_a_person(name: Sequence[Attribute]) -> bool:
    return any(attribute.kind in NAME_KINDS for attribute in name)


def comparisons_for(attributes: Sequence[Attribute], traits: Traits) -> list[Comparison]:
    attributes = [attribute for attribute in attributes if attribute.role != "carried"]
    offers = {attribute: hooks().barm_comparisons(attribute=attribute) for attribute in attributes}
    proposed = [comparison for offer in offers.values() for comparisons in offer for comparison in comparisons]
    others = [attribute for attribute in attributes if not offers[attribute] and attribute not in traits.naming]
    names = [own for name in traits.names if (own := tuple(part for part in name if not offers[part]))]
    describing = [attribute for attribute in others if attribute.role == "evidence"]
    of_names = [comparison for name in names for comparison in _of_a_name(name, describing, traits)]
    ours = of_names + of_columns(others, traits)
    if not traits.names and len(describing) > 1:
        ours += _apply(RECIPES["further"]["whole_nameless"], describing)
    most = sum(comparison.prior.agreement for comparison in ours + proposed)
    growth = max(1, (_CLEAR - traits.base_log_odds) / most) if most else 1
    return _scaled(ours, growth, growth) + proposed


def _of_a_name(name: Name, others: Sequence[Attribute], traits: Traits) -> Recipe:
    """The comparisons of a name, and of the whole record that goes with it."""
    naming, further, slid = RECIPES["naming"], RECIPES["further"], traits.slid if name == traits.names[0] else ()
    record = [*name, *(attribute for attribute in others if attribute.kind not in _NO_WORDS)]
    named = {"needs": [part.name for part in name]} if len(record) > len(name) else {}
    if _is_a_person(name):
        whole = _apply(further["whole_person"], record, **named) if named and traits.small else []
        return _apply(naming["person"], name) + whole + (_apply(further["crowded"], record) if traits.crowded else [])
    recipe = naming["thing"] * (name[0].kind != "country_name") + naming.get(name[0].kind, naming["other"])
    found = [_also_reading(slid, each) for each in _apply(recipe, name)]
    coded = [*name, *(attribute for attribute in others if attribute.kind in (*TEXT_KINDS, "code", "identifier"))]
    found += _apply(further["codes"], coded) + _apply(further["whole_thing"], record, **named)
    found += _apply(further["among_people"], name) if traits.has_people else []
    found += [] if slid else _apply(further["swapped"], name, qualifiers=QUALIFIERS)
    # In deduplication, a third look at the name drowns what the other columns say.
    return found + (_apply(further["covered"], name) if not slid and (traits.linking or not others) else [])


def of_columns(attributes: Sequence[Attribute], traits: Traits) -> Recipe:
    """The comparisons of the attributes that are no name. One that is only context agrees, but never conflicts."""
    is_people = bool(traits.names) and _is_a_person(traits.names[0])
    subject = "people" if is_people else "towns" if traits.towns else "kinds" if traits.names else "nameless"
    by_kind = RECIPES["kinds"] | RECIPES[subject]
    axes = [attribute for attribute in attributes if attribute.kind == "coordinate"]
    compared = [axes[first : first + 2] for first in range(0, len(axes), 2)] + [
        [a] for a in attributes if a not in axes
    ]
    decisive: Recipe = []
    place: Recipe = []
    minor: Recipe = []
    for together in compared:
        kind, varies = together[0].kind, together[0].role == "context"
        share = place if kind in _PLACE else decisive if kind in _DECISIVE else minor
        recipe = _apply(by_kind.get("coordinate" if kind == "point" else kind, by_kind["other"]), together)
        share += _scaled([_knowing(traits.naming, each) for each in recipe], 1, 0 if varies else 1)
    return (
        decisive + _within(place, _HOME_ALLOWANCE if is_people else _SITE_ALLOWANCE) + _within(minor, _MINOR_ALLOWANCE)
    )


def _apply(recipe: Recipe, attributes: Sequence[Attribute], **options: Any) -> Recipe:
    names = tuple(attribute.name for attribute in attributes)
    return [evolve(comparison, attributes=names, options=comparison.options | options) for comparison in recipe]


def _knowing(main: Sequence[Attribute], comparison: Comparison) -> Comparison:
    names = {"names": [attribute.name for attribute in main]} if comparison.plugin == "same_identifier" else {}
    return evolve(comparison, options=comparison.options | names)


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
