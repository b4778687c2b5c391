"""For each word of two texts, what its best counterpart in the other is worth."""

from typing import NamedTuple

import numpy as np
from attrs import frozen

import barm_textkit as textkit
from barm_core import Rows, Scores

from .scoring import Bytes, Longs

SHORT_WORD = 3  # letters of a word that an acronym may skip
_MOST_WORDS = 30  # read of a text
_SPELT_OUT, _CONTRACTED, _DOUBTFUL = 0.85, 0.7, 0.6  # what each kind of counterpart is worth
_SLIPS = 0.25  # edits per letter between two spellings of a word
_LAST_DIGIT = ord("9")

# The outline of a word: its length, and sets of letters, a bit each.
_FIRST, _SECOND, _LAST, _ALL, _LENGTH = range(5)
_BITS = 39  # no two letters or digits have codes that are the same modulo this


class _Words(NamedTuple):
    """Word `w` is `letters[spans[w] : spans[w + 1]]`."""

    letters: Bytes
    spans: Longs


@frozen(eq=False)
class Counterparts:
    """Texts as lists of words, as in `Bags`. The outlines rule out most counterparts without reading the words."""

    offsets: Longs
    tokens: Rows
    words: _Words
    outlines: Longs

    @classmethod
    def of(cls, bags: textkit.Bags) -> "Counterparts":
        letters, spans = words = _Words(bags.vocabulary.data, bags.vocabulary.offsets)
        bits, starts, lengths = np.int64(1) << letters % _BITS, spans[:-1], np.diff(spans)
        second = bits.take(starts + 1, mode="clip") * (lengths > 1)
        outlines = bits[starts], second, bits[spans[1:] - 1], np.bitwise_or.reduceat(bits, starts), lengths
        return cls(bags.offsets, bags.tokens, words, np.stack(outlines, axis=1))

    def find(self, one: Rows, other: Rows) -> "Found":
        lengths = (self.offsets.take(texts + 1) - self.offsets.take(texts) for texts in (one, other))
        room = sum(int(each.clip(max=_MOST_WORDS).sum()) for each in lengths)
        found = Found(np.zeros(2 * len(one) + 1, np.int64), np.empty(room, np.int32), np.zeros(room, np.float32))
        _find(self.words, self.outlines, self.offsets, self.tokens, one, other, textkit.slip_scratch(), found)
        return found


