"""The inputs become one `Table`, in an order that depends only on their content."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
import polars as pl

from ..basics.arrays import Rows
from ..basics.errors import BarmError
from ..basics.parallel import in_parallel
from ..contracts.cells import OR, cell_texts, joined
from ..contracts.coded import Coded
from ..contracts.plan import Attribute, Plan, SourcePlan, Synonym
from ..contracts.statistics import Statistics
from ..contracts.table import Table
from ..io.inputs import Input
from ..plugins import registry
from .ordering import content_keys
from .synonyms import in_other_words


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
    """Identical records share a row, unless labels name two of them or their source is declared free of duplicates.

    Where the inputs are parts of larger tables, `statistics` has what holds over each whole.
    """
    statistics = statistics or [Statistics() for _ in inputs]
    values, members, sources, rows_so_far = [], [], [], 0
    for number, (given, source) in enumerate(zip(inputs, source_plans(plan, len(inputs)), strict=True)):
        ids = given.ids(source.id)
        columns = in_parallel(partial(standardised, given, source, plan.synonyms, statistics[number]), plan.attributes)
        named, separate = ids.is_in(list(labelled)), pl.repeat(source.duplicates is False, len(ids), eager=True)
        contents = columns or [Coded.plain(ids.set(~(named | separate), None))]
        first, row = _distinct(contents, ids, separate)
        if named.any() and (told_apart := named & pl.Series(np.bincount(row, named.to_numpy())[row] > 1)).any():
            first, row = _distinct(contents, ids, separate | told_apart)
        values.append(in_parallel(partial(Coded.take, rows=first), columns))
        members.append(
            pl.DataFrame({"source": np.full(len(ids), number, np.int32), "id": ids, "row": row + rows_so_far})
        )
        sources.append(np.full(len(first), number, np.int32))
        rows_so_far += len(first)
    stacked = {attribute.name: _stacked(parts) for attribute, *parts in zip(plan.attributes, *values, strict=True)}
    frames = tuple(given.frame for given in inputs)
    return Table(stacked, plan.attributes, np.concatenate(sources), pl.concat(members, rechunk=True), linking, frames)


def standardised(
    given: Input, source: SourcePlan, synonyms: Sequence[Synonym], statistics: Statistics, attribute: Attribute
) -> Coded:
    """One source's values of an attribute, in their standard spelling."""
    coded = _texts(given, source.columns.get(attribute.name, ()), OR if attribute.name in source.any_of else " ")
    coded = Coded(in_other_words(coded.values.rename(attribute.name), synonyms, attribute.name), coded.codes)
    standard = registry.hooks().barm_standardise(
        kind=attribute.kind, values=coded.values, counts=coded.counts, statistics=statistics
    )
    return coded if standard is None else Coded(standard.rename(attribute.name), coded.codes)


def _texts(given: Input, headers: Sequence[str], separator: str) -> Coded:
    if not headers:
        return Coded(pl.Series([None], dtype=pl.String), np.zeros(given.frame.height, np.int32))
    if len(headers) == 1 and given.frame.schema.get(headers[0]) == pl.String:  # trimming every cell would copy them all
        cells = Coded.distinct(given.frame.get_column(headers[0]).alias("cell"))
        return Coded(cell_texts(cells.values), cells.codes)
    columns = [given.text(header) for header in headers]
    return Coded.distinct(columns[0] if len(columns) == 1 else joined(columns, separator))


def _distinct(columns: Sequence[Coded], ids: pl.Series, separate: pl.Series) -> tuple[Rows, Rows]:
    """One position per distinct record, in the order of their keys, and each record's place in that list.

    A record marked as `separate` is distinct from every other.
    """
    keys = content_keys(columns)
    ranks = ids.set(~separate, None).rank().fill_null(0).to_numpy() if separate.any() else None
    order = (np.argsort(keys) if ranks is None else np.lexsort([ranks, keys])).astype(np.int32)
    repeats = np.flatnonzero(np.diff(keys.take(order)) == 0) + 1
    later, earlier = order[repeats], order[repeats - 1]
    is_new = np.ones(len(order), bool)
    differs = [column.take(later).column.ne_missing(column.take(earlier).column) for column in columns]
    is_new[repeats] = np.any([separate.gather(later), *differs], axis=0)
    row = np.empty(len(order), np.int32)
    row[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return order[is_new], row


def _stacked(parts: Sequence[Coded]) -> Coded:
    """Where one source holds lists, the others' values become lists of one."""
    if any(part.values.dtype == pl.List for part in parts):
        listed = pl.concat_list(pl.first()).list.drop_nulls()
        parts = [Coded(part.values.to_frame().select(listed).to_series(), part.codes) for part in parts]
    return Coded.stacked(parts)
