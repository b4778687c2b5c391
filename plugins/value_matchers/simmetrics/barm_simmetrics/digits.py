"""The numbers and codes inside text, which often decide between records that otherwise read alike."""

import functools
from typing import NamedTuple

import numpy as np
import polars as pl
from attrs import evolve, frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Coded, Compare, Rows, Scores, Statistics, Table

Longs = NDArray[np.int64]
SPACE = textkit.SPACE
_SHORTEST_CODE = 4
_DECIMAL = r"(^|[^0-9.])([0-9]+)\.([0-9]*[1-9])0*($|[^0-9.]|\.[^0-9]|\.$)"


@frozen
class SharedNumbers:
    """1 if two texts hold the same numbers, 0.75 if one only adds some, and under 0.5 if each has one of its own.

    Missing unless both hold a number. With `bare`, 2.5 is one number and not two, and an amount with a unit is
    left to `same_quantities`.
    """

    bare: bool = False

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = table.coded(*attributes) if self.bare else textkit.values(table, attributes)
        texts = textkit.clean(textkit.rewritten(column.values, _bare)) if isinstance(column, Coded) else column.texts
        numbers, offsets = np.empty(len(texts.data) // 2 + len(texts), np.int32), np.zeros(len(texts) + 1, np.int64)
        _find_numbers(texts.data, texts.offsets, numbers, offsets)

        def compare(left: Rows, right: Rows) -> Scores:
            scores = np.full(len(left), np.nan, np.float32)
            _share_numbers(numbers, offsets, column.codes.take(left), column.codes.take(right), scores)
            return scores

        return compare


def _bare(texts: pl.Series) -> pl.Series:
    """Cleaning would cut a decimal in two, so its point becomes a run of digits that no number has."""
    texts = textkit.without_quantities(texts.str.to_lowercase())
    return texts.str.replace_all(_DECIMAL, "${1}${2}9090909${3}${4}").str.extract_all(r"\d+").list.join(" ")


@textkit.kernel
def _find_numbers(data: NDArray[np.uint8], bounds: Longs, numbers: Rows, offsets: Longs) -> None:
    """Each value's distinct numbers. Zero is left out, so that 7 and 7.0 agree."""
    end = 0
    for value in range(len(bounds) - 1):
        number = 0
        for at in range(bounds[value], bounds[value + 1] + 1):
            if at < bounds[value + 1] and 48 <= data[at] <= 57:
                number = (number * 10 + data[at] - 48) % 2147483647
            elif number:
                fresh = True
                for earlier in range(offsets[value], end):
                    fresh &= numbers[earlier] != number
                numbers[end], number = number, 0
                end += fresh
        offsets[value + 1] = end


@textkit.kernel
def _share_numbers(numbers: Rows, offsets: Longs, left: Rows, right: Rows, scores: Scores) -> None:
    for pair in range(len(scores)):
        textkit.look_ahead(offsets, numbers, right, pair)
        one, other = left[pair], right[pair]
        if one < 0 or other < 0:
            continue
        here, there, shared = offsets[one + 1] - offsets[one], offsets[other + 1] - offsets[other], 0
        for at in range(offsets[one], offsets[one + 1]):
            for other_at in range(offsets[other], offsets[other + 1]):
                shared += numbers[at] == numbers[other_at]
        if here and there:
            fewer = min(here, there)
            scores[pair] = 1 if shared == max(here, there) else 0.75 if shared == fewer else 0.4 * shared / fewer


@frozen
class SharedCodes:
    """Whether a rare code of either record, such as a model number, occurs in the other, however it is spaced.

    A code is a word of four or more characters with a digit. Missing unless both records hold one, or one is found.
    """

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        written = table.coded(*attributes)
        joined = textkit.rewritten(written.values, lambda texts: texts.str.replace_all(r"\b[-/.]\b", ""))
        column = textkit.Values.of(f"codes of {' + '.join(attributes)}", evolve(written, values=joined))
        bags = textkit.words_of(column)
        spelt = pl.Series(bags.vocabulary.to_list(), dtype=pl.String)
        lengths = spelt.str.len_bytes().to_numpy()
        is_code = spelt.str.contains("[0-9]").to_numpy() & (lengths >= _SHORTEST_CODE)
        worth = (is_code * textkit.rarity(bags.counts(statistics)) * np.minimum(lengths / 6, 1)).astype(np.float32)
        kept = np.flatnonzero(is_code[bags.tokens])
        codes, offsets = bags.tokens.take(kept), np.searchsorted(kept, bags.offsets)
        words, texts = bags.vocabulary, column.texts
        held = _Codes(codes, offsets, _filters(words).take(codes), worth, words.data, words.offsets)
        seek = functools.partial(_seek, held, texts.data, texts.offsets, _filters(texts))

        def compare(left: Rows, right: Rows) -> Scores:
            one, other = column.codes.take(left), column.codes.take(right)
            found = np.full((2, len(left)), np.nan, np.float32)
            seek(one, other, found[0])
            seek(other, one, found[1])
            best: Scores = np.fmax(*found)
            best[np.isnan(found).any(axis=0) & (best == 0)] = np.nan
            return best

        return compare


class _Codes(NamedTuple):
    """Value `v` has the `codes` and their `filters` from `offsets[v]`. The rest is by code."""

    codes: Rows
    offsets: Longs
    filters: Longs
    worth: Scores
    letters: NDArray[np.uint8]
    spans: Longs


def _filters(texts: textkit.Texts) -> Longs:
    """For each text, a Bloom filter of its 2-grams that hold a digit. It rules out most codes at a glance."""
    filters = np.empty(len(texts), np.int64)
    _sign(texts.data, texts.offsets, filters)
    return filters


@textkit.kernel
def _sign(data: NDArray[np.uint8], bounds: Longs, filters: Longs) -> None:
    for text in range(len(filters)):
        bits, before = 0, data[bounds[text]]
        for at in range(np.uint64(bounds[text] + 1), np.uint64(bounds[text + 1])):
            letter = data[at]
            if (letter != SPACE) & (min(before, letter) <= 57):
                bits |= 1 << (before * 11 + letter & 63)
            before = before if letter == SPACE else letter
        filters[text] = bits


@textkit.kernel
def _seek(
    held: _Codes, data: NDArray[np.uint8], bounds: Longs, filters: Longs, seekers: Rows, hosts: Rows, found: Scores
) -> None:
    """The worth of the seeker's best code that occurs in the host's text."""
    codes, offsets, needed, worth, letters, spans = held
    for pair in range(len(found)):
        textkit.look_ahead(offsets, needed, seekers, pair)
        textkit.prefetch(filters, hosts[min(pair + textkit.AHEAD, len(hosts) - 1)])
        seeker, host = seekers[pair], hosts[pair]
        if seeker < 0 or host < 0 or offsets[seeker] == offsets[seeker + 1]:
            continue
        best = 0.0
        for place in range(offsets[seeker], offsets[seeker + 1]):
            if needed[place] & ~filters[host] or worth[codes[place]] <= best:
                continue
            code = codes[place]
            opening, end = letters[spans[code]], bounds[host + 1]
            for start in range(bounds[host], end):
                if data[np.uint64(start)] != opening:
                    continue
                at, letter = start, spans[code]
                while at < end and letter < spans[code + 1] and (data[at] == letters[letter] or data[at] == SPACE):
                    letter += data[at] != SPACE
                    at += 1
                if letter == spans[code + 1]:
                    best = worth[code]
                    break
        found[pair] = best
