"""The paper's similarity of two people's names."""

from typing import Any

import numpy as np
import polars as pl
from attrs import field, frozen, validators

from barm_core import Compare, Floats, Mask, Rows, Scores, Statistics, Table

from .name_parsing import Names, tidy
from .nickname_table import LIKELIEST, Nicknames

_SHARE = validators.and_(validators.ge(0.0), validators.le(1.0))
_PARTS = ("surname", "given_name", "middle_name")


@frozen
class NameRules:
    """`initial` is the score of an initial against a full name. `nicknames` is a table of the user's own.

    The paper skips a first name that either side lacks; `missing_first_name` scores it instead.
    """

    initial: float = field(default=0.85, validator=_SHARE)
    missing_first_name: float | None = field(default=None, validator=validators.optional(_SHARE))
    nicknames: Any = None

    def among(self, names: Names) -> Compare:
        """The score of pairs of these names."""
        nicknames = Nicknames.among(names.spellings, self.nicknames)

        def score(left: Rows, right: Rows) -> Scores:
            surnames = _agreement(names.surname[left], names.surname[right])
            scores, alive = np.zeros(len(left), np.float32), np.flatnonzero(surnames != 0)
            one, other = left[alive], right[alive]
            first, *middle = (self._given(names, nicknames, place, one, other) for place in range(len(names.given)))
            first[_goes_by(names, one, other) & (first < LIKELIEST)] = LIKELIEST
            comparable = ~(np.isnan(first) & np.isnan(surnames[alive]))
            if self.missing_first_name is not None:
                first[np.isnan(first)] = self.missing_first_name
            overall = _overall([surnames[alive], first, *middle, *_extras(names, nicknames, one, other)])
            scores[alive] = np.where(comparable, overall, np.nan)
            return scores

        return score

    def _given(self, names: Names, nicknames: Nicknames, place: int, left: Rows, right: Rows) -> Floats:
        one, other, is_initial = names.given[place, left], names.given[place, right], names.is_initial[place]
        initials = is_initial[left].astype(np.int8) + is_initial[right]
        by_letter = (names.letters[one] == names.letters[other]) * np.array([1, self.initial, self.initial**2])[
            initials
        ]
        in_full = _in_full(nicknames, one, other)
        return np.where((initials > 0) & ~np.isnan(in_full), by_letter, in_full)


class PersonName(NameRules):
    """Compares two names component by component, and gives 0 if any component differs."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        parts = {table.attribute(name).kind: table.text(name) for name in attributes}
        if len(parts) < len(attributes) or parts.keys() - set(_PARTS):
            return self.among(Names.parse(tidy(table.text(*attributes))))
        surname, first, middle = (parts[kind].fill_null("") if kind in parts else "" for kind in _PARTS)
        text = pl.select(pl.format("{},{} {}", pl.lit(surname), pl.lit(first), pl.lit(middle))).to_series()
        return self.among(Names.parse(tidy(text), inverted=True))


def _agreement(one: Rows, other: Rows) -> Floats:
    return np.where((one | other) < 0, np.nan, one == other)


def _in_full(nicknames: Nicknames, one: Rows, other: Rows) -> Floats:
    return np.maximum(_agreement(one, other), nicknames.likelihood(one, other))


def _goes_by(names: Names, one: Rows, other: Rows) -> Mask:
    """Whether one name's first name is the nickname that the other spells out, as in Regis "Bud" Bates."""
    nickname, first = names.nickname, names.given[0]
    found: Mask = (nickname[one] == first[other]) | (nickname[other] == first[one])
    return found


def _extras(names: Names, nicknames: Nicknames, one: Rows, other: Rows) -> list[Floats]:
    """The scores of nicknames, generations and titles. Dr against Mr says nothing, but Mrs against Mr does."""
    generations = names.generation.take([one, other]).astype(np.int32) - 1
    same_title = _agreement(names.title[one], names.title[other]) == 1
    return [
        _in_full(nicknames, names.nickname[one], names.nickname[other]),
        _agreement(*generations),
        np.where(names.sex[one] * names.sex[other] < 0, 0, np.where(same_title, 1, np.nan)),
    ]


def _overall(components: list[Floats]) -> Floats:
    """The (m - 1)th root of the mean of the m components that both names have, or 0 if any of them is 0."""
    count, total, alive = np.zeros(len(components[0])), np.zeros(len(components[0])), True
    for scores in components:
        count, total, alive = count + ~np.isnan(scores), total + np.fmax(scores, 0), alive & (scores != 0)
    return alive * (total / np.maximum(count, 1)) ** (1 / np.maximum(count - 1, 1))
