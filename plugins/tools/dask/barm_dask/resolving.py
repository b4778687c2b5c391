"""R in parts. No later stage looks across a pair that scores low, so each group of the others is settled in one part."""

import numpy as np
import polars as pl

from barm_core import Model, Plan, load

from .cluster import Cluster, scattered
from .connecting import connect
from .partition import Whole, ends
from .spread import Spread
from .writing import placed


def settle(cluster: Cluster, whole: Whole, scored: Spread, model: Model) -> Spread:
    """Cluster, feed back and answer. The answers go to the pieces that their records came from."""
    stacked, home, floor = whole.stacked, scattered(cluster.parts), _floor(whole.stacked.plan)
    labelled = pl.DataFrame(whole.labelled, ["left", "right"], orient="col")

    def close(part: int) -> pl.DataFrame:
        pairs = scored.read(part)
        close = pairs.filter(pl.col("score") >= floor).drop("score")
        return close.vstack(labelled.filter(whole.constraints.labels == 1)) if part == 0 else close

    def groups(part: int) -> pl.DataFrame:
        return links.read(part).unique().select(row="right", group="left")

    def pairs_by_group(part: int) -> tuple[pl.DataFrame, np.ndarray]:
        pairs, known = scored.read(part), of_pairs.read(part)
        left, right = (_group_of(pairs[end], known) for end in ("left", "right"))
        return pairs.filter(left == right), home(left.filter(left == right))

    def rows_by_group(part: int) -> tuple[pl.DataFrame, np.ndarray]:
        rows = stacked.with_records(part)
        return rows, home(_group_of(rows["row"], of_rows.read(part)))

    def answer(part: int) -> tuple[pl.DataFrame, np.ndarray]:
        partition, own = partitions(part), pairs.read(part).sort("left", "right")
        result = partition.job.settle(partition.comparer, model, partition.blocking(own), own["score"].to_numpy())
        return placed(result, stacked.pieces)

    links = connect(cluster, close)
    of_pairs = cluster.look_up(lambda part: ends(scored.read(part)), groups, "row", home)
    of_rows = cluster.group(groups, "row", stacked.home)
    pairs = cluster.shuffle(pairs_by_group)
    partitions = whole.of_rows(cluster, cluster.shuffle(rows_by_group))
    return cluster.shuffle(answer)


def _floor(plan: Plan) -> float:
    """The lowest score that counts: for a row's review, or for feedback."""
    feedback = plan.feedback and load("blocker", plan.feedback.plugin, **plan.feedback.options)
    return min(plan.threshold / 2, feedback.promising if feedback else 1.0)


def _group_of(rows: pl.Series, known: pl.DataFrame) -> pl.Series:
    """A group is named by its lowest row, which has no entry."""
    known = known.unique()
    return rows.replace(known["row"], known["group"])
