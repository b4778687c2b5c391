"""Entities in partitions. Low-scoring pairs cannot affect them, so each connected component is resolved alone."""

from collections.abc import Callable

import numpy as np
import polars as pl
from attrs import evolve
from numpy.typing import NDArray

from barm_core import BarmError, Constraints, Local, Model, Plan, Result, WeighingClusterer, load, tally_matches

from .components import bounded_components, component_of
from .executor import Executor, Parts, by_hash
from .partition import PartitionedJob, ends
from .partitioned_frame import PartitionedFrame
from .writing import placed

Revise = Callable[[Result], Result]  # the last word on a partition's entities


def lowest_that_counts(plan: Plan) -> float:
    """The score below which nothing looks across a pair: not the review column, the clusterer or the feedback."""
    steps = [("blocker", plan.feedback)] if plan.feedback else []
    if isinstance(load("clusterer", plan.clusterer.plugin, **plan.clusterer.options), WeighingClusterer):
        steps.insert(0, ("clusterer", plan.clusterer))
    floor = Constraints(plan.threshold).near_miss
    for kind, step in steps:
        if not isinstance(plugin := load(kind, step.plugin, **step.options), Local):
            raise BarmError(
                f"the {kind} {step.name!r} needs all the pairs at once, so it cannot be partitioned; "
                "choose another, or run it on one machine"
            )
        floor = min(floor, plugin.promising)
    return floor


def settle(
    executor: Executor, whole: PartitionedJob, scored: PartitionedFrame, model: Model, revise: Revise
) -> PartitionedFrame:
    """Cluster, feed back and answer. The answers go to the pieces that their records came from."""
    plan = whole.stacked.plan
    rows, records, pairs = _by_component(executor, whole, scored)
    partitions = whole.of_rows(executor, rows, records)

    def result(part: int, plan: Plan, tally: NDArray[np.int64] | None = None) -> Result:
        partition, own = partitions(part), pairs.read(part).sort("left", "right")
        job = evolve(partition.job, plan=plan)
        return job.settle(partition.comparer, model, partition.blocking(own), own["score"].to_numpy(), tally)

    def before_the_cut(part: int) -> NDArray[np.int64]:
        return tally_matches(result(part, evolve(plan, min_precision=None)).resolution, plan.threshold)

    tally = np.sum(executor.gather(before_the_cut), axis=0) if plan.min_precision else None
    return executor.shuffle(lambda part: placed(revise(result(part, plan, tally)), whole.stacked.pieces))


def _by_component(
    executor: Executor, whole: PartitionedJob, scored: PartitionedFrame
) -> tuple[PartitionedFrame, PartitionedFrame, PartitionedFrame]:
    """Each component's rows, their records, and all the pairs within it, brought to one part."""
    stacked, home, floor = whole.stacked, by_hash(executor.parts), lowest_that_counts(whole.stacked.plan)
    matches = whole.labelled.filter(whole.constraints.labels == 1).with_columns(score=1.0)

    def close(part: int) -> pl.DataFrame:
        pairs = scored.read(part).filter(pl.col("score") >= floor)
        return pairs.vstack(matches) if part == 0 else pairs

    def move_pairs(part: int) -> tuple[pl.DataFrame, np.ndarray]:
        pairs, known = scored.read(part), of_pairs.read(part)
        left, right = (component_of(pairs[end], known) for end in ("left", "right"))
        return pairs.filter(left == right), home(left.filter(left == right))

    def moved(rows: Parts) -> PartitionedFrame:
        return executor.shuffle(lambda part: (own := rows(part), home(component_of(own["row"], joined.read(part)))))

    joined = bounded_components(executor, executor.persist(close), stacked.home, int(stacked.rows.sizes.max()))
    of_pairs = executor.look_up(lambda part: ends(scored.read(part)), joined.read, "row", stacked.home)
    return moved(stacked.rows.read), moved(stacked.records), executor.shuffle(move_pairs)
