"""A workbook to the table on one of its sheets."""

import io
import logging
import zipfile
import zlib
from collections.abc import Sequence
from itertools import islice
from typing import Any

import polars as pl
import python_calamine as calamine

from barm_core import BarmError, unknown
from barm_files import SAMPLE_LINES, header_and_start, read_bytes, sheet_layout, tidied

from .cells import as_column, as_text
from .formats import apply_formats, name_missing_results

_DAMAGE = calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, OSError
LONGEST_NOTE = 20  # rows of a single column that are taken for a note beside a table
log = logging.getLogger("barm")


def read_sheet(location: str, wanted: str | None) -> pl.DataFrame:
    content = read_bytes(location)
    try:
        _check_sums(content)
        sheet = _chosen(calamine.load_workbook(io.BytesIO(content)), location, wanted)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        apply_formats(rows, content, location, sheet.name)
        name_missing_results(content, location)
    except calamine.PasswordError as error:
        raise BarmError(f"{location} is locked with a password; save a copy without one") from error
    except _DAMAGE as error:
        raise BarmError(
            f"{location} is damaged or is not a workbook ({error}); "
            "save it again, or if it is text give it the ending .csv"
        ) from error
    _fill_merged(rows, sheet)
    return _table([row[sheet.start[1] :] for row in rows] if sheet.start else [], f"{location}[{sheet.name}]")


def _check_sums(content: bytes) -> None:
    """Calamine stops reading a sheet before its checksum, and so would hand on changed values."""
    if content.startswith(b"PK") and (part := zipfile.ZipFile(io.BytesIO(content)).testzip()):
        raise zipfile.BadZipFile(f"{part} has changed")


def _chosen(book: calamine.CalamineWorkbook, location: str, wanted: str | None) -> calamine.CalamineSheet:
    """The sheet asked for, or else the only one that shows a table."""
    sheets = {each.name: each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet}
    merges = not location.lower().endswith(".ods")  # Calamine cannot list them there
    if wanted:
        name = next((name for name in sheets if name.strip().lower() == wanted.strip().lower()), None)
        if name is None:
            raise unknown(f"sheet in {location} named", wanted, sheets)
        return book.get_sheet_by_name(wanted if wanted in sheets else name, load_merged_cells=merges)
    filled = [sheet for name in sheets if (sheet := book.get_sheet_by_name(name, load_merged_cells=merges)).start]
    shown = [sheet for sheet in filled if sheets[sheet.name].visible == calamine.SheetVisibleEnum.Visible] or filled
    if not shown:
        raise BarmError(f"{location} is empty; name a workbook that holds a table")
    tables = [sheet for sheet in shown if sheet.width > 1 or sheet.height > LONGEST_NOTE] or shown
    if len(tables) > 1:
        raise BarmError(f"{location} has several sheets: {_names(shown)}; choose one with --sheet")
    if others := [sheet for sheet in filled if sheet is not tables[0]]:
        log.warning(
            "%s: read the sheet %r and not %s; --sheet chooses another", location, tables[0].name, _names(others)
        )
    return tables[0]


def _names(sheets: Sequence[calamine.CalamineSheet]) -> str:
    return ", ".join(repr(sheet.name) for sheet in sheets)


def _fill_merged(rows: list[list[Any]], sheet: calamine.CalamineSheet) -> None:
    """A cell merged down a column belongs to each of its rows, but only the first stores it."""
    try:
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        return
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]


def _table(rows: list[list[Any]], name: str) -> pl.DataFrame:
    texts = ((at, [as_text(cell) or "" for cell in row]) for at, row in enumerate(rows))
    first = dict(islice(((at, cells) for at, cells in texts if "".join(cells).strip()), SAMPLE_LINES))
    if not first:
        raise BarmError(f"{name} is empty; choose another sheet with --sheet")
    layout = sheet_layout(first, name)
    header, start = header_and_start(layout, name)
    columns = list(zip(*rows[layout.skip + start :], strict=True)) or [()] * len(header)
    return tidied(header, pl.DataFrame({str(at): as_column(cells) for at, cells in enumerate(columns)}), name)
