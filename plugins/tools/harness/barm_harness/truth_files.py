"""The three kinds of truth file: every match, each record's cluster, or a sample of labelled pairs."""

from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csgraph

import barm_core as barm
from barm_core import BarmError, Rows

from .truth import Pairs, Truth


def read_truth(data: Any, job: barm.Job, seed: int) -> Truth:
    given = barm.Input.read(data, "the truth")
    given = barm.Input(given.name, given.frame.rename(lambda name: name.strip().lower()))
    headers = set(given.frame.columns)
    if {"left_id", "right_id"} <= headers:
        truth = _of_pairs(given, job, seed)
    elif {"id", "cluster"} <= headers:
        truth = _of_clusters(given, job, seed)
    else:
        raise BarmError(
            f"{given.name} has the columns {', '.join(given.frame.columns[:6])}; give it left_id and right_id "
            "(every match), those and label (a sample), or id and cluster"
        )
    if not (truth.entities >= 0).any() or not truth.matches.any():
        raise BarmError(f"{given.name} holds no match, so there is nothing to find; add some")
    return truth


def _of_pairs(given: barm.Input, job: barm.Job, seed: int) -> Truth:
    sample, size = "label" in given.frame.columns, job.table.members.height
    if not sample and (verdicts := [name for name in given.frame.columns if _holds_verdicts(given, name)]):
        raise BarmError(f"{given.name} seems to have labels in {verdicts[0]!r}; name that column `label`, or drop it")
    frame = given.frame if sample else given.frame.with_columns(label=1)
    labels = _decided(frame, given.name, job)
    one, other = (_members(job, labels[f"{name}_id"], side, given.name) for side, name in enumerate(["left", "right"]))
    labels = labels.with_columns(low=np.minimum(one, other), high=np.maximum(one, other))
    if len(torn := labels.filter(pl.col("verdict").n_unique().over("low", "high") > 1)):
        raise BarmError(f"{torn['left_id'][0]!r} and {torn['right_id'][0]!r} are labelled both ways; keep one label")
    labels = labels.filter(pl.col("low") < pl.col("high")).unique(["low", "high"]).sort("low", "high")
    matches = (labels["verdict"] == "match").to_numpy()
    listed = Pairs(labels["low"].to_numpy(), labels["high"].to_numpy(), matches, np.arange(len(labels), dtype=np.int32))
    if sample and matches.any() and matches.all():
        raise BarmError(f"{given.name} labels no pair 0; add non-matches, or drop `label` if it lists every match")
    graph = coo_array((matches[matches], (listed.left[matches], listed.right[matches])), shape=(size, size))
    entities = csgraph.connected_components(graph, directed=False)[1]
    kept = listed if sample or job.table.linking else None  # within one table, a match's match is a match
    return Truth(job.table, "sample" if sample else "matches", entities, kept, seed)


def _of_clusters(given: barm.Input, job: barm.Job, seed: int) -> Truth:
    named = pl.DataFrame([given.text("id"), given.text("cluster")]).drop_nulls().unique(maintain_order=True)
    if len(torn := named.filter(pl.col("id").is_duplicated())):
        raise BarmError(f"{given.name} puts {torn['id'][0]!r} in two clusters; keep one")
    entities = np.full(job.table.members.height, -1, np.int32)
    entities[_members(job, named["id"], None, given.name)] = named["cluster"].rank("dense").to_numpy() - 1
    return Truth(job.table, "clusters", entities, None, seed)


def _holds_verdicts(given: barm.Input, column: str) -> bool:
    values = set(given.text(column).drop_nulls().str.to_lowercase().unique()) - {"?"}
    return column not in ("left_id", "right_id") and values in ({"0", "1"}, {"false", "true"}, {"no", "yes"})


def _decided(frame: pl.DataFrame, name: str, job: barm.Job) -> pl.DataFrame:
    """The pairs labelled 1 or 0, without those of a discarded record."""
    linking = job.table.linking
    try:
        labels = barm.Labels.read(frame).followed(job.inputs, job.plan, linking)
    except BarmError as error:
        raise BarmError(str(error).replace("the labels", name)) from error
    left, right = ([id_ for side, id_ in labels.discarded if side == end or not linking] for end in (0, 1))
    kept = ~pl.col("left_id").is_in(left) & ~pl.col("right_id").is_in(right)
    return labels.pairs.filter(kept, pl.col("verdict") != "uncertain")


def _members(job: barm.Job, ids: pl.Series, side: int | None, where: str) -> Rows:
    """The input rows with these ids. Among several tables, `file:id` tells equal ids apart."""
    names = [given.name for given in job.inputs]
    known = job.table.members.with_row_index("member")
    if job.table.linking and side is not None:
        known, names = known.filter(source=side), names[side : side + 1]
    elif len(names) > 1:
        prefix = pl.col("source").replace_strict(dict(enumerate(names)))
        known = pl.concat([known, known.with_columns(id=prefix + ":" + pl.col("id"))])
    known = known.filter(pl.col("id").is_in(ids.implode()))
    if len(shared := known.filter(pl.col("id").is_duplicated())["id"]):
        raise BarmError(f"the id {shared[0]!r} is in more than one table; in {where}, write '{names[0]}:{shared[0]}'")
    found = ids.to_frame("id").join(known, on="id", how="left", maintain_order="left")
    if len(lost := found.filter(pl.col("member").is_null())["id"]):
        raise BarmError(
            f"{where} names the id {lost[0]!r}, which is not in {' or '.join(names)}; "
            "check it, or name the id column with --id"
        )
    return found["member"].to_numpy().astype(np.int32)
