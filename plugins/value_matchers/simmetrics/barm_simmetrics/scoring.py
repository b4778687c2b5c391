"""Every measure of the catalogue scores pairs of distinct values. This turns that into a score for pairs of rows."""

import threading
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from barm_core import Compare, Rows, Scores

Bytes = NDArray[np.uint8]
Longs = NDArray[np.int64]
ValueScore = Callable[[Rows, Rows], NDArray[np.floating]]
Outcome = TypeVar("Outcome")


def remembering(work: Callable[[Rows, Rows], Outcome]) -> Callable[[Rows, Rows], Outcome]:
    """Lets measures share their dear part: a thread that asks about the same pairs again gets its last outcome."""
    last = threading.local()

    def remembered(one: Rows, other: Rows) -> Outcome:
        if not (vars(last) and np.array_equal(last.one, one) and np.array_equal(last.other, other)):
            last.outcome, last.one, last.other = work(one, other), one.copy(), other.copy()
        outcome: Outcome = last.outcome
        return outcome

    return remembered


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


def on_all_pairs(codes: Rows, score: ValueScore) -> Compare:
    """The same for each left row against each right row, from a `score` that is `broadcasting`."""

    def compare(left: Rows, right: Rows) -> Scores:
        one, other = codes.take(left), codes.take(right)
        scores = np.full((len(left), len(right)), np.nan, np.float32)
        if (present := np.outer(one >= 0, other >= 0)).any():
            scores[present] = score(one[one >= 0, None], other[None, other >= 0]).ravel()
        return scores

    return compare


def broadcasting(pairwise: ValueScore, all_pairs: ValueScore | None = None) -> ValueScore:
    """A score that also takes a column of values against a row of them, through `all_pairs` where there is one."""

    def score(one: Rows, other: Rows) -> NDArray[np.floating]:
        if one.ndim == 1:
            return pairwise(one, other)
        if all_pairs:
            return all_pairs(one.ravel(), other.ravel())
        one, other = np.broadcast_arrays(one, other)
        return pairwise(one.flatten(), other.flatten()).reshape(one.shape)

    return score
