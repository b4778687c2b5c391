"""How much of one name the other accounts for, word by word, however it shortens or misspells them."""

from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from attrs import frozen

import barm_textkit as textkit
from barm_core import Coded, Compare, Counts, Mask, Rows, Scores, Statistics, Table

from .scoring import Bytes, Longs, on_rows

_MOST_WORDS = 30  # read of a text
_SPELT_OUT, _CONTRACTED, _DOUBTFUL = 0.85, 0.7, 0.6  # what each kind of counterpart is worth
_SLIPS = 0.25  # edits per letter between two spellings of a word
_CONNECTIVES = ["and", "for", "the", "with", "der", "des", "les", "und", "van", "von"]
_QUALIFIER = 1 + 2**-6  # counts as one word, and still shows in a sum
_WITHIN = r"@| (?i:at) | \| "
_LAST_DIGIT = ord("9")
_SHORT_WORD = 3  # letters of a word that an acronym may skip


class _Words(NamedTuple):
    """Word `w` is `letters[spans[w] : spans[w + 1]]`."""

    letters: Bytes
    spans: Longs


@frozen
class CoveredWords:
    """The idf-weighted share of a text's words that have a counterpart in the other, for the text with less of them.

    A counterpart is the same word, a misspelling, a shortening (univ, mgmt), an acronym, or words run together.
    `of = "better"` takes the other text's share, which forgives added words.
    """

    of: Literal["worse", "better"] = "worse"

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        bags = textkit.words(table, attributes)
        weights = textkit.idf(bags.counts(statistics))

        def score(one: Rows, other: Rows) -> Scores:
            lacking, whole = _unmatched(bags, weights, True, one, other)
            shares = 1 - lacking / whole
            return np.asarray(shares.min(axis=0) if self.of == "worse" else shares.max(axis=0))

        return on_rows(bags.codes, score)


@frozen
class SwappedWords:
    """0 if two names are alike but for a word of each, as in Erickson Dental and Erickson Motors, and 1 if not.

    The swap counts for less with a third word left over, and in names of over six words. A small number or one of the
    `qualifiers` counts as a swap if only one name has it. In a link, words that only one table uses are its style.
    """

    qualifiers: tuple[str, ...] = ()

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        bags = textkit.words(table, attributes)
        spelt = pl.Series(bags.vocabulary.to_list(), dtype=pl.String)
        qualifies = (spelt.is_in(self.qualifiers) | spelt.str.contains("^[2-9]$")).to_numpy()
        tells = (spelt.str.contains("^[a-z]{3,}$") & ~spelt.is_in(_CONNECTIVES)).to_numpy() | qualifies
        tells &= ~_of_one_side(table, bags, statistics)
        weights = (tells * np.where(qualifies, _QUALIFIER, 1)).astype(np.float32)
        lengths = np.diff(bags.offsets)

        def score(one: Rows, other: Rows) -> Scores:
            lacking = _unmatched(bags, weights, False, one, other)[0]
            words = np.floor(lacking)
            pointed = (words.min(axis=0) > 0) | (lacking.sum(axis=0) == _QUALIFIER)
            brief = np.interp(np.maximum(lengths[one], lengths[other]), [6, 9], [1, 0])
            return np.asarray(1 - pointed * brief * np.interp(words.sum(axis=0), [2, 3, 4], [1, 0.3, 0]))

        return on_rows(bags.codes, score)


@frozen
class SameSite:
    """0 if two names are of different places on one site, or of one body's different sites, and otherwise missing.

    The first is a part before `@`, `at` or `|` that the other name lacks: Cafe @ Harl Tower is not Harl Tower. The
    second is a part after a comma that each has and the other lacks: Kestrel Tools, Dunwick and Kestrel Tools, Harl.
    Words of up to three letters do not count.
    """

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        names = table.coded(*attributes)
        is_within, tails = names.values.str.contains(_WITHIN), names.values.str.splitn(",", 2).struct[1]
        if not is_within.any() and not tails.count():
            return lambda left, right: np.full(len(left), np.nan, np.float32)
        heads = names.values.set(~is_within, None).str.extract(f"^(.+?)(?:{_WITHIN})")
        needed = names.values if is_within.any() else names.values.set(tails.is_null(), None)
        parts = [Coded(part.rename(""), names.codes) for part in (needed, heads, tails)]
        bags = textkit.words_of(textkit.Values.of("", Coded.stacked(parts)))
        tells = (np.diff(bags.vocabulary.offsets) > _SHORT_WORD).astype(np.float32)
        wholes, within, where = bags.codes.reshape(3, -1)

        def lacks(part: Rows, whole: Rows) -> Mask:
            found, asked = np.zeros(len(part), bool), np.flatnonzero((part | whole) >= 0)
            lacking, weight = _unmatched(bags, tells, False, part[asked], whole[asked])[:, 0]
            found[asked] = (lacking == weight) & (weight > 0)
            return found

        def compare(left: Rows, right: Rows) -> Scores:
            ends = [(left, wholes.take(right)), (right, wholes.take(left))]
            inner = np.any([lacks(within.take(own), other) for own, other in ends], axis=0)
            elsewhere = np.all([lacks(where.take(own), other) for own, other in ends], axis=0)
            return np.where(inner | elsewhere, 0, np.nan).astype(np.float32)

        return compare


