"""Identifiers, which name one thing unless their holders show that they name what holds several."""

import numpy as np
from attrs import frozen

import barm_textkit as textkit
from barm_core import Compare, Counts, Rows, Scores, Statistics, Table

from .scoring import Bytes, Longs

SPACE = textkit.SPACE
_OPENING_WORDS, _STEM = 4, 5  # a name is known by this many letters of the longest of its first words


@frozen
class SameIdentifier:
    """0 if two records share none of their identifiers, and 1 if they share one that no stranger holds.

    A stranger is a record whose attributes `names` differ plainly from both of theirs. An identifier with strangers
    is that of a book, a journal or a group, so it scores 0.5 + 0.5 / (1 + strangers) ** 2. Two records that differ
    plainly in their authors too score 0.5.
    """

    names: tuple[str, ...] = ()

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        several = textkit.alternatives(table, attributes)
        column = textkit.values(several.table if several else table, attributes)
        offsets = several.offsets if several else np.arange(len(table) + 1)
        authors = tuple(attribute.name for attribute in table.attributes if attribute.kind == "authors")
        named, written = _stems(table, self.names), _stems(table, tuple(sorted(authors))[:1])
        stems = np.repeat(named, np.diff(offsets))
        held = np.append(column.seen.keys, np.uint64(0)).take(column.codes)
        keys, places, counts = np.unique(held ^ stems, return_inverse=True, return_counts=True)
        namesakes = statistics.counts(f"holders of {column.name}", Counts(keys, counts, len(held))).counts.take(places)
        holders = column.counts(statistics).counts

        def compare(left: Rows, right: Rows) -> Scores:
            scores = np.full(len(left), np.nan, np.float32)
            _compare(offsets, column.codes, holders, places, namesakes, left, right, scores)
            one, other = written.take(left), written.take(right)
            unlike = (named.take(left) != named.take(right)) & (one != other) & (one > 0) & (other > 0)
            return np.minimum(scores, np.float32(0.5), out=scores, where=unlike)

        return compare


def _stems(table: Table, names: tuple[str, ...]) -> np.ndarray:
    """A key per row that most spellings of one name share."""
    if not names:
        return np.zeros(len(table), np.uint64)
    column = textkit.values(table, names)
    stems = np.zeros(len(column.texts) + 1, np.int64)
    _find_stems(column.texts.data, column.texts.offsets, stems)
    return stems.view(np.uint64).take(column.codes)


@textkit.kernel
def _find_stems(data: Bytes, bounds: Longs, stems: Longs) -> None:
    """Of equally long words, the last in the alphabet, so that their order does not matter."""
    for value in range(len(bounds) - 1):
        words = length = stem = 0
        for at in range(bounds[value], bounds[value + 1]):
            if data[at] == SPACE:
                words, length, stem = words + 1, 0, 0
            elif words < _OPENING_WORDS:
                length += 1
                stem = stem << 8 | data[at] if length <= _STEM else stem
                stems[value] = max(stems[value], length << 8 * _STEM | stem)
        stems[value] &= (1 << 8 * _STEM) - 1


@textkit.kernel
def _compare(
    offsets: Longs, codes: Rows, holders: Longs, named: Longs, namesakes: Longs, left: Rows, right: Rows, scores: Scores
) -> None:
    for pair in range(len(scores)):
        best = -1.0
        for one in range(offsets[left[pair]], offsets[left[pair] + 1]):
            for other in range(offsets[right[pair]], offsets[right[pair] + 1]):
                if codes[one] >= 0 and codes[other] >= 0:
                    best = max(best, 0.0)
                    if codes[one] == codes[other]:
                        ours = namesakes[one] + namesakes[other] * (named[one] != named[other])
                        best = max(best, 0.5 + 0.5 / (1 + max(holders[codes[one]] - ours, 0)) ** 2)
        if best >= 0:
            scores[pair] = best
