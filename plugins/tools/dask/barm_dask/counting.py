"""`Statistics` over all rows, by map-reduce: each key's count is summed in one partition, then joined back."""

from collections.abc import Callable

import numpy as np
import polars as pl

from barm_core import Statistics

from .executor import Executor, Parts
from .partitioned_frame import PartitionedFrame

# A count's total, and a range, have no key.
_COLUMNS = pl.Schema({"name": pl.String, "key": pl.UInt64, "count": pl.Int64, "low": pl.Float64, "high": pl.Float64})


def as_frame(statistics: Statistics) -> pl.DataFrame:
    state, frames = statistics.dump(fewest=1), [_COLUMNS.to_frame()]
    for name, (keys, counts, total) in state["counts"].items():
        frames.append(pl.DataFrame({"key": keys, "count": counts}).with_columns(name=pl.lit(name)))
        frames.append(pl.DataFrame({"name": name, "count": total}))
    frames += [pl.DataFrame({"name": name, "low": low, "high": high}) for name, (low, high) in state["ranges"].items()]
    return pl.concat(frames, how="diagonal_relaxed").cast(_COLUMNS).fill_nan(None)


def from_frame(frame: pl.DataFrame) -> Statistics:
    counts, ranges = {}, {}
    for (name,), rows in frame.partition_by("name", as_dict=True).items():
        keyed, whole = rows.drop_nulls("key"), rows.filter(pl.col("key").is_null())
        if whole["count"][0] is not None:
            counts[name] = keyed["key"].to_numpy(), keyed["count"].to_numpy(), whole["count"][0]
        if whole["low"][0] is not None:
            ranges[name] = whole["low"][0], whole["high"][0]
    return Statistics.restore({"counts": counts, "ranges": ranges})


def offer(executor: Executor, seen: Parts) -> PartitionedFrame:
    """What each part has `seen`, sent to where it is summed."""
    return executor.group(lambda part: seen(part).with_columns(requester=part), "key")


def summed(offers: pl.DataFrame) -> pl.DataFrame:
    count = pl.when(pl.col("count").count() > 0).then(pl.col("count").sum())
    return offers.group_by("name", "key").agg(count, pl.col("low").min(), pl.col("high").max())


def tell(executor: Executor, offers: PartitionedFrame, sums: Callable[[int], pl.DataFrame]) -> PartitionedFrame:
    """For each part, the sums of what it offered, wherever they are more than it saw itself."""

    def answer(part: int) -> tuple[pl.DataFrame, np.ndarray]:
        asked = offers.read(part).select("name", "key", "requester", seen="count")
        known = asked.join(sums(part), on=["name", "key"], nulls_equal=True)
        news = known.filter(pl.col("key").is_null() | (pl.col("count") > pl.col("seen")))
        return news.select(_COLUMNS.names()), news["requester"].to_numpy()

    return executor.shuffle(answer)
