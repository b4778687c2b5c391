"""A workbook is replaced whole, so only one that holds nothing but a sheet like ours may be."""

import io
import warnings
from itertools import islice
from pathlib import Path

import openpyxl  # type: ignore[import-untyped, unused-ignore]

from barm_core import BarmError
from barm_files import refuse_answers

OUR_SHEET = "Sheet1"
_LOCKED = b"\xd0\xcf\x11\xe0"  # the start of a workbook with a password
_TOP = 5  # rows that may hold the header


def check_replaceable(location: str, resuming: bool = False) -> None:
    """Answers are saved into the workbook that they were read from, whatever its one sheet is called."""
    if not Path(location).is_file():
        return
    if (content := Path(location).read_bytes()).startswith(_LOCKED):
        raise BarmError(f"writing {location} would replace a workbook that BARM did not write; choose another name")
    sheets = _tops(content)
    if len(sheets) > 1 or (not resuming and sheets.keys() - {OUR_SHEET}):
        lost = ", ".join(repr(name) for name in sheets if name != OUR_SHEET)
        raise BarmError(f"writing {location} would replace a workbook with other sheets ({lost}); choose another name")
    for row in () if resuming else sheets.get(OUR_SHEET, ()):
        refuse_answers(row, location)


def _tops(content: bytes) -> dict[str, list[tuple[object, ...]]]:
    """The first filled rows of each sheet that has any, or is a chart. Calamine would load whole sheets."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of parts that it would not keep if it saved the file
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
            tops = {sheet.title: list(islice(filter(any, sheet.values), _TOP)) for sheet in book.worksheets}
    except Exception:  # a dozen kinds, which all say that there is no workbook to lose
        return {}
    return {name: tops.get(name, []) for name in book.sheetnames if tops.get(name, True)}
