"""A `Job` on some of the rows, so that the core's own stages can run on them."""

from collections.abc import Callable
from typing import Self

import numpy as np
import polars as pl
from attrs import evolve, frozen

from barm_core import (
    BlockingMatrix,
    Comparer,
    Constraints,
    Job,
    Labels,
    Options,
    PositioningMatrix,
    Rivals,
    Rows,
    Statistics,
    Table,
)

from . import counting
from .executor import Executor, Parts
from .partitioned_frame import PartitionedFrame
from .reading import MEMBER
from .stacking import Stacked


@frozen(eq=False)
class Partition:
    """Row `n` of the job's table is row `rows[n]` of the whole. Their order is the same, so ties fall the same way."""

    rows: Rows
    job: Job
    comparer: Comparer

    def blocking(self, pairs: pl.DataFrame) -> BlockingMatrix:
        """Pairs of the whole table, which must be in order, as pairs of this one."""
        return BlockingMatrix(self.job.table, *(np.searchsorted(self.rows, pairs[end]) for end in ("left", "right")))


@frozen(eq=False)
class PartitionedJob:
    """What every partition is cut from. `labelled` has the pairs that go with the labels of `constraints`."""

    stacked: Stacked
    options: Options
    constraints: Constraints
    labelled: pl.DataFrame
    sums: PartitionedFrame

    @classmethod
    def of(cls, executor: Executor, stacked: Stacked, options: Options, labels: Labels) -> Self:
        offers = counting.offer(executor, lambda part: _seen(stacked, stacked.rows.read(part)))
        sums = executor.persist(lambda part: counting.summed(offers.read(part)))
        return cls(stacked, options, *_constraints(executor, stacked, labels), sums)

    def around(self, executor: Executor, pairs: Parts) -> Callable[[int], Partition]:
        """For each part, a partition of the rows that its pairs name."""
        rows = executor.look_up(lambda part: ends(pairs(part)), self.stacked.rows.read, "row", self.stacked.home)
        return self.of_rows(executor, rows)

    def of_rows(self, executor: Executor, rows: PartitionedFrame) -> Callable[[int], Partition]:
        """For each part, a partition of its rows, with the statistics that its value matchers will ask for."""
        offers = counting.offer(executor, lambda part: _seen(self.stacked, rows.read(part)))
        told = counting.tell(executor, offers, self.sums.read)
        return lambda part: self._partition(rows.read(part), counting.from_frame(told.read(part)))

    def _partition(self, rows: pl.DataFrame, statistics: Statistics) -> Partition:
        plan, model, numbers = self.stacked.plan, self.options.model, rows["row"].to_numpy()
        inputs, places = self.stacked.inputs(rows)
        members = [
            given.ids(source.id).to_frame("id").select(source=pl.lit(number, pl.Int32), id="id")
            for number, (given, source) in enumerate(zip(inputs, plan.sources, strict=True))
        ]
        table = self.stacked.table(rows, pl.concat(members).with_columns(row=places) if len(places) else None)
        rivals = {
            place: Rivals(*rows[f"rivals {place}"].to_numpy().T)
            for place in range(len(plan.comparisons))
            if f"rivals {place}" in rows.columns
        }
        statistics = statistics.guided_by(model.statistics) if model else statistics
        job = Job(inputs, self.options, plan, table, self._constraints_within(table, numbers))
        return Partition(numbers, job, Comparer(table, plan, statistics, rivals, job.constraints))

    def _constraints_within(self, table: Table, rows: Rows) -> Constraints:
        pairs = self.labelled.to_numpy()
        inside = np.isin(pairs, rows).all(axis=1)
        labelled = PositioningMatrix(table, *np.searchsorted(rows, pairs[inside]).T)
        labels, asked = self.constraints.labels[inside], self.constraints.asked[inside]
        return evolve(self.constraints, labelled=labelled, labels=labels, asked=asked)


def ends(pairs: pl.DataFrame) -> pl.Series:
    return pl.concat([pairs["left"], pairs["right"]])


def _seen(stacked: Stacked, rows: pl.DataFrame) -> pl.DataFrame:
    """What the plan's value matchers count in these rows."""
    table, statistics = stacked.table(rows), Statistics()
    Comparer(table, stacked.plan, statistics).matching(PositioningMatrix(table, [], []))
    return counting.as_frame(statistics)


def _constraints(executor: Executor, stacked: Stacked, labels: Labels) -> tuple[Constraints, pl.DataFrame]:
    """The core checks and locates the labels, in a job of only the records that they name."""
    named = [*labels.ids, *(id_ for _, id_ in labels.discarded)]

    def named_rows(part: int) -> pl.DataFrame:
        rows, source = stacked.with_records(part), stacked.pieces.sources[part]
        inputs, places = stacked.inputs(rows)
        return rows[np.unique(places[inputs[source].ids(stacked.plan.sources[source].id).is_in(named).to_numpy()])]

    rows = (
        pl.concat(executor.gather(named_rows), how="diagonal") if named else pl.Series("row", [], pl.Int32).to_frame()
    )
    inputs, places = stacked.inputs(rows)
    inputs = tuple(evolve(given, frame=given.frame.drop(MEMBER)) for given in inputs)  # it is in no fingerprint
    job = Job.of(*inputs, linking=stacked.linking, plan=stacked.plan, labels=labels)
    numbers = np.empty(len(job.table), np.int32)
    numbers[job.table.members["row"].to_numpy()] = rows["row"].to_numpy()[places]
    pairs = job.constraints.labelled or PositioningMatrix(job.table, [], [])
    one, other = numbers[pairs.left], numbers[pairs.right]
    labelled = pl.DataFrame({"left": np.minimum(one, other), "right": np.maximum(one, other)})
    return evolve(job.constraints, labelled=None), labelled
