"""Postcodes and ids are often stored as numbers, with a format such as `00000` that shows their leading zeros."""

import io
import re
import warnings
import zipfile
from typing import Any

_PADDED = r"00[-0\\ ]*"
_STYLES = "xl/styles.xml"


def show_leading_zeros(rows: list[list[Any]], content: bytes, sheet: str) -> None:
    """Turn such cells into text. Calamine gives no formats, so openpyxl reads the few workbooks that have this kind."""
    if not _has_padded_format(content):
        return
    import openpyxl  # type: ignore[import-untyped, unused-ignore]

    with warnings.catch_warnings(action="ignore"):  # of parts that it would not keep if it saved the file
        formatted = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[sheet]
        formatted.reset_dimensions()  # some programs store wrong ones
        for row, cells in zip(rows, formatted.iter_rows(), strict=False):
            for at, (value, cell) in enumerate(zip(row, cells, strict=False)):
                if isinstance(value, float) and value.is_integer() and re.fullmatch(_PADDED, cell.number_format or ""):
                    row[at] = str(int(value)).zfill(cell.number_format.count("0"))


def _has_padded_format(content: bytes) -> bool:
    if not content.startswith(b"PK"):
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        styles = archive.read(_STYLES) if _STYLES in archive.namelist() else b""
    return bool(re.search(f'formatCode="{_PADDED}"'.encode(), styles))
