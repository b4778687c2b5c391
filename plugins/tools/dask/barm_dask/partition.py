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

from .counting import Offered, Summed
from .executor import Executor, Parts
from .partitioned_frame import PartitionedFrame
from .reading import MEMBER
from .stacking import NO_RECORDS, Stacked

SHARED_COUNTS = 40  # for each row of a partition. Up to that many, each task reads them all, and need not ask.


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
    outline: Statistics
    sums: PartitionedFrame

    @classmethod
    def of(cls, executor: Executor, stacked: Stacked, options: Options, labels: Labels) -> Self:
        offered = Offered.of(executor, lambda part: _seen(stacked, stacked.rows.read(part)))
        outline = offered.outline.guided_by(options.model.statistics) if options.model else offered.outline
        sums = executor.persist(offered.summed)
        return cls(stacked, options, *_constraints(executor, stacked, labels), outline, sums)

    def around(self, executor: Executor, pairs: Parts) -> Callable[[int], Partition]:
        """For each part, a partition of the rows that its pairs name."""
        rows = executor.look_up(lambda part: ends(pairs(part)), self.stacked.rows.read, "row", self.stacked.home)
        return self.of_rows(executor, rows)

    def of_rows(
        self, executor: Executor, rows: PartitionedFrame, records: PartitionedFrame | None = None
    ) -> Callable[[int], Partition]:
        """For each part, a partition of its rows, and of the `records` behind them if these are given."""
        sums = self._sums_for(executor, rows)
        return lambda part: self._partition(
            rows.read(part), NO_RECORDS if records is None else records.read(part), sums(part)
        )

    def _sums_for(self, executor: Executor, rows: PartitionedFrame) -> Parts:
        """The counts that each part's value matchers will ask for."""
        if len(self.sums) <= SHARED_COUNTS * self.stacked.rows.sizes.max():
            return lambda _: self.sums.whole()
        offered = Offered.of(executor, lambda part: _seen(self.stacked, rows.read(part)))
        return offered.answered(executor, self.sums.read).read

    def _partition(self, rows: pl.DataFrame, records: pl.DataFrame, sums: pl.DataFrame) -> Partition:
        plan, numbers = self.stacked.plan, rows["row"].to_numpy()
        inputs, owners = self.stacked.inputs(records)
        places = np.searchsorted(numbers, owners).astype(np.int32)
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
        statistics = Summed(outline=self.outline, sums=lambda _: sums)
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


def _seen(stacked: Stacked, rows: pl.DataFrame) -> Statistics:
    """What the plan's value matchers count in these rows."""
    table, statistics = stacked.table(rows), Statistics()
    Comparer(table, stacked.plan, statistics).matching(PositioningMatrix(table, [], []))
    return statistics


def _constraints(executor: Executor, stacked: Stacked, labels: Labels) -> tuple[Constraints, pl.DataFrame]:
    """The core checks and locates the labels, in a job of only the records that they name."""
    named = [*labels.ids, *(id_ for _, id_ in labels.discarded)]

    def named_records(part: int) -> pl.DataFrame:
        records, source = stacked.records(part), stacked.pieces.sources[part]
        inputs, owners = stacked.inputs(records)
        is_named = inputs[source].ids(stacked.plan.sources[source].id).is_in(named).to_numpy()
        return records.filter(np.isin(records["row"], owners[is_named]))

    inputs, owners = stacked.inputs(pl.concat(executor.gather(named_records), how="diagonal") if named else NO_RECORDS)
    inputs = tuple(evolve(given, frame=given.frame.drop(MEMBER)) for given in inputs)  # it is in no fingerprint
    job = Job.of(*inputs, linking=stacked.linking, plan=stacked.plan, labels=labels)
    numbers = np.empty(len(job.table), np.int32)
    numbers[job.table.members["row"].to_numpy()] = owners
    pairs = job.constraints.labelled or PositioningMatrix(job.table, [], [])
    one, other = numbers[pairs.left], numbers[pairs.right]
    labelled = pl.DataFrame({"left": np.minimum(one, other), "right": np.maximum(one, other)})
    return evolve(job.constraints, labelled=None), labelled
