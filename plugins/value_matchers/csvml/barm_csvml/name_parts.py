"""People's names, a part at a time, forgiving what the paper's exact rules do not: slips, swaps and added words.

Each measure takes a full name, or a given name and a surname, or either alone.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve, frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Coded, Compare, Rows, Scores, Statistics, Table

from .affixes import TITLE, bare
from .nickname_table import Nicknames

Bytes = NDArray[np.uint8]
Longs = NDArray[np.int64]
SPACE = textkit.SPACE
INITIAL, SHORTENED, NICKNAME, FELLOW_NICKNAME, ADDED_WORD, SWAPPED = 0.62, 0.75, 0.8, 0.62, 0.9, 0.9
ANOTHER_NAME, FEMININE = 0.05, 0.38
_A, _H = ord("a"), ord("h")
_PARTS = "given_name", "surname"
_LONGEST = 80  # characters of a name that are compared word by word


@frozen(eq=False)
class _Names:
    """Given names and surnames as codes into one list of spellings, and each row's generation, or 0."""

    spellings: textkit.Values
    given: Rows
    surname: Rows
    generation: NDArray[np.int8]


def _names(table: Table, attributes: tuple[str, ...]) -> _Names:
    def build() -> _Names:
        parts = [[name for name in attributes if table.attribute(name).kind == kind] for kind in _PARTS]
        if sum(map(len, parts)) == len(attributes):
            (given, first_suffix), (surname, suffix) = (_bare(_part(table, names)) for names in parts)
            suffix = np.maximum(suffix, first_suffix)
        else:
            written = table.coded(*attributes)
            full, suffix = _bare(evolve(written, values=written.values.str.replace_all(r"[^\S ]", " ")))
            text = full.values.str.replace(r"^([^,]+), *([^,]+),?$", "${2} ${1}").str.replace(TITLE, "")
            split = text.str.extract_groups(r"^(?:([^ .]+)[ .]+)?(.+)$").struct.unnest()
            given, surname = (Coded(part, full.codes) for part in split)
        spellings = textkit.Values.of(f"name parts of {' + '.join(attributes)}", Coded.stacked([given, surname]))
        return _Names(spellings, spellings.codes[: len(table)], spellings.codes[len(table) :], suffix)

    return table.view(("csvml", "name parts", attributes), build)


def _part(table: Table, attributes: Sequence[str]) -> Coded:
    absent = Coded(pl.Series([None], dtype=pl.String), np.zeros(len(table), np.int32))
    return table.coded(*attributes) if attributes else absent


def _bare(names: Coded) -> tuple[Coded, NDArray[np.int8]]:
    """The names in lower case without titles and suffixes, and each row's generation."""
    values, generations = bare(names.values.str.to_lowercase())
    return Coded(values, names.codes), generations.take(names.codes)


def _part_measure(
    names: _Names, own: Rows, other_part: Rows, statistics: Statistics, nicknames: Nicknames | None = None
) -> Compare:
    texts, counts = names.spellings.texts, names.spellings.counts(statistics)
    rarities, is_common = textkit.rarity(counts), counts.counts >= max(3, counts.total / 10_000)
    is_name = np.append(is_common & (np.diff(texts.offsets) > 2), False) | (
        nicknames.numbers > 0 if nicknames else False
    )

    def alike(one: Rows, other: Rows) -> Scores:
        scores = np.empty(len(one), np.float32)
        _compare_parts(texts.data, texts.offsets, textkit.slip_scratch(), one, other, scores)
        if not nicknames:
            return scores
        # Randy is no slip for Nancy, since it is a name itself.
        near = np.flatnonzero((scores > ANOTHER_NAME) & (scores < SHORTENED) & (one != other))
        scores[near[is_name[one[near]] & is_name[other[near]]]] = ANOTHER_NAME
        return np.maximum(scores, nicknames.likelihood(one, other))

    def compare(left: Rows, right: Rows) -> Scores:
        one, other = own.take(left), own.take(right)
        scores = textkit.weigh_by_rarity(alike(one, other), rarities, one, other)
        # A swap shows when one part stands unchanged in the other's place, and does not also stand in its own.
        one_rest, other_rest = other_part.take(left), other_part.take(right)
        moved = ((one == other_rest) & (one >= 0)) | ((other == one_rest) & (other >= 0))
        swap = np.flatnonzero(moved & (one != other) & (one_rest != other_rest))
        crossed = [(one[swap], other_rest[swap]), (one_rest[swap], other[swap])]
        both = np.fmin(
            *(textkit.weigh_by_rarity(alike(*ends) * np.float32(SWAPPED), rarities, *ends) for ends in crossed)
        )
        scores[swap] = np.fmax(scores[swap], np.where(both > 0.5, both, np.minimum(0.4, scores[swap] + 0.4)))
        return scores

    return compare


