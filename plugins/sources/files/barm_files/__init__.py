"""CSV, TSV, JSON Lines and Parquet files, and what other sources need to find a table among rows of cells."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl
from attrs import frozen

from barm_core import BarmError, whole_file

from .cells import as_cells, as_text, made_inert, restored
from .content import compression, read_bytes, read_utf8
from .json_records import read_records
from .layout import SAMPLE_LINES, sheet_layout
from .reading import read_table
from .replacing import delimited_headers, json_keys, refuse_answers
from .tidying import header_and_start, tidied

__all__ = [
    "SAMPLE_LINES",
    "Delimited",
    "Json",
    "Parquet",
    "as_cells",
    "header_and_start",
    "read_bytes",
    "read_utf8",
    "refuse_answers",
    "sheet_layout",
    "tidied",
]


@frozen
class Delimited:
    """Every cell is read as text. Unless `verbatim`, formulas are made inert when written, and restored when read."""

    encoding: str | None = None
    verbatim: bool = False

    def read(self, location: str) -> pl.DataFrame:
        table = read_table(read_utf8(location, self.encoding), location, _separator(location))
        return table if self.verbatim else restored(table)

    def check_output(self, location: str, inputs: Sequence[str]) -> None:
        refuse_answers(delimited_headers(location), location)

    def write(self, frame: pl.DataFrame, location: str) -> None:
        cells = as_cells(frame) if self.verbatim else made_inert(frame)
        with whole_file(location) as draft, draft.open("wb") as file:
            cells.write_csv(
                file,
                separator=_separator(location),
                quote_style="non_numeric" if frame.width == 1 else "necessary",  # or a ; might pass for the separator
                compression=compression(location),
                check_extension=False,
            )


@frozen
class Json:
    """An object per record: each on a line of its own, or in a `.json` file all in one array."""

    encoding: str | None = None

    def read(self, location: str) -> pl.DataFrame:
        return read_records(read_utf8(location, self.encoding), location)

    def check_output(self, location: str, inputs: Sequence[str]) -> None:
        refuse_answers(json_keys(location), location)

    def write(self, frame: pl.DataFrame, location: str) -> None:
        frame = _with_text_for(frame, pl.Object, pl.Binary)
        with whole_file(location) as draft, draft.open("wb") as file:
            if location.lower().endswith(".json"):
                file.write(frame.write_json().encode())
            else:
                frame.write_ndjson(file, compression=compression(location), check_extension=False)


@frozen
class Parquet:
    """Columns keep their types."""

    def read(self, location: str) -> pl.DataFrame:
        content = read_bytes(location)
        try:
            return pl.read_parquet(content)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise BarmError(f"{location} is damaged or is not a Parquet file; export or copy it again") from error

    def check_output(self, location: str, inputs: Sequence[str]) -> None:
        with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
            refuse_answers(pl.scan_parquet(Path(location).absolute(), glob=False).collect_schema(), location)

    def write(self, frame: pl.DataFrame, location: str) -> None:
        content = io.BytesIO()  # Polars would report a full disk as a fault in the format
        _with_text_for(frame, pl.Object).write_parquet(content)
        with whole_file(location) as draft:
            draft.write_bytes(content.getbuffer())


def _with_text_for(frame: pl.DataFrame, *types: type[pl.DataType]) -> pl.DataFrame:
    return frame.with_columns(as_text(column) for column in frame if column.dtype in types)


def _separator(location: str) -> str:
    return "\t" if location.lower().removesuffix(".gz").endswith((".tsv", ".txt")) else ","
