"""What plugins count over all rows. It merges across partitions and is saved with the model."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from ..basics.arrays import Floats


@frozen(eq=False, slots=False)
class Counts:
    """In how many of `total` rows each thing occurs. Things are known by distinct, stable 64-bit keys."""

    keys: NDArray[np.uint64]
    counts: NDArray[np.int64]
    total: int

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        return np.argsort(self.keys)

    def of(self, keys: NDArray[np.uint64]) -> NDArray[np.int64]:
        """The count of each key, 0 for one never seen."""
        if not len(self.keys):
            return np.zeros(len(keys), np.int64)
        places = self._order[np.searchsorted(self.keys[self._order], keys).clip(max=len(self.keys) - 1)]
        return np.where(self.keys[places] == keys, self.counts[places], 0)

    def combine(self, other: Self, how: np.ufunc) -> Self:
        keys = np.union1d(self.keys, other.keys)
        return type(self)(keys, how(self.of(keys), other.of(keys)), int(how(self.total, other.total)))


@frozen
class Statistics:
    """A plugin offers what it sees in its table, under a name of its own, and is told what holds over all rows."""

    _counts: dict[str, Counts] = field(factory=dict)
    _ranges: dict[str, tuple[float, float]] = field(factory=dict)

    def counts(self, name: str, seen: Counts) -> Counts:
        """The counts of `seen.keys` over all partitions, or in a model's data where they were higher there."""
        known = self._counts.setdefault(name, seen)
        if known is seen:
            return seen
        return Counts(seen.keys, np.maximum(known.of(seen.keys), seen.counts), max(known.total, seen.total))

    def range(self, name: str, seen: Floats) -> tuple[float, float]:
        """The lowest and highest value over all partitions, or the model's. Both are NaN if there is none."""
        extremes = float(np.fmin.reduce(seen, initial=np.nan)), float(np.fmax.reduce(seen, initial=np.nan))
        return self._ranges.setdefault(name, extremes)

    def __add__(self, other: Self) -> Self:
        """The statistics of two partitions together."""
        ranges = self._ranges | other._ranges
        for name in self._ranges.keys() & other._ranges.keys():
            (low, high), (other_low, other_high) = self._ranges[name], other._ranges[name]
            ranges[name] = float(np.fmin(low, other_low)), float(np.fmax(high, other_high))
        return type(self)(self._combined(other, np.add), ranges)

    def guided_by(self, model: Self) -> Self:
        """These statistics, with a model's ranges and with no count below the model's."""
        return type(self)(self._combined(model, np.maximum), self._ranges | model._ranges)

    def _combined(self, other: Self, how: np.ufunc) -> dict[str, Counts]:
        shared = self._counts.keys() & other._counts.keys()
        return (
            self._counts
            | other._counts
            | {name: self._counts[name].combine(other._counts[name], how) for name in shared}
        )

    def dump(self, fewest: int = 2) -> dict[str, Any]:
        """By default things seen once are left out: wherever they are looked up, they have been seen once again."""
        counts = {
            name: [known.keys[known.counts >= fewest], known.counts[known.counts >= fewest], known.total]
            for name, known in sorted(self._counts.items())
        }
        return {"counts": counts, "ranges": dict(sorted(self._ranges.items()))}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        counts = {name: Counts(*parts) for name, parts in state["counts"].items()}
        return cls(counts, {name: (low, high) for name, (low, high) in state["ranges"].items()})