@frozen
class GivenName:
    """Forgives slips, initials, nicknames and a swap with the surname. Agreement on a rare name scores higher.

    `nicknames` is a table of the user's own.
    """

    nicknames: Any = None

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        names = _names(table, attributes)
        nicknames = Nicknames.among(names.spellings, self.nicknames, NICKNAME, FELLOW_NICKNAME)
        return _part_measure(names, names.given, names.surname, statistics, nicknames)


@frozen
class Surname:
    """Forgives slips, added words and a swap with the given name. Agreement on a rare name scores higher."""

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        names = _names(table, attributes)
        return _part_measure(names, names.surname, names.given, statistics)


@frozen
class Generation:
    """Jr, Sr, III: 1 if they agree, 0 if they differ, 0.4 if only one name has any, and missing if neither has."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        names, nameless = _names(table, attributes), 5
        generation = np.where((names.given < 0) & (names.surname < 0), nameless, names.generation)
        scores = np.eye(6, dtype=np.float32)
        scores[0], scores[:, 0] = 0.4, 0.4
        scores[0, 0] = scores[nameless] = scores[:, nameless] = np.nan
        return lambda left, right: scores.ravel()[generation.take(left) * 6 + generation.take(right)]


@textkit.kernel
def _word_end(data: Bytes, start: int, end: int) -> int:
    while start < end and data[start] != SPACE:
        start += 1
    return start


@textkit.kernel
def _compare_words(data: Bytes, start: int, end: int, other: int, other_end: int, scratch: Longs) -> float:
    shorter, common = min(end - start, other_end - other), 0
    while common < shorter and data[start + common] == data[other + common]:
        common += 1
    if shorter == 1:
        return INITIAL if common else 0.0
    last, other_last = data[end - 1], data[other_end - 1]
    longer = max(end - start, other_end - other)
    if common == longer - 1 >= 3 and min(last, other_last) == _A and max(last, other_last) != _H:
        return FEMININE  # Paula and Paul, Maria and Mario, but not Sara and Sarah
    score = textkit.slip_score(data, start, end, other, other_end, 3.0, scratch)
    return max(score, SHORTENED) if common == shorter >= 3 else score


@textkit.kernel
def _cover(data: Bytes, start: int, end: int, other: int, other_end: int, scratch: Longs) -> float:
    """How well the other name holds every word of this one: its best word, unless some word is not there."""
    worst, best = 1.0, 0.0
    while start < end:
        stop, at, found = _word_end(data, start, end), other, 0.0
        while at < other_end:
            until = _word_end(data, at, other_end)
            found, at = max(found, _compare_words(data, start, stop, at, until, scratch)), until + 1
        worst, best, start = min(worst, found), max(best, found), stop + 1
    return ADDED_WORD * best if worst > 0.5 else 0.4 * best * (best > INITIAL)  # a shared initial alone is nothing


@textkit.kernel
def _compare_parts(data: Bytes, offsets: Longs, scratch: Longs, left: Rows, right: Rows, scores: Scores) -> None:
    for pair in range(len(scores)):
        if left[pair] < 0 or right[pair] < 0:
            scores[pair] = np.nan
            continue
        start, end = offsets[left[pair]], offsets[left[pair] + 1]
        other, other_end = offsets[right[pair]], offsets[right[pair] + 1]
        if start == other:
            scores[pair] = 1 if end - start > 1 else INITIAL
            continue
        score = _compare_words(data, start, end, other, other_end, scratch)
        if _word_end(data, start, end) < end or _word_end(data, other, other_end) < other_end:
            end, other_end = min(end, start + _LONGEST), min(other_end, other + _LONGEST)
            score = max(score, _cover(data, start, end, other, other_end, scratch))
            score = max(score, _cover(data, other, other_end, start, end, scratch))
        scores[pair] = score
