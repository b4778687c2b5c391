"""What a report's two charts show. They hold only numbers, and none of the user's text."""

from typing import NamedTuple

import numpy as np

from barm_core import ResolutionMatrix

_BINS = 20
_FOOT = 0.6  # where the logarithmic scale starts, so that one pair has a bar
_SIZES = np.array([1, 2, 3, 4, 5, 6, 11, 21, 101, 1001])  # where each bar starts


class Histogram(NamedTuple):
    """Heights run from 0 to 1. Each of the `bins` has that of the pairs that ended apart, then of those joined."""

    bins: list[list[float]]
    ticks: dict[str, float]


def scores(resolution: ResolutionMatrix) -> Histogram:
    bins = np.minimum((resolution.scores * _BINS).astype(np.int64), _BINS - 1)
    counts = np.bincount(2 * bins + resolution.matched, minlength=2 * _BINS).reshape(-1, 2)
    top = 2 * max(counts.max(), 5)

    def height(count: np.ndarray) -> np.ndarray:
        return np.asarray(np.log(np.maximum(count / _FOOT, 1)) / np.log(top / _FOOT))

    powers = np.arange(int(np.log10(top)) + 1)
    labels = [f"{10 ** (power % 3)}{' kMG'[power // 3]}".strip() for power in powers]
    return Histogram(height(counts).tolist(), dict(zip(labels, height(10**powers).tolist(), strict=True)))


def sizes(of_entities: np.ndarray) -> dict[str, int]:
    """How many entities there are in each range of sizes, up to the largest."""
    counts = np.bincount(np.searchsorted(_SIZES, of_entities, side="right") - 1, minlength=4)
    lasts = (_SIZES[1:] - 1).tolist()
    labels = [f"{a}–{b}" if a < b else str(a) for a, b in zip(_SIZES, lasts, strict=False)] + [f">{lasts[-1]}"]
    return dict(zip(labels, counts.tolist(), strict=False))
