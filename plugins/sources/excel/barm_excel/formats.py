"""What only a cell's format tells. Calamine gives no formats, so openpyxl reads the few workbooks that need them.

A format such as `00000` shows the leading zeros of a postcode. A date before 1900 is a negative number, of which
Calamine keeps only the time of day.
"""

import io
import logging
import re
import warnings
import zipfile
from datetime import datetime, time
from itertools import chain
from typing import Any

from barm_core import BarmError

_PADDED = r"00[-0\\ ]*"
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_STYLES = "xl/styles.xml"


def apply_formats(rows: list[list[Any]], content: bytes, location: str, sheet: str) -> None:
    styles, has_times = _styles(content), time in map(type, chain.from_iterable(rows))
    if styles is None:
        if has_times and not location.lower().endswith(".ods"):  # which spells its dates out
            _refuse_early_dates(rows, location)
    elif has_times or re.search(f'formatCode="{_PADDED}"'.encode(), styles):
        _read_again(rows, content, sheet)


def _read_again(rows: list[list[Any]], content: bytes, sheet: str) -> None:
    import openpyxl  # type: ignore[import-untyped, unused-ignore]

    with warnings.catch_warnings(action="ignore"):  # of parts that it would not keep if it saved the file
        formatted = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[sheet]
        formatted.reset_dimensions()  # some programs store wrong ones
        for row, cells in zip(rows, formatted.iter_rows(), strict=False):
            for at, (value, cell) in enumerate(zip(row, cells, strict=False)):
                if isinstance(value, float) and value.is_integer() and re.fullmatch(_PADDED, cell.number_format or ""):
                    row[at] = str(int(value)).zfill(cell.number_format.count("0"))
                elif isinstance(value, time) and isinstance(cell.value, datetime):
                    row[at] = cell.value.date() if cell.value.time() == time() else cell.value
                elif value == time() and "y" in cell.number_format.lower():  # day 0, which stands for no date
                    row[at] = None


def _refuse_early_dates(rows: list[list[Any]], location: str) -> None:
    """No library of ours reads them from the binary formats. A column of true times is not all midnights."""
    for column in zip(*rows, strict=True):
        if {cell for cell in column if isinstance(cell, time)} == {time()}:
            raise BarmError(
                f"{location} seems to hold a date before 1900 in row {column.index(time()) + 1}, "
                "which cannot be read in this format; save it as .xlsx"
            )


def name_missing_results(content: bytes, location: str) -> None:
    """A program that writes a formula cannot compute it. One whose result is empty text has the type `str`."""
    if _styles(content) is None:
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        sheets = (archive.read(part) for part in archive.namelist() if part.startswith("xl/worksheets/sheet"))
        found = next(filter(None, (_UNCOMPUTED.search(sheet) for sheet in sheets if b"</f>" in sheet)), None)
    if found:
        message = "%s: formulas such as that in %s have no stored value, so are read as empty; open and save it first"
        logging.getLogger("barm").warning(message, location, found[1].decode())


def _styles(content: bytes) -> bytes | None:
    """None unless the workbook is of the kind that openpyxl reads."""
    if not content.startswith(b"PK"):
        return None
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return archive.read(_STYLES) if _STYLES in archive.namelist() else None
