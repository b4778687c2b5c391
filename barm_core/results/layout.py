"""The two tables that users take away: our columns, and theirs exactly as they came."""

import re
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
import polars as pl

from ..basics.parallel import in_parallel
from ..contracts.cells import as_text
from ..contracts.plan import Plan
from ..io.inputs import Input

PAIR_COLUMNS = "left_id", "right_id", "score", "review"
ROW_COLUMNS = "cluster", "score", "review"


def result_columns(headers: Collection[str]) -> tuple[str, ...]:
    """What a deduplication called its `cluster`, `score` and `review` among these headers. Empty if it has none.

    Each takes the prefix `barm_` until it differs from the input's columns, so the longest is the last run's.
    """
    found = [[header for header in headers if re.fullmatch(f"(barm_)*{name}", header)] for name in ROW_COLUMNS]
    return tuple(max(names, key=len) for names in found) if all(found) else ()


def side_by_side(pairs: pl.DataFrame, inputs: Sequence[Input], plan: Plan, linking: bool) -> pl.DataFrame:
    """`left_id`, `right_id`, `score` and `review`, then the rest of both records."""
    bodies = [
        pl.DataFrame({column.name: column for column in given.frame if column.name != source.id})
        for given, source in zip(inputs, plan.sources, strict=True)
    ]
    sides = bodies if linking else [_stacked(inputs, bodies)] * 2
    starts = 0, inputs[0].frame.height if linking else 0
    columns = {name: pairs[name] for name in PAIR_COLUMNS}

    def gathered(rows: pl.Series, column: pl.Series) -> pl.Series:
        return column.alias("").rechunk().gather(rows)  # from many chunks it is ten times as slow

    for side, body, start in zip(("left", "right"), sides, starts, strict=True):
        cells = in_parallel(partial(gathered, pairs[f"{side}_member"] - start), body)
        for header, column in zip(body.columns, cells, strict=True):
            name = f"{side}_{header}"
            while name in columns:  # an `id` column that is not the id
                name += "_"
            columns[name] = column
    return pl.DataFrame(columns)


def with_entities(members: pl.DataFrame, inputs: Sequence[Input]) -> pl.DataFrame:
    """Every input row, then `cluster`, `score` and `review`."""
    records = _stacked(inputs, [given.frame for given in inputs])
    return records.hstack([column.rename(_free_name(column.name, records.columns)) for column in members])


def _stacked(inputs: Sequence[Input], frames: list[pl.DataFrame]) -> pl.DataFrame:
    """Several sources' rows under one header, after a column that names each row's source."""
    if len(frames) == 1:
        return frames[0]
    headers = shared_headers([frame.columns for frame in frames])
    frames = [pl.DataFrame(dict(zip(names, frame, strict=True))) for names, frame in zip(headers, frames, strict=True)]
    types: dict[str, set[pl.DataType]] = {}
    for column in (column for frame in frames for column in frame if column.dtype != pl.Null):
        types.setdefault(column.name, set()).add(column.dtype)
    # Only text, or a wider integer, holds two types' values unchanged.
    mixed = {name for name, found in types.items() if len(found) > 1 and not all(kind.is_integer() for kind in found)}
    alike = [pl.DataFrame({c.name: as_text(c) if c.name in mixed else c for c in frame}) for frame in frames]
    records = pl.concat(alike, how="diagonal_relaxed")
    source = np.repeat(np.arange(len(inputs)), [given.frame.height for given in inputs])
    names = pl.Series(_free_name("source", records.columns), [given.name for given in inputs])
    return records.insert_column(0, names.gather(source))


def shared_headers(headers: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each source's headers, with those that differ only in case or spacing spelt as they first were."""
    first: dict[str, str] = {}
    shared = []
    for names in headers:
        keys = [re.sub(r"[\s_]", "", name.casefold()) for name in names]
        plain = {name: key for name, key in zip(names, keys, strict=True) if keys.count(key) == 1}
        shared.append([first.setdefault(plain[name], name) if name in plain else name for name in names])
    return shared


def _free_name(name: str, columns: Collection[str]) -> str:
    taken = {column.lower() for column in columns}  # spreadsheets and databases ignore case
    while name in taken:
        name = f"barm_{name}"
    return name
