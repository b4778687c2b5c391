"""`Statistics` over all rows, by map-reduce: each key's count is summed in one partition, then joined back."""

import hashlib
import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Self

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

from barm_core import Counts, Floats, Statistics

from .executor import Executor, Parts
from .partitioned_frame import PartitionedFrame

Keys = NDArray[np.uint64]

_COLUMNS = pl.Schema({"key": pl.UInt64, "count": pl.Int64, "has_zeros": pl.Boolean})
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@frozen(eq=False)
class Offered:
    """What all parts counted. Each key's `counts` lie together, and the `outline` has the totals and the ranges."""

    counts: PartitionedFrame
    outline: Statistics

    @classmethod
    def of(cls, executor: Executor, seen: Callable[[int], Statistics]) -> Self:
        parts = executor.parts
        return cls.adding(*executor.shuffle_noting(lambda part: offer(seen(part), part, parts)))

    @classmethod
    def adding(cls, counts: PartitionedFrame, outlines: Iterable[Statistics]) -> Self:
        return cls(counts, reduce(operator.add, outlines))

    def summed(self, part: int) -> pl.DataFrame:
        """In order. A count of 1 is left out, unless a part can ask about a key without having counted it."""
        sums = self.counts.read(part).group_by("key").agg(pl.col("count").sum(), pl.col("has_zeros").any())
        return sums.filter(pl.col("count") + pl.col("has_zeros") > 1).select("key", "count").sort("key")

    def answered(self, executor: Executor, sums: Parts) -> PartitionedFrame:
        """For each part, in order, the sums of what it offered, wherever they are more than it saw itself."""

        def answer(part: int) -> tuple[pl.DataFrame, pl.Series]:
            asked = self.counts.read(part).select("key", "requester", seen="count")
            news = asked.join(sums(part), on="key").filter(pl.col("count") > pl.col("seen")).sort("key")
            return news.select("key", "count"), news["requester"]

        return executor.shuffle(answer)


def offer(seen: Statistics, part: int, parts: int) -> tuple[pl.DataFrame, Keys, Statistics]:
    """One part's counts, the part that sums each, and the outline. Parts sum ascending ranges of keys."""
    frames = [
        pl.DataFrame({"key": _named(name, keys), "count": counts}).with_columns(has_zeros=not counts.all())
        for name, (keys, counts, _) in seen.dump(fewest=0)["counts"].items()
    ]
    frame = pl.concat([_COLUMNS.to_frame(), *(frame.cast(_COLUMNS) for frame in frames)], rechunk=True)
    homes = (frame["key"].to_numpy() >> 32) * parts >> 32
    return frame.with_columns(requester=part), homes, Statistics.restore(seen.dump(fewest=2**62))


@frozen(kw_only=True)
class Summed(Statistics):
    """Tells a partition's plugins what holds over all rows. `sums` gives the frame that has a name's counts."""

    outline: Statistics
    sums: Callable[[str], pl.DataFrame]

    def counts(self, name: str, seen: Counts) -> Counts:
        known = _look_up(self.sums(name), _named(name, seen.keys))
        return self.outline.counts(name, Counts(seen.keys, np.maximum(known, seen.counts), seen.total))

    def range(self, name: str, seen: Floats) -> tuple[float, float]:
        return self.outline.range(name, seen)


def _named(name: str, keys: Keys) -> Keys:
    """Keys that are evenly spread, and differ from those of any other name."""
    return (keys ^ np.uint64(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]))) * _MIXER


def _look_up(sums: pl.DataFrame, keys: Keys) -> NDArray[np.int64]:
    """0 for a key that is not there."""
    counts = np.zeros(len(keys), np.int64)
    if sums.height:
        order = np.argsort((keys >> 48).astype(np.uint16), kind="stable")  # a search is far faster in rough order
        known, wanted = sums["key"].to_numpy(), keys.take(order)
        places = known.searchsorted(wanted)
        counts[order] = sums["count"].to_numpy().take(places, mode="clip") * (known.take(places, mode="clip") == wanted)
    return counts
