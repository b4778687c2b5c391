"""Every measure of the catalogue scores pairs of distinct values. This turns that into a score for pairs of rows."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from barm_core import Compare, Rows, Scores

Bytes = NDArray[np.uint8]
Longs = NDArray[np.int64]
ValueScore = Callable[[Rows, Rows], NDArray[np.floating]]


def on_rows(codes: Rows, score: ValueScore) -> Compare:
    """`codes` gives each row's value, or -1. `score` is never asked about a missing one."""

    def compare(left: Rows, right: Rows) -> Scores:
        one, other = codes.take(left), codes.take(right)
        present = (one | other) >= 0
        if len(present) and present.all():
            return score(one, other).astype(np.float32, copy=False)
        scores = np.full(len(left), np.nan, np.float32)
        if present.any():
            scores[present] = score(one[present], other[present])
        return scores

    return compare
