"""Gotoh's alignment, in which a long gap costs little more than a short one, with SimMetrics' scores."""

import numpy as np
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Floats, Rows

from .edits import Sequential
from .scoring import Bytes, Longs, ValueScore, broadcasting

MATCH, SIMILAR, MISMATCH, GAP_OPENING, GAP_EXTENSION = 5, 3, -3, 5, 1
_SIMILAR_LETTERS = [b"dt", b"gj", b"lr", b"mn", b"bpv", b"aeiou"]
_IMPOSSIBLE = -(2**30)


class AffineGap(Sequential):
    """The best alignment of the whole values, over 5 times the longer length. A negative one scores 0."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _alignment(texts, local=False)


class Gotoh(Sequential):
    """The best alignment of any parts of the values, over 5 times the shorter length."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _alignment(texts, local=True)


def _alignment(texts: textkit.Texts, local: bool) -> ValueScore:
    gains = np.full((128, 128), MISMATCH, np.int8)
    for letters in map(list, _SIMILAR_LETTERS):
        gains[np.ix_(letters, letters)] = SIMILAR
    np.fill_diagonal(gains, MATCH)
    longest = np.diff(texts.offsets).max(initial=0)

    def score(one: Rows, other: Rows) -> Floats:
        scores = np.empty(len(one))
        _align(texts.data, texts.offsets, gains, local, np.empty((longest, 2), np.int64), one, other, scores)
        return scores

    return broadcasting(score)


@textkit.kernel
def _align(
    data: Bytes,
    offsets: Longs,
    gains: NDArray[np.int8],
    local: bool,
    above: Longs,
    left: Rows,
    right: Rows,
    scores: Floats,
) -> None:
    """`above` holds the row before: each cell's best score, and its best that ends in a gap running down."""
    floor = 0 if local else _IMPOSSIBLE
    for pair in range(len(scores)):
        one = data[offsets[left[pair]] : offsets[left[pair] + 1]]
        other = data[offsets[right[pair]] : offsets[right[pair] + 1]]
        for column in range(len(other)):
            above[column, 0], above[column, 1] = max(-GAP_OPENING - column * GAP_EXTENSION, floor), _IMPOSSIBLE
        best = here = edge = 0
        for row in range(len(one)):
            diagonal, edge = edge, max(-GAP_OPENING - row * GAP_EXTENSION, floor)
            here, across = edge, _IMPOSSIBLE
            for column in range(len(other)):
                down = max(above[column, 0] - GAP_OPENING, above[column, 1] - GAP_EXTENSION)
                across = max(here - GAP_OPENING, across - GAP_EXTENSION)
                here = max(diagonal + gains[one[row], other[column]], floor, down, across)
                diagonal, above[column, 0], above[column, 1] = above[column, 0], here, down
                best = max(best, here)
        if local:
            scores[pair] = best / (MATCH * min(len(one), len(other)))
        else:
            scores[pair] = max(here, 0) / (MATCH * max(len(one), len(other)))
