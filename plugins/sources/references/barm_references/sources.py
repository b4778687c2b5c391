"""The sources. Each reads any of the formats, since databases are free with file endings."""

import polars as pl
from attrs import frozen

from barm_core import BarmError, whole_file
from barm_files import read_utf8

from .hooks import REST, format_of
from .reading import read_records
from .reference import COLUMNS, as_row
from .writing import as_bibtex, as_ris, rows_of


@frozen
class References:
    """Reads RIS, BibTeX, PubMed and Web of Science files into one set of columns."""

    encoding: str | None = None

    def read(self, location: str) -> pl.DataFrame:
        text = read_utf8(location, self.encoding).decode()
        if (form := format_of(text)) is None and text.strip():
            raise BarmError(
                f"{location} holds no RIS, BibTeX, PubMed or Web of Science record; export it as one of those"
            )
        rows = list(map(as_row, read_records(text, form, location))) if form else []
        return pl.DataFrame(rows, dict.fromkeys([*COLUMNS, REST], pl.String))


@frozen
class Ris(References):
    """Reads references, and writes them as RIS."""

    def write(self, frame: pl.DataFrame, location: str) -> None:
        _save(as_ris(rows_of(frame, location)), location)


@frozen
class Bibtex(References):
    """Reads references, and writes them as BibTeX."""

    def write(self, frame: pl.DataFrame, location: str) -> None:
        _save(as_bibtex(rows_of(frame, location)), location)


def _save(text: str, location: str) -> None:
    with whole_file(location) as draft:
        draft.write_bytes(text.encode())
