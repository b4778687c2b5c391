"""Workbooks. Each direction imports its own libraries."""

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

    def write(self, frame: pl.DataFrame, location: str) -> None:
        from .writing import write_sheet

        write_sheet(frame, location)
