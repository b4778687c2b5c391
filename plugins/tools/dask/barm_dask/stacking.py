"""The core's `Table` in parts: each holds a range of one source's distinct records, in the order of their content."""

import operator
from collections.abc import Collection, Sequence
from functools import partial, reduce
from itertools import compress
from typing import Self

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import Coded, Input, Plan, Rows, Statistics, Table, content_keys, in_parallel, stack, standardised

from .executor import Executor, Partitioner, by_range
from .partitioned_frame import PartitionedFrame
from .reading import MEMBER, Pieces

NO_RECORDS = pl.DataFrame(schema={"row": pl.Int32})


@frozen(eq=False)
class Stacked:
    """`rows` has each `row`, its `source`, its `copies` and its values.

    `moved` has the input records, in the parts of their rows. `behind` lists the places there of each row's records.
    """

    pieces: Pieces
    plan: Plan
    linking: bool
    rows: PartitionedFrame
    moved: PartitionedFrame
    behind: PartitionedFrame

    @classmethod
    def of(cls, executor: Executor, pieces: Pieces, plan: Plan, linking: bool, labelled: Collection[str]) -> Self:
        def homes(source: int, records: Sequence[pl.Series | Coded], count: int) -> np.ndarray:
            keys = content_keys(records) if records else np.zeros(count, np.uint64)
            parts = np.flatnonzero(pieces.sources == source)
            return parts.take((keys >> 32) * len(parts) >> 32)

        def to_its_range(known: Sequence[Statistics], part: int) -> tuple[pl.DataFrame, np.ndarray, Statistics]:
            source, given = pieces.sources[part], pieces.read(part)
            seen = known[source] if known else Statistics()
            columns = in_parallel(
                partial(standardised, given, plan.sources[source], plan.synonyms, seen), plan.attributes
            )
            return given.frame, homes(source, columns, given.frame.height), seen

        def collapse(part: int) -> pl.DataFrame:
            source, records = int(pieces.sources[part]), moved.read(part)
            table = stack(pieces.inputs({source: records}), plan, linking, labelled, statistics)
            places = table.members.with_row_index("places").group_by("row").agg("places").sort("row")["places"]
            values = {f"value {place}": column for place, column in enumerate(table.values)}
            return pl.DataFrame({"source": table.source, "copies": table.counts, **values, "places": places})

        def is_in_range(part: int) -> bool:
            rows = collapsed.read(part)
            ends = _values(rows.head(1).vstack(rows.tail(1)), plan)
            return bool(np.all(homes(pieces.sources[part], ends.get_columns(), ends.height) == part))

        _check_ids(executor, pieces, plan)
        moved, seen = executor.shuffle_noting(partial(to_its_range, ()))
        statistics = [
            reduce(operator.add, compress(seen, pieces.sources == source)) for source in range(len(plan.sources))
        ]
        collapsed = executor.persist(collapse)
        if not all(executor.gather(is_in_range)):  # alone, a piece read a date or a number otherwise than its table
            moved, _ = executor.shuffle_noting(partial(to_its_range, statistics))
            collapsed = executor.persist(collapse)
        rows = executor.persist(lambda part: collapsed.numbered(part).drop("places"))
        behind = executor.persist(lambda part: collapsed.numbered(part).select("row", "places"))
        return cls(pieces, plan, linking, rows, moved, behind)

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

    def records(self, part: int) -> pl.DataFrame:
        """Each input record of a part, as a struct named for its source, with its `row`."""
        rows = self.behind.read(part).explode("places").drop_nulls().sort("places").select("row")
        return rows.with_columns(self.moved.read(part).to_struct(f"records {self.pieces.sources[part]}"))

    def inputs(self, records: pl.DataFrame) -> tuple[tuple[Input, ...], Rows]:
        """Such records as tables, in their first order, and the row of each."""
        frames, rows = {}, [np.empty(0, np.int32)]
        for source in range(len(self.plan.sources)):
            if (name := f"records {source}") in records.columns:
                order = records[name].struct.field(MEMBER).arg_sort(nulls_last=True).head(records[name].count())
                frames[source] = records[name].struct.unnest()[order]
                rows.append(records["row"][order].to_numpy())
        return self.pieces.inputs(frames), np.concatenate(rows)

    def table(self, rows: pl.DataFrame, members: pl.DataFrame | None = None) -> Table:
        """Some rows, which must ascend, as a table. Unless `members` are given, their numbers stand in for ids."""
        values, attributes = _values(rows, self.plan), self.plan.attributes
        if members is None:
            places = np.repeat(np.arange(rows.height, dtype=np.int32), rows["copies"].to_numpy())
            members = rows.select("source", id=pl.col("row").cast(pl.String))[places].with_columns(row=places)
        return Table(values, attributes, rows["source"].to_numpy(writable=True), members, self.linking)


def _values(rows: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    return pl.DataFrame({attribute.name: rows[f"value {place}"] for place, attribute in enumerate(plan.attributes)})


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
