"""A table to an `.xlsx` file. What a sheet would round or misread becomes text, and what it would cut is refused."""

import io
import tempfile
import traceback
from datetime import date

import polars as pl
import xlsxwriter  # type: ignore[import-untyped, unused-ignore]

from barm_core import BarmError, whole_file
from barm_files import as_cells

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_575, 16_384, 32_767  # the header takes a row
MOST_DIGITS = 15
FIRST_DAY, LAST_DAY = date(1900, 3, 1), date(9999, 12, 31)  # Excel's calendar is wrong before this, and ends there
_FORMATS = {pl.String: "@", pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
_REMEDY = "write a .csv or .parquet file instead"


def write_sheet(frame: pl.DataFrame, location: str) -> None:
    for what, found, most in ("rows", frame.height, MOST_ROWS), ("columns", frame.width, MOST_COLUMNS):
        if found > most:
            raise BarmError(f"cannot write {location}: a sheet holds {most:,} {what}, not {found:,}; {_REMEDY}")
    columns = {column.name: _storable(column.alias("")) for column in as_cells(frame)}
    for name, column in columns.items():
        _refuse_long_cells(name, column, location)
    with whole_file(location) as draft, tempfile.TemporaryDirectory() as scratch:
        # Rows wait on disk, since a cell in memory takes hundreds of bytes.
        book = xlsxwriter.Workbook(content := io.BytesIO(), {"constant_memory": True, "tmpdir": scratch})
        book.use_zip64()
        _fill(book, columns)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # or its half-made zip file complains at exit
            raise error.args[0] from None  # the OSError, such as a full disk
        draft.write_bytes(content.getbuffer())


def _storable(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        column = column.cast(pl.String).cast(pl.Float64).fill_nan(None)  # a Float32 of 0.1 stays 0.1
        fits = column.is_finite()
    elif column.dtype.is_numeric():
        fits = column.cast(pl.String).str.count_matches("[0-9]") <= MOST_DIGITS
    elif column.dtype == pl.Date or (isinstance(column.dtype, pl.Datetime) and not column.dtype.time_zone):
        fits = column.cast(pl.Date).is_between(FIRST_DAY, LAST_DAY)
    else:
        fits = pl.Series([column.dtype in (pl.Boolean, pl.Time)])
    return column if fits.all() else column.cast(pl.String)


def _refuse_long_cells(name: str, column: pl.Series, location: str) -> None:
    if column.dtype == pl.String:
        units = column.str.len_chars() + column.str.count_matches(r"[^\x00-\uffff]")  # Excel counts in UTF-16
        for row in (units > LONGEST_CELL).arg_true().head(1):
            raise BarmError(
                f"cannot write {location}: the {name!r} of row {row + 1} has {units[row]:,} characters, "
                f"and a cell holds {LONGEST_CELL:,}; {_REMEDY}"
            )


def _fill(book: xlsxwriter.Workbook, columns: dict[str, pl.Series]) -> None:
    """Text goes through `write_string`, which never makes a formula, a link or a number of it."""
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True, "num_format": "@"})
    sheet.freeze_panes(1, 0)
    writers = []
    for at, (name, column) in enumerate(columns.items()):
        sheet.write_string(0, at, name, bold)
        longest = max(map(len, [name, *column.head(200).cast(pl.String).drop_nulls()]))
        sheet.set_column(at, at, min(longest + 2, 50))  # a date that does not fit shows as ####
        shown_as = "0" if column.dtype.is_integer() else _FORMATS.get(column.dtype.base_type(), "General")
        write = sheet.write_string if column.dtype == pl.String else sheet.write
        writers.append((at, write, book.add_format({"num_format": shown_as})))
    for row, values in enumerate(pl.DataFrame(columns).iter_rows(), 1):
        for (at, write, style), value in zip(writers, values, strict=True):
            if value is not None:
                write(row, at, value, style)
