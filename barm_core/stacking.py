"""The door: inputs become one `Table`, in an order that depends only on their content."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from . import registry
from .errors import BarmError
from .inputs import Input
from .parallel import in_parallel
from .plan import Attribute, Plan, SourcePlan
from .statistics import Statistics
from .table import Table, joined


def source_plans(plan: Plan, count: int) -> tuple[SourcePlan, ...]:
    """A plan for one source serves any number with the same columns."""
    if len(plan.sources) not in (1, count):
        raise BarmError(f"the plan or model is for {len(plan.sources)} tables; pass that many, not {count}")
    return plan.sources * (count // len(plan.sources))


def stack(
    inputs: Sequence[Input],
    plan: Plan,
    linking: bool,
    labelled: Collection[str] = (),
    statistics: Sequence[Statistics] = (),
) -> Table:
    """Identical records share a row, unless a label names them or their source is declared free of duplicates.

    Where the inputs are parts of larger tables, `statistics` has what holds over each whole.
    """
    statistics = statistics or [Statistics() for _ in inputs]
    values, members, sources, rows_so_far = [], [], [], 0
    for number, (given, source) in enumerate(zip(inputs, source_plans(plan, len(inputs)), strict=True)):
        ids, records = given.ids(source.id), _records(given, source, plan.attributes, statistics[number])
        separate = ids if source.duplicates is False else ids.set(~ids.is_in(list(labelled)), None)
        first, row = _distinct(records, separate)
        values.append(records[first] if records.width else records)
        members.append(
            pl.DataFrame({"source": np.full(len(ids), number, np.int32), "id": ids, "row": row + rows_so_far})
        )
        sources.append(np.full(len(first), number, np.int32))
        rows_so_far += len(first)
    stacked = pl.concat(_same_types(values), rechunk=True)
    return Table(
        stacked, plan.attributes, np.concatenate(sources), pl.concat(members, rechunk=True), linking, tuple(inputs)
    )


def _records(given: Input, source: SourcePlan, attributes: Sequence[Attribute], statistics: Statistics) -> pl.DataFrame:
    def values_of(attribute: Attribute) -> pl.Series:
        columns = [given.text(column) for column in source.columns.get(attribute.name, ())]
        if not columns:
            return pl.repeat(None, given.frame.height, dtype=pl.String, eager=True).rename(attribute.name)
        values = (columns[0] if len(columns) == 1 else joined(columns)).rename(attribute.name)
        counts = np.ones(len(values), np.int64)
        standard = registry.hooks().barm_standardise(
            kind=attribute.kind, values=values, counts=counts, statistics=statistics
        )
        return values if standard is None else standard.rename(attribute.name)

    return pl.DataFrame(in_parallel(values_of, attributes))


def content_keys(records: pl.DataFrame) -> NDArray[np.uint64]:
    """An evenly spread number per record, which depends on its values alone. A source's rows ascend by it."""
    return records.hash_rows(seed=0).to_numpy()


def _distinct(records: pl.DataFrame, separate: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """One position per distinct record, in the order of their hashes, and each record's place in that list.

    A record with an id in `separate` is distinct from every other.
    """
    records = records if records.width else separate.to_frame()
    hashes = content_keys(records)
    order = np.lexsort([separate.rank().fill_null(0).to_numpy(), hashes]) if separate.count() else np.argsort(hashes)
    repeats = np.flatnonzero(np.diff(hashes[order]) == 0) + 1
    later, earlier = order[repeats], order[repeats - 1]
    is_new = np.ones(len(order), bool)
    differs = records[later].to_struct().ne_missing(records[earlier].to_struct())
    is_new[repeats] = differs | separate.gather(later).is_not_null()
    row = np.empty(len(order), np.int32)
    row[order] = np.cumsum(is_new) - 1
    return order[is_new], row


def _same_types(frames: list[pl.DataFrame]) -> list[pl.DataFrame]:
    """Where one source holds lists, the others' values become lists of one."""
    lists = {column.name for frame in frames for column in frame if column.dtype == pl.List}
    return [frame.with_columns(pl.concat_list(name).list.drop_nulls() for name in sorted(lists)) for frame in frames]