def _of_one_side(table: Table, bags: textkit.Bags, statistics: Statistics) -> Mask:
    """The words that one table of a link often uses and the other hardly ever."""
    if not table.linking:
        return np.zeros(len(bags.vocabulary), bool)
    sides = []
    for name, rows in zip(("left", "right"), table.sides, strict=True):
        held = np.bincount(bags.codes[rows] + 1, minlength=len(bags.offsets))[1:]
        counts = np.bincount(bags.tokens, np.repeat(held, np.diff(bags.offsets)), len(bags.vocabulary))
        seen = Counts(bags.seen.keys, counts.astype(np.int64), rows.stop - rows.start)
        sides.append(statistics.counts(f"{bags.name} on the {name}", seen))
    expected = [own.counts * other.total / max(own.total, 1) for own, other in (sides, sides[::-1])]
    return np.asarray((expected[0] > 5 * (sides[1].counts + 1)) | (expected[1] > 5 * (sides[0].counts + 1)))


def _unmatched(bags: textkit.Bags, weights: Scores, partly: bool, one: Rows, other: Rows) -> Scores:
    """For each side of each pair, the weight that lacks a counterpart, and the whole weight.

    A word lacks one `partly`, by what its best falls short, or else wholly if that is doubtful.
    """
    sums, words = np.zeros((2, 2, len(one)), np.float32), _Words(bags.vocabulary.data, bags.vocabulary.offsets)
    _cover(words, bags.offsets, bags.tokens, weights, partly, one, other, textkit.slip_scratch(), sums)
    return sums


@textkit.kernel
def _cover(
    words: _Words,
    offsets: Longs,
    tokens: Rows,
    weights: Scores,
    partly: bool,
    left: Rows,
    right: Rows,
    scratch: Longs,
    sums: Scores,
) -> None:
    found = np.empty((2, _MOST_WORDS))
    for pair in range(len(left)):
        one = tokens[offsets[left[pair]] : offsets[left[pair] + 1]][:_MOST_WORDS]
        other = tokens[offsets[right[pair]] : offsets[right[pair] + 1]][:_MOST_WORDS]
        found[:] = 0
        for here in range(len(one)):
            for there in range(len(other)):
                if one[here] == other[there]:
                    found[0, here] = found[1, there] = 1
        for side in range(2):
            own, host = (other, one) if side else (one, other)
            for here in range(len(own)):
                start, last = words.spans[own[here]], words.letters[words.spans[own[here] + 1] - 1]
                if found[side, here] == 1 or words.spans[own[here] + 1] - start < 2:
                    continue
                for there in range(len(host)):
                    starts_alike = words.letters[start] == words.letters[words.spans[host[there]]]
                    if not starts_alike and last != words.letters[words.spans[host[there] + 1] - 1]:
                        continue
                    worth, run = _SPELT_OUT, _spelt_out(words, own[here], host, there) if starts_alike else 0
                    if run == 0 and found[1 - side, there] < 1:
                        worth, run = _likeness(words, own[here], host[there], scratch), 1
                    for place in range(there, there + run):
                        found[side, here] = max(found[side, here], worth)
                        found[1 - side, place] = max(found[1 - side, place], worth)
        for side in range(2):
            own = other if side else one
            for here in range(len(own)):
                sums[0, side, pair] += (1 - found[side, here] if partly else found[side, here] <= _DOUBTFUL) * weights[
                    own[here]
                ]
                sums[1, side, pair] += weights[own[here]]


@textkit.kernel
def _spelt_out(words: _Words, word: int, host: Rows, first: int) -> int:
    """How many of the host's words from `first` make this one from their starts, as in univ, nsr and e book; or 0."""
    letters, spans = words
    at, end = spans[word], spans[word + 1]
    for place in range(first, len(host)):
        start, stop, taken = spans[host[place]], spans[host[place] + 1], 0
        while at < end and start + taken < stop and letters[at] == letters[start + taken]:
            at, taken = at + 1, taken + 1
        if at == end:
            cuts_a_number = start + taken < stop and letters[start + taken] <= _LAST_DIGIT
            return 0 if cuts_a_number else place - first + 1
        if taken == 0 and stop - start > _SHORT_WORD:
            break
    return 0


@textkit.kernel
def _likeness(words: _Words, word: int, other: int, scratch: Longs) -> float:
    """What another word is worth as this one misspelt, or as its full form. Another number is another thing."""
    letters, spans = words
    start, end, other_start, other_end = spans[word], spans[word + 1], spans[other], spans[other + 1]
    if min(letters[end - 1], letters[other_end - 1]) <= _LAST_DIGIT:
        return 0.0
    if min(end - start, other_end - other_start) > _SHORT_WORD:
        slips = textkit.slip_distance(letters, start, end, other_start, other_end, scratch)
        share: float = slips / max(end - start, other_end - other_start)
        if share <= _SLIPS:
            return 1 - share if slips == 1 else _DOUBTFUL
    at = start if letters[start] == letters[other_start] else end + 1
    for place in range(other_start, other_end):
        at += at < end and letters[place] == letters[at]
    return _CONTRACTED if at == end and 3 * (end - start) <= 2 * (other_end - other_start) else 0.0
