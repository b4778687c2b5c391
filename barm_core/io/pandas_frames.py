"""pandas frames to Polars and back."""

from typing import Any

import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import polars as pl

from ..contracts.cells import leaves


def to_polars(frame: Any) -> pl.DataFrame:
    """Whatever is not a number, a truth value, a time or a list is compared as text."""
    if not frame.columns.is_unique:
        raise ValueError(f"it has two columns named {frame.columns[frame.columns.duplicated()][0]!r}; rename one")
    others = [column for column, kind in frame.dtypes.items() if kind.kind not in "biufM"]
    lists = [column for column in others if frame[column].dropna().head(1).map(pd.api.types.is_list_like).any()]
    table = pl.from_pandas(frame.astype(dict.fromkeys(others, "string")))
    return table.with_columns(_nested(frame[column]) for column in lists)


def _nested(column: Any) -> pl.Series:
    """Lists of text, or a struct if every cell is a dict."""
    cells = column.astype(object).where(column.notna(), None)
    if all(isinstance(cell, dict) for cell in column.dropna()) and any(cells):
        return to_polars(pd.DataFrame([cell or {} for cell in cells], dtype=object)).to_struct(str(column.name))
    return pl.Series(str(column.name), [list(leaves(cell)) for cell in cells], pl.List(pl.String))


def from_polars(frame: pl.DataFrame) -> Any:
    """A gap would turn whole numbers into floats, which round long ones, and truth values into objects."""
    result = frame.to_pandas()
    for column in frame:
        if column.has_nulls() and (column.dtype.is_integer() or column.dtype == pl.Boolean):
            result[column.name] = column.to_pandas(use_pyarrow_extension_array=True).convert_dtypes()
    return result
