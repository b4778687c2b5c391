"""A sheet types each cell, and a table each column."""

from collections.abc import Sequence
from datetime import date, datetime, time
from types import NoneType
from typing import Any

import polars as pl
from python_calamine import CellError

_EXACT = 2**63  # a whole number below this fits an Int64


def as_column(cells: Sequence[Any]) -> pl.Series:
    """Numbers, dates or truth values if all the cells are, and otherwise text."""
    types = set(map(type, cells)) - {NoneType}
    if types <= {str}:
        return pl.Series(cells, dtype=pl.String)
    if types <= {int, float}:  # a sheet stores every number as a float
        numbers = pl.Series(cells, dtype=pl.Float64)
        return numbers.cast(pl.Int64) if ((numbers % 1 == 0) & (numbers.abs() < _EXACT)).all() else numbers
    if types == {date, datetime}:  # midnight comes as a date
        return pl.Series([datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells])
    if types in ({date}, {datetime}, {time}, {bool}):
        return pl.Series(cells)
    return pl.Series(list(map(as_text, cells)), dtype=pl.String)


def as_text(cell: object) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, CellError):
        return cell.value
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
