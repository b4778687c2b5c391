"""Which of many pairs a trainer learns from."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .arrays import Mask, Rows

MOST_TRAINING_PAIRS = 300_000

Test = Callable[[Rows, Rows], Mask]


def training_pairs(
    rows: int, pairs: int, passing: Callable[[Test], tuple[Rows, Rows]], asked: Rows
) -> tuple[Rows, Rows]:
    """Whole neighbourhoods of evenly spread rows: a trainer needs a record's rivals and a cluster's pairs.

    Those of the `asked` rows are added, since an answer can only be read beside them.
    The pairs may lie on other machines, so they are only seen through `passing`, which lists those that pass a test.
    """
    stride = 1 if pairs <= MOST_TRAINING_PAIRS else -(-pairs * 8 // MOST_TRAINING_PAIRS)
    while True:
        chosen = np.sort(np.concatenate([*passing(partial(_touch, stride)), [rows]]))  # the last is above every row
        inside = passing(partial(_lie_within, chosen))
        if len(inside[0]) <= MOST_TRAINING_PAIRS or stride >= rows:
            break
        stride += stride // 3 + 1
    if stride == 1 or not len(asked):
        return inside
    near = passing(lambda left, right: np.isin(left, asked) | np.isin(right, asked))
    return passing(partial(_lie_within, np.sort(np.concatenate([chosen, *near]))))


def _touch(stride: int, left: Rows, right: Rows) -> Mask:
    return np.equal(left // stride * stride, left) | np.equal(right // stride * stride, right)  # % is far slower


def _lie_within(chosen: Rows, left: Rows, right: Rows) -> Mask:
    inside: Mask = chosen[np.searchsorted(chosen, left)] == left
    inside[inside] = chosen[np.searchsorted(chosen, right[inside])] == right[inside]
    return inside
