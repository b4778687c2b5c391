"""Workbooks. Each direction imports its own libraries."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
from attrs import frozen

__all__ = ["Excel", "Workbook"]


@frozen
class Workbook:
    """One sheet, in a format that is only read. `sheet` is needed where more than one holds anything."""

    sheet: str | None = None

    def read(self, location: str) -> pl.DataFrame:
        from .reading import read_sheet

        return read_sheet(location, self.sheet)

    def name(self, location: str) -> str:
        return Path(location).name + (f"[{self.sheet}]" if self.sheet else "")


@frozen
class Excel(Workbook):
    """An `.xlsx` file, which is written too."""

    def check_output(self, location: str, inputs: Sequence[str]) -> None:
        from .replacing import check_replaceable

        check_replaceable(location)

    def write(self, frame: pl.DataFrame, location: str) -> None:
        from .writing import write_sheet

        if Path(location).is_file():
            from .replacing import check_replaceable

            check_replaceable(location, resuming=True)
        write_sheet(frame, location)
