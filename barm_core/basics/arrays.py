"""Names for the arrays that stages hand to one another, and the two scales that a score has."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int32]
Scores = NDArray[np.float32]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_SUREST = 36.0  # log odds beyond which a float64 probability rounds to 1


def probability(odds: Floats) -> Floats:
    """The probability that these log odds stand for."""
    against: Floats = np.exp(-np.clip(odds, -_SUREST, _SUREST))
    return 1 / (1 + against)


def log_odds(chance: Floats) -> Floats:
    """The log odds of a probability, finite even at 0 and 1."""
    with np.errstate(divide="ignore"):
        odds: Floats = np.log(chance) - np.log1p(-chance)
    return odds.clip(-_SUREST, _SUREST)


def by_group(groups: Rows) -> NDArray[np.int64]:
    """The stable `argsort` of numbers that are not negative, several times as fast."""
    return np.sort(groups.astype(np.int64) << 32 | np.arange(len(groups))) & 0xFFFFFFFF


def components(rows: int, left: Rows, right: Rows) -> Rows:
    """For each row, the first row that a chain of these pairs connects it to.

    Importing SciPy's `connected_components` alone takes a quarter of a small run.
    """
    first = np.arange(rows, dtype=np.int32)
    while len(left):
        np.minimum.at(first, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(further := first.take(first), first):
            first = further
        left, right = first.take(left), first.take(right)
        apart = np.flatnonzero(left != right)
        left, right = left.take(apart), right.take(apart)
    return first
