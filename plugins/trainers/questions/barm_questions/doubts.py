"""Where an answer is likely to move the most pairs."""

import numpy as np
import polars as pl

import barm_core as barm


def doubts(resolution: barm.ResolutionMatrix) -> pl.DataFrame:
    """The rows `low` and `high` of one pair for each entity, and for each two neighbouring ones, best first."""
    pairs, entities = resolution.compared, resolution.entities
    sizes = np.bincount(entities, pairs.table.counts)
    one, other = entities[pairs.left], entities[pairs.right]
    moved = np.where(one == other, sizes[one] - 1, sizes[one] * sizes[other])
    worth = np.minimum(resolution.scores, 1 - resolution.scores) * moved
    frame = pl.DataFrame({"low": pairs.left, "high": pairs.right, "one": np.minimum(one, other)})
    frame = frame.with_columns(other=np.maximum(one, other), worth=worth)
    frame = frame.sort("worth", descending=True, maintain_order=True)
    return frame.unique(["one", "other"], keep="first", maintain_order=True).select("low", "high")
