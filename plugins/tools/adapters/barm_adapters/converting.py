"""Columns between pandas and Polars. Polars needs PyArrow for that, which is large, and which pandas does without."""

from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import polars as pl

HAS_PYARROW = find_spec("pyarrow") is not None
_TEXT = pd.Series([""]).dtype  # object before pandas 3


def polars_column(column: Any) -> pl.Series:
    """Of a column of numbers, truth values, times or text."""
    if column.dtype.kind == "M" and not isinstance(column.dtype, pd.ArrowDtype):
        return _times(column)
    if HAS_PYARROW:
        return pl.Series(column)
    if column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy(column.dtype.type, na_value=0)).set(pl.Series(column.isna().to_numpy()), None)
    return pl.Series(column.to_numpy(object, na_value=None).tolist(), dtype=pl.String)


def _times(column: Any) -> pl.Series:
    """In a zone that Polars does not know, such as +05:30, they are as the clocks there show them."""
    column = column.dt.as_unit("ms") if column.dt.unit == "s" else column
    if column.dt.tz:
        with suppress(pl.exceptions.ComputeError):
            universal = pl.Series(column.dt.tz_convert(None).to_numpy()).dt.replace_time_zone("UTC")
            return universal.dt.convert_time_zone(str(column.dt.tz).removeprefix("UTC") or "UTC")
    return pl.Series(column.dt.tz_localize(None).to_numpy())


def pandas_column(column: pl.Series) -> Any:
    """A gap would turn whole numbers into floats, which round long ones, and truth values into objects."""
    if column.has_nulls() and (column.dtype.is_integer() or column.dtype == pl.Boolean):
        masked = pd.arrays.IntegerArray if column.dtype.is_integer() else pd.arrays.BooleanArray
        return pd.Series(masked(column.fill_null(strategy="zero").to_numpy(writable=True), np.array(column.is_null())))
    if HAS_PYARROW:
        return column.to_pandas()
    if column.dtype.is_nested():
        return pd.Series(column.to_list(), dtype=object)
    values = pd.Series(column.to_numpy(writable=True), dtype=_TEXT if column.dtype == pl.String else None)
    zone = getattr(column.dtype, "time_zone", None)
    return values.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else values
