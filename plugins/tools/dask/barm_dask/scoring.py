"""Comparing and scoring in partitions: margins over rivals, a model from a sample, and each pair's score."""

from collections.abc import Callable

import numpy as np
import polars as pl
from attrs import evolve

from barm_core import Mask, Model, Rows, Statistics, training_pairs

from .blocking import distinct
from .executor import Executor
from .partition import PartitionedJob, ends
from .partitioned_frame import PartitionedFrame


def with_rivals(executor: Executor, whole: PartitionedJob, pairs: PartitionedFrame) -> PartitionedJob:
    """A row's rivals are found where it lives, from all its pairs, and from then on travel with its values."""
    stacked = whole.stacked
    if not any(step.margin for step in stacked.plan.comparisons):
        return whole

    def to_both_ends(part: int) -> tuple[pl.DataFrame, np.ndarray]:
        own = pairs.read(part)
        return pl.concat([own, own]), stacked.home(ends(own))

    def add_rivals(part: int) -> pl.DataFrame:
        partition = partitions(part)
        among = partition.comparer.among(partition.blocking(distinct(touching.read(part))))
        found = {
            f"rivals {place}": np.column_stack([rivals.ranked, rivals.next_down])
            for place, rivals in among.rivals.items()
        }
        return stacked.rows.read(part).join(
            pl.DataFrame({"row": partition.rows, **found}), on="row", maintain_order="left"
        )

    touching = executor.shuffle(to_both_ends)
    # A row without a pair is also given its lack of rivals.
    partitions = whole.around(
        executor,
        lambda part: touching.read(part).vstack(stacked.rows.read(part).select(left="row", right="row")),
    )
    return evolve(whole, stacked=evolve(stacked, rows=executor.persist(add_rivals)))


def learn(executor: Executor, whole: PartitionedJob, pairs: PartitionedFrame) -> Model:
    """One worker trains, on the sample that one machine would take. The model comes back without its statistics."""

    def passing(test: Callable[[Rows, Rows], Mask]) -> tuple[Rows, Rows]:
        def passed(part: int) -> np.ndarray:
            own = pairs.read(part).to_numpy()
            chosen: np.ndarray = own[test(*own.T)]
            return chosen

        left, right = np.concatenate(executor.gather(passed)).T
        return left, right

    def train(part: int) -> Model:
        partition = partitions(part)
        return partition.job.learn(partition.comparer.matching(partition.blocking(sample)), Statistics())

    asked = whole.labelled.to_numpy()[whole.constraints.asked].ravel()
    sizes = np.bincount(whole.stacked.pieces.sources, whole.stacked.rows.sizes)
    left, right = training_pairs(sizes, len(pairs), passing, asked)
    sample = distinct(pl.DataFrame({"left": left, "right": right}).vstack(whole.labelled))
    partitions = whole.around(executor, lambda part: sample if part == 0 else sample.clear())
    return executor.map(train, [0])[0]


def score(executor: Executor, whole: PartitionedJob, pairs: PartitionedFrame, model: Model) -> PartitionedFrame:
    """The pairs, each with its `score`."""

    def scored(part: int) -> pl.DataFrame:
        partition, own = partitions(part), pairs.read(part)
        return own.with_columns(score=partition.comparer.score(partition.blocking(own), model))

    partitions = whole.around(executor, pairs.read)
    return executor.persist(scored)
