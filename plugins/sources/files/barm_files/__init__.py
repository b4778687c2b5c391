"""CSV, TSV and Parquet files. A location is a literal path, so Polars is only ever handed bytes or an open file."""

import io
from pathlib import Path

import polars as pl
from attrs import frozen

from barm_core import BarmError, whole_file

from .cells import as_text, made_inert, restored
from .reading import read_table

__all__ = ["Delimited", "Parquet"]


@frozen
class Delimited:
    """Text with a header row. Every cell is read as text."""

    def read(self, location: str) -> pl.DataFrame:
        return restored(read_table(_content(location), location, _separator(location)))

    def write(self, frame: pl.DataFrame, location: str) -> None:
        with whole_file(location) as draft, draft.open("wb") as file:
            made_inert(frame).write_csv(
                file,
                separator=_separator(location),
                quote_style="non_numeric" if frame.width == 1 else "necessary",  # or a ; might pass for the separator
            )


@frozen
class Parquet:
    """Columns keep their types."""

    def read(self, location: str) -> pl.DataFrame:
        content = _content(location)
        try:
            return pl.read_parquet(content)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise BarmError(f"{location} is damaged or is not a Parquet file; export or copy it again") from error

    def write(self, frame: pl.DataFrame, location: str) -> None:
        frame = frame.with_columns(as_text(column) for column in frame if column.dtype == pl.Object)
        frame.write_parquet(content := io.BytesIO())  # Polars would report a full disk as a fault in the format
        with whole_file(location) as draft:
            draft.write_bytes(content.getbuffer())


def _content(location: str) -> bytes:
    if Path(location).is_dir():
        raise BarmError(f"{location} is a folder; name a file in it")
    try:
        return Path(location).read_bytes()
    except OSError as error:
        raise BarmError(f"cannot open {location}: {error.strerror}; check the path") from error


def _separator(location: str) -> str:
    return "\t" if Path(location).suffix.lower() in (".tsv", ".txt") else ","
