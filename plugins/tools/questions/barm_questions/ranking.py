"""A measure's best pairs, and each row's nearest, kept while its scores stream past."""

from typing import Any, Self

import numpy as np
from attrs import define, field, frozen
from numpy.typing import NDArray

from barm_core import Mask, Rows, Scores

Keys = NDArray[np.int64]


def pair_keys(one: NDArray[np.integer], other: NDArray[np.integer]) -> Keys:
    """One number per pair, whichever row comes first."""
    keys: Keys = np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)
    return keys


@frozen(eq=False)
class Ranking:
    """Pairs of rows with their scores."""

    left: Rows = field(factory=lambda: np.empty(0, np.int32))
    right: Rows = field(factory=lambda: np.empty(0, np.int32))
    scores: Scores = field(factory=lambda: np.empty(0, np.float32))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(self.left[chosen], self.right[chosen], self.scores[chosen])

    @property
    def keys(self) -> Keys:
        return pair_keys(self.left, self.right)

    def joined(self, left: Rows, right: Rows, scores: Scores, wanted: Mask) -> Self:
        """With the wanted cells of a batch, whose rows may be a column against a row."""
        old, new = (self.left, self.right, self.scores), np.broadcast_arrays(left, right, scores)
        cells = np.unravel_index(np.flatnonzero(wanted), wanted.shape)
        return type(self)(*(np.concatenate([kept, more[cells]]) for kept, more in zip(old, new, strict=True)))

    def best_first(self) -> Self:
        """Ties go by a fixed scramble of the rows: row order would fill a tie with the pairs of the first few."""
        mixed = self.keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        scrambled = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        return self[np.lexsort([scrambled, -self.scores])]


@define
class Best:
    """The `count` best pairs so far. No score under `floor` can be among them."""

    count: int
    floor: float
    kept: Ranking = field(factory=Ranking)

    def add(self, left: Rows, right: Rows, scores: Scores) -> None:
        pairs = self.kept.joined(left, right, scores, scores >= self.floor)
        if len(pairs) > self.count:
            self.floor = np.partition(pairs.scores, -self.count)[-self.count]
        self.kept = pairs[pairs.scores >= self.floor].best_first()[: self.count]


@define
class Nearest:
    """Each row's `count` best partners so far, with the row on the left. `floors` has a floor per row."""

    count: int
    floors: Scores
    kept: Ranking = field(factory=Ranking)

    def add(self, left: Rows, right: Rows, scores: Scores) -> None:
        pairs = self.kept
        for row, partner in (left, right), (right, left):
            pairs = pairs.joined(row, partner, scores, scores >= self._floors_for(row, scores))
        pairs = pairs.best_first()
        by_row = np.argsort(pairs.left, kind="stable")
        rank = np.empty(len(pairs), np.intp)
        rank[by_row] = np.arange(len(pairs)) - np.searchsorted(pairs.left[by_row], pairs.left[by_row])
        last = pairs[rank == self.count - 1]
        self.floors[last.left] = last.scores
        self.kept = pairs[rank < self.count]

    def _floors_for(self, rows: Rows, scores: Scores) -> Scores:
        """In a grid, a row's own cells raise its floor, which spares sorting nearly all of them."""
        axis = int(rows.shape[-1] == 1)
        if scores.ndim == 1 or rows.shape[axis] > 1 or scores.shape[axis] < self.count:
            return self.floors[rows]
        reached = -np.partition(-scores, self.count - 1, axis).take([self.count - 1], axis)  # NaN sorts last
        floors: Scores = np.fmax(self.floors[rows], reached)
        return floors