class Found(NamedTuple):
    """The words of each pair's first text and then of its second, with the worth of each one's counterpart."""

    offsets: Longs
    tokens: Rows
    worth: Scores

    def lacking(self, weights: Scores, partly: bool) -> Scores:
        """For each side of each pair, the weight that lacks a counterpart, and the whole weight.

        A word lacks one `partly`, by what its best falls short, or else wholly if that is doubtful.
        """
        sums = np.empty((2, 2, len(self.offsets) // 2), np.float32)
        _add_up(self, weights, partly, sums)
        return sums


@textkit.kernel
def _add_up(found: Found, weights: Scores, partly: bool, sums: Scores) -> None:
    offsets, tokens, worth = found
    for text in range(len(offsets) - 1):
        lacking = whole = np.float32(0)
        for at in range(np.uint64(offsets[text]), np.uint64(offsets[text + 1])):
            weight = weights[np.uint32(tokens[at])]
            lacking += weight * np.float32(1 - worth[at] if partly else worth[at] <= np.float32(_DOUBTFUL))
            whole += weight
        sums[0, text & 1, text >> 1], sums[1, text & 1, text >> 1] = lacking, whole


@textkit.kernel
def _find(
    words: _Words,
    outlines: Longs,
    offsets: Longs,
    tokens: Rows,
    left: Rows,
    right: Rows,
    scratch: Longs,
    found: Found,
) -> None:
    """A pair's words are numbered from 0, through both texts. Most tests avoid a branch, to be quick."""
    bounds, listed, worth = found
    held = np.empty((2 * _MOST_WORDS, 5), np.int64)
    seconds = np.empty(2 * _MOST_WORDS, np.int64)  # the second letters of what may be spelt out from each word
    couples = np.empty((2, _MOST_WORDS**2 + 1), np.uint8)  # of words that start or end alike
    for pair in range(len(left)):
        textkit.look_ahead(offsets, tokens, left, pair)
        textkit.look_ahead(offsets, tokens, right, pair)
        coming = right[min(pair + 2, len(right) - 1)]
        for place in range(offsets[coming], min(offsets[coming + 1], offsets[coming] + _MOST_WORDS)):
            textkit.prefetch(outlines, tokens[place])
        base, count = np.uint64(bounds[2 * pair]), 0
        for side in range(2):
            text = right[pair] if side else left[pair]
            length, following = min(offsets[text + 1] - offsets[text], _MOST_WORDS), 0
            for place in range(length - 1, -1, -1):
                at, token = np.uint64(count + place), np.uint32(tokens[np.uint64(offsets[text] + place)])
                listed[base + at] = token
                for part in range(5):
                    held[at, part] = outlines[token, part]
                seconds[at] = held[at, _SECOND] | following
                following = held[at, _FIRST] | following * (held[at, _LENGTH] <= SHORT_WORD)
            count += length
            bounds[2 * pair + side + 1] = bounds[2 * pair] + count
        middle, coupled = np.uint64(bounds[2 * pair + 1] - bounds[2 * pair]), 0
        for here in range(middle):
            first, last = held[here, _FIRST], held[here, _LAST]
            for there in range(middle, np.uint64(count)):
                couples[0, np.uint64(coupled)], couples[1, np.uint64(coupled)] = here, there
                coupled += first & held[there, _FIRST] | last & held[there, _LAST] != 0
        equal = 0  # a bit per word
        for couple in range(coupled):
            one, other = couples[0, couple], couples[1, couple]
            equal |= (1 << one | 1 << other) * (listed[base + one] == listed[base + other])
        for place in range(count):
            worth[base + np.uint64(place)] = equal >> place & 1
        for couple in range(coupled):
            one, other = couples[0, couple], couples[1, couple]
            strange = held[one, _ALL] & ~held[other, _ALL], held[other, _ALL] & ~held[one, _ALL]
            lengths, starts_alike = (held[one, _LENGTH], held[other, _LENGTH]), held[one, _FIRST] == held[other, _FIRST]
            edits = max(textkit.count_ones(strange[0]), textkit.count_ones(strange[1]), abs(lengths[0] - lengths[1]))
            spelt = (held[one, _SECOND] & seconds[other]) | (held[other, _SECOND] & seconds[one])
            shortened = starts_alike & ((spelt != 0) | (strange[0] == 0) | (strange[1] == 0))
            if (shortened | (edits <= _SLIPS * max(lengths))) & (equal >> one & equal >> other & 1 == 0):
                for side in range(2):
                    own, host = bounds[2 * pair] + couples[side, couple], bounds[2 * pair] + couples[1 - side, couple]
                    if worth[own] == 1 or lengths[side] < 2:
                        continue
                    value, stop = _SPELT_OUT, bounds[2 * pair + 2 - side]
                    run = _spelt_out(words, listed[own], listed, host, stop) if starts_alike else 0
                    if run == 0 and worth[host] < 1:
                        value, run = _likeness(words, listed[own], listed[host], scratch), 1
                    for place in range(host, host + run):
                        worth[own], worth[place] = max(worth[own], value), max(worth[place], value)


@textkit.kernel
def _spelt_out(words: _Words, word: int, host: Rows, first: int, last: int) -> int:
    """How many words of `host[first:last]` make this one from their starts, as in univ, nsr and e book; or 0."""
    letters, spans = words
    at, end = spans[word], spans[word + 1]
    for place in range(first, last):
        start, stop, taken = spans[host[place]], spans[host[place] + 1], 0
        while at < end and start + taken < stop and letters[at] == letters[start + taken]:
            at, taken = at + 1, taken + 1
        if at == end:
            cuts_a_number = start + taken < stop and letters[start + taken] <= _LAST_DIGIT
            return 0 if cuts_a_number else place - first + 1
        if taken == 0 and stop - start > SHORT_WORD:
            break
    return 0


@textkit.kernel
def _likeness(words: _Words, word: int, other: int, scratch: Longs) -> float:
    """What another word is worth as this one misspelt, or as its full form. Another number is another thing."""
    letters, spans = words
    start, end, other_start, other_end = spans[word], spans[word + 1], spans[other], spans[other + 1]
    if min(letters[end - 1], letters[other_end - 1]) <= _LAST_DIGIT:
        return 0.0
    if min(end - start, other_end - other_start) > SHORT_WORD:
        slips = textkit.slip_distance(letters, start, end, other_start, other_end, scratch)
        share: float = slips / max(end - start, other_end - other_start)
        if share <= _SLIPS:
            return 1 - share if slips == 1 else _DOUBTFUL
    at = start if letters[start] == letters[other_start] else end + 1
    for place in range(other_start, other_end):
        at += at < end and letters[place] == letters[at]
    return _CONTRACTED if at == end and 3 * (end - start) <= 2 * (other_end - other_start) else 0.0
