"""The core's `Table` in parts: each holds a range of one source's distinct records, in the order of their content."""

import operator
from collections.abc import Collection
from functools import reduce
from typing import Self

import numpy as np
import polars as pl
from attrs import evolve, frozen

from barm_core import Input, Plan, Statistics, Table, content_keys, stack

from .executor import Executor, Partitioner, by_range
from .partitioned_frame import PartitionedFrame
from .reading import MEMBER, Pieces


@frozen(eq=False)
class Stacked:
    """`rows` has each `row`, its `source`, its `copies` and its values. `records` has the input rows behind them."""

    pieces: Pieces
    plan: Plan
    linking: bool
    rows: PartitionedFrame
    records: PartitionedFrame

    @classmethod
    def of(cls, executor: Executor, pieces: Pieces, plan: Plan, linking: bool, labelled: Collection[str]) -> Self:
        def alone(part: int, statistics: Statistics) -> Table:
            source = plan.sources[pieces.sources[part]]
            return stack([pieces.read(part)], evolve(plan, sources=(source,)), False, (), [statistics])

        def spellings(part: int) -> Statistics:
            alone(part, seen := Statistics())
            return seen

        def to_its_range(part: int) -> tuple[pl.DataFrame, np.ndarray]:
            source = pieces.sources[part]
            table, homes = alone(part, statistics[source]), np.flatnonzero(pieces.sources == source)
            keys = content_keys(table.values)[table.members["row"].to_numpy()]
            return pieces.read(part).frame, homes[(keys >> 32) * len(homes) >> 32]

        def collapse(part: int) -> pl.DataFrame:
            source, records = int(pieces.sources[part]), moved.read(part)
            table = stack(pieces.inputs({source: records}), plan, linking, labelled, statistics)
            behind = table.members.select("row", records.to_struct("records")).group_by("row").agg("records")
            values = {f"value {place}": column for place, column in enumerate(table.values)}
            behind = behind.sort("row").select(pl.col("records").alias(f"records {source}"))
            return pl.DataFrame({"source": table.source, "copies": table.counts, **values}).hstack(behind)

        _check_ids(executor, pieces, plan)
        seen = np.array(executor.gather(spellings))
        statistics = [reduce(operator.add, seen[pieces.sources == source]) for source in range(len(plan.sources))]
        moved = executor.shuffle(to_its_range)
        records = executor.persist(collapse)
        rows = executor.persist(lambda part: records.numbered(part).drop("^records.*$"))
        return cls(pieces, plan, linking, rows, records)

    @property
    def home(self) -> Partitioner:
        """The part that holds each row."""
        return by_range(self.rows.starts)

    @property
    def sides(self) -> tuple[slice, slice]:
        """As a whole table's."""
        rows = len(self.rows)
        if not self.linking:
            return slice(0, rows), slice(0, rows)
        border = int(self.rows.sizes[self.pieces.sources == 0].sum())
        return slice(0, border), slice(border, rows)

    def with_records(self, part: int) -> pl.DataFrame:
        return self.rows.read(part).hstack(self.records.read(part).select("^records.*$"))

    def inputs(self, rows: pl.DataFrame) -> tuple[tuple[Input, ...], np.ndarray]:
        """The input records behind rows that carry them, in their first order, and the place in `rows` of each."""
        records, places = {}, [np.empty(0, np.int32)]
        for source in range(len(self.plan.sources)):
            if (name := f"records {source}") in rows.columns:
                flat = rows.select(name).with_row_index("place").drop_nulls(name).explode(name)
                flat = flat.sort(pl.col(name).struct.field(MEMBER))
                records[source] = flat[name].struct.unnest()
                places.append(flat["place"].to_numpy().astype(np.int32))
        return self.pieces.inputs(records), np.concatenate(places)

    def table(self, rows: pl.DataFrame, members: pl.DataFrame | None = None) -> Table:
        """Some rows, which must ascend, as a table. Unless `members` are given, their numbers stand in for ids."""
        attributes = self.plan.attributes
        values = pl.DataFrame({attribute.name: rows[f"value {place}"] for place, attribute in enumerate(attributes)})
        if members is None:
            places = np.repeat(np.arange(rows.height, dtype=np.int32), rows["copies"].to_numpy())
            members = rows.select("source", id=pl.col("row").cast(pl.String))[places].with_columns(row=places)
        return Table(values, attributes, rows["source"].to_numpy(writable=True), members, self.linking)


def _check_ids(executor: Executor, pieces: Pieces, plan: Plan) -> None:
    """An id that two pieces use is seen only once equal ids lie together."""

    def ids_of(part: int) -> pl.DataFrame:
        source = int(pieces.sources[part])
        return pieces.read(part).ids(plan.sources[source].id).to_frame("id").with_columns(source=source)

    def check(part: int) -> None:
        for (source,), held in ids.read(part).group_by("source"):
            column = str(plan.sources[source].id)
            Input(pieces.folders[source].name, held["id"].to_frame(column)).ids(column)

    ids = executor.group(ids_of, "id")
    executor.gather(check)
