"""How much of one name the other accounts for, word by word, however it shortens or misspells them."""

from typing import Literal, NamedTuple

import numpy as np
from attrs import frozen

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table

from .scoring import Bytes, Longs, on_rows

_MOST_WORDS = 30  # read of a text
_SPELT_OUT, _CONTRACTED = 0.85, 0.6  # what each kind of counterpart is worth
_SLIPS = 0.25  # edits per letter between two spellings of a word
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

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        bags = textkit.words(table, attributes)
        words, weights = _Words(bags.vocabulary.data, bags.vocabulary.offsets), textkit.idf(bags.counts(statistics))

        def score(one: Rows, other: Rows) -> Scores:
            shares = np.empty((2, len(one)), np.float32)
            _cover(words, bags.offsets, bags.tokens, weights, one, other, textkit.slip_scratch(), shares)
            return np.asarray(shares.min(axis=0) if self.of == "worse" else shares.max(axis=0))

        return on_rows(bags.codes, score)


@textkit.kernel
def _cover(
    words: _Words,
    offsets: Longs,
    tokens: Rows,
    weights: Scores,
    left: Rows,
    right: Rows,
    scratch: Longs,
    shares: Scores,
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
                start = words.spans[own[here]]
                if found[side, here] == 1 or words.spans[own[here] + 1] - start < 2:
                    continue
                for there in range(len(host)):
                    if words.letters[start] != words.letters[words.spans[host[there]]]:
                        continue
                    worth, run = _SPELT_OUT, _spelt_out(words, own[here], host, there)
                    if run == 0 and found[1 - side, there] < 1:
                        worth, run = _likeness(words, own[here], host[there], scratch), 1
                    for place in range(there, there + run):
                        found[side, here] = max(found[side, here], worth)
                        found[1 - side, place] = max(found[1 - side, place], worth)
        for side in range(2):
            own, covered, whole = other if side else one, 0.0, 0.0
            for here in range(len(own)):
                covered, whole = covered + found[side, here] * weights[own[here]], whole + weights[own[here]]
            shares[side, pair] = covered / whole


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
            return 1 - share
    at = start
    for place in range(other_start, other_end):
        at += at < end and letters[place] == letters[at]
    return _CONTRACTED if at == end else 0.0
