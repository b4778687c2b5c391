"""Which entity keeps which id, and the list of what changed."""

from typing import Self

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import BarmError

from .following import Trail
from .previous import Ids

_CHANGES = "new", "merged", "split", "retired"


@frozen(eq=False)
class Numbering:
    """`ids[n]` is the id of the run's cluster `n`. `changes` has `change`, `old_cluster`, `new_cluster` and `rows`."""

    ids: Ids
    highest: int
    changes: pl.DataFrame
    summary: str

    @classmethod
    def of(cls, clusters: Ids, trail: Trail) -> Self:
        """An id goes with most of its rows. Where several meet, the one that brings most rows stays, or the lowest."""
        previous = trail.previous
        if previous.highest and not len(clusters):
            raise BarmError("there are no rows, so every id would be retired and forgotten; check the input")
        shares = (
            pl.DataFrame({"old": trail.clusters, "now": clusters, "unchanged": trail.unchanged, "key": trail.keys})
            .filter(pl.col("old") > 0)
            .group_by("old", "now")
            .agg(pl.len().cast(pl.Int64).alias("rows"), pl.col("unchanged").sum(), pl.col("key").min())
            .sort(-pl.col("rows"), "old", -pl.col("unchanged").cast(pl.Int64), "key", "now")
            .with_columns(main=pl.col("old").is_first_distinct())
        )
        heirs, sizes = (
            shares.filter("main").filter(pl.col("now").is_first_distinct()),
            np.bincount(clusters, minlength=1),
        )
        ids = np.zeros(len(sizes), np.int64)
        ids[heirs["now"].to_numpy()] = heirs["old"].to_numpy()
        unnamed = np.flatnonzero((ids == 0) & (sizes > 0))
        ids[unnamed] = previous.highest + 1 + np.arange(len(unnamed))

        moved = shares.with_columns(new=ids[shares["now"].to_numpy()]).filter(pl.col("old") != pl.col("new"))
        moved = moved.with_columns(change=pl.when("main").then(pl.lit("merged")).otherwise(pl.lit("split")))
        new = unnamed[~np.isin(unnamed, shares["now"].to_numpy())]
        gone = previous.clusters[~np.isin(previous.clusters, shares["old"].to_numpy())]
        retired, lost = np.unique(gone, return_counts=True)
        listed = [
            pl.DataFrame({"new": ids[new], "rows": sizes[new]}).with_columns(change=pl.lit("new")),
            moved.sort("change", "old", "new"),
            pl.DataFrame({"old": retired, "rows": lost}).with_columns(change=pl.lit("retired")),
        ]
        changes = pl.concat(listed, how="diagonal").select("change", old_cluster="old", new_cluster="new", rows="rows")
        return cls(ids, previous.highest + len(unnamed), changes, _summary(trail, heirs.height, changes))


def _summary(trail: Trail, kept: int, changes: pl.DataFrame) -> str:
    followed, before = int(np.sum(trail.earlier >= 0)), len(trail.previous.clusters)
    entities = changes.select("change", entity=pl.coalesce("old_cluster", "new_cluster")).unique()
    counts = ", ".join(f"{entities.filter(change=change).height:,} {change}" for change in _CHANGES)
    return (
        f"Since {trail.previous.rows.name}: {followed:,} of its {before:,} rows are still here, followed by "
        f"{'id' if trail.by_id else 'content'}. Entities: {kept:,} kept their id, {counts}."
    )
