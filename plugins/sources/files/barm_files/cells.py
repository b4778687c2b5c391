"""Values as the cells of a CSV file, which a spreadsheet may open."""

import json
from collections.abc import Callable

import polars as pl

from barm_core import in_parallel

from .tidying import distinct

# Apostrophes count, so that a value that already starts with one gets another, and comes back as it was.
_START = r"'*\s*[=+\-@＝＋－＠]"
_FORMULA, _INERT = f"^{_START}", f"^'({_START})"
_NUMBER_OR_PHONE = r"(?i)^'*\s*[+\-][0-9\s().,/%$€£\-]*(?:[0-9.]e[+\-]?[0-9]+|[0-9] ?(?:x|ext\.?) ?[0-9]+)?\s*$"


def as_cells(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame, with text for the columns that a spreadsheet has no type for."""
    return _change_text(frame, as_text)


def as_text(column: pl.Series) -> pl.Series:
    """A column that CSV has no spelling for, as text. Numbers, dates and Booleans stay as they are."""
    if column.dtype.is_nested():
        return _spelt(column, as_json)
    if column.dtype == pl.Object:
        return _spelt(column, str)
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _spelt(column: pl.Series, spell: Callable[[object], str]) -> pl.Series:
    return pl.Series(column.name, [None if value is None else spell(value) for value in column.to_list()], pl.String)


def made_inert(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before each cell and header that a spreadsheet would run as a formula."""
    return _change_text(frame, lambda cells: _change_formulas(as_text(cells), _FORMULA, "'$0"))


def restored(frame: pl.DataFrame) -> pl.DataFrame:
    """Undo `made_inert`."""
    return _change_text(frame, _restored)


def _restored(cells: pl.Series) -> pl.Series:
    return _change_formulas(cells, _INERT, "$1") if cells.str.starts_with("'").any() else cells


def _change_text(frame: pl.DataFrame, change: Callable[[pl.Series], pl.Series]) -> pl.DataFrame:
    names = distinct(change(pl.Series(frame.columns, dtype=pl.String)).to_list())
    columns = in_parallel(change, (column.alias("") for column in frame))  # Polars takes some names for patterns
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def _change_formulas(cells: pl.Series, start: str, new_start: str) -> pl.Series:
    if cells.dtype != pl.String or not (found := cells.str.contains(start)).any():
        return cells
    places = found.arg_true()
    places = places.filter(~cells.gather(places).str.contains(_NUMBER_OR_PHONE))
    return cells.clone().scatter(places, cells.gather(places).str.replace(start, new_start))
