"""Bytes to a table of text. Polars reads a file that keeps to RFC 4180; `csv` reads the rest, or finds the fault."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import charset_normalizer
import numpy as np
import polars as pl

from barm_core import BarmError

from .layout import Layout, distinct, find_layout, reach

SAMPLE_LINES = 200
BATCH_ROWS = 20_000
BATCH_BYTES = 250_000
log = logging.getLogger("barm")


def read_table(content: bytes, name: str, usual_separator: str) -> pl.DataFrame:
    content = _as_utf8(content, name)
    csv.field_size_limit(2**31 - 1)  # it has no setting per reader, and stops at 128 kB
    layout = find_layout(_first_lines(content), name, usual_separator)
    cells = _read_regular(content, layout)
    if cells is None:
        cells = _read_irregular(content, layout, name)
    table = _under_header(cells)
    if layout.titles:
        titles = " / ".join(cell for title in layout.titles for cell in title.filled)
        log.warning("%s: the header is on line %d; left out what is above it: %.200r", name, layout.skip + 1, titles)
    if any(re.fullmatch(r"[\d\W]*\d[\d\W]*", column) for column in table.columns[:1]):
        log.warning("%s: line %d is taken as the header; if it is a record, add a header", name, layout.skip + 1)
    if b'"' in content and content.count(b"\n") > layout.skip + cells.height:
        _name_swallowed_rows(table, layout, name)
    return table


def _as_utf8(content: bytes, name: str) -> bytes:
    matches = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"])
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)  # `best` misreads short UTF-8
    if match is None:
        raise BarmError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV in UTF-8")
    if (place := str(match).find("\0")) >= 0:
        line = str(match).count("\n", 0, place) + 1
        raise BarmError(f"{name} is not text: line {line} holds a NUL byte; remove it, or save as CSV in UTF-8")
    return content.removeprefix(b"\xef\xbb\xbf") if match.encoding == "utf_8" else str(match).encode()


def _first_lines(content: bytes) -> list[str]:
    lines, filled = [], 0
    for line in io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""):
        lines.append(line)
        if (filled := filled + bool(line.strip(",;|\t\r\n "))) == SAMPLE_LINES:
            break
    return lines or [""]


def _read_regular(content: bytes, layout: Layout) -> pl.DataFrame | None:
    """All rows from the header on, or None where Polars would fail or misread."""
    lone_return = b"\r" in content and re.search(rb"\r(?!\n)", content)
    if not lone_return and (b'"' not in content or _well_quoted(content, layout.separator)):
        with suppress(pl.exceptions.PolarsError, OSError):  # OSError: text that starts as compressed data does
            return pl.read_csv(
                content, has_header=False, separator=layout.separator, skip_lines=layout.skip, infer_schema=False
            )
    return None


def _well_quoted(content: bytes, separator: str) -> bool:
    """Whether every quote opens a cell, closes one or is doubled."""
    characters = np.frombuffer(content, np.uint8)
    allowed, is_open = f'{separator}"\r\n'.encode(), 0
    for start in range(0, len(content), BATCH_BYTES):
        places = np.flatnonzero(characters[start : start + BATCH_BYTES] == ord('"')) + start
        places[is_open::2] -= 1  # what comes before each opening quote,
        places[1 - is_open :: 2] += 1  # and after each closing one
        if characters.take(places, mode="clip").tobytes().translate(None, allowed):
            return False
        is_open = (is_open + len(places)) % 2
    return not is_open


def _read_irregular(content: bytes, layout: Layout, name: str) -> pl.DataFrame:
    rows = _even_rows(content, layout, name)
    batches = iter(lambda: list(islice(rows, BATCH_ROWS)), [])
    return pl.concat(pl.DataFrame(list(zip(*batch, strict=True)), orient="col") for batch in batches)


def _even_rows(content: bytes, layout: Layout, name: str) -> Iterator[list[str]]:
    width = 0
    for line, row in _rows(content, layout, name):
        width = width or len(row)
        if len(row) > width and reach(row) > width:
            raise BarmError(
                f"{name}: the row on line {line} has {reach(row)} cells, but the header on line {layout.skip + 1} has "
                f"{width}; put quotes round cells that hold {layout.separator!r}, or mend the header"
            )
        yield row if len(row) == width else (row + [""] * width)[:width]


def _rows(content: bytes, layout: Layout, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of the line that it starts on."""
    lines, separator = content.splitlines(keepends=True), layout.separator
    padded = f'{separator} "'.encode() in content and not _well_quoted(content, separator)
    reader = csv.reader(
        map(bytes.decode, islice(lines, layout.skip, None)), delimiter=separator, skipinitialspace=padded, strict=True
    )
    while (start := layout.skip + reader.line_num) < len(lines):
        try:
            yield start + 1, next(reader)
        except csv.Error as error:
            if layout.skip + reader.line_num > start + 1 or lines[start].count(b'"') % 2:
                raise BarmError(
                    f"{name}: the row on line {start + 1} has an unclosed quote; "
                    'close it, and write a quote inside a quoted cell as ""'
                ) from error
            yield start + 1, _loosely_quoted(lines[start].decode().rstrip("\r\n"), separator)


def _loosely_quoted(line: str, separator: str) -> list[str]:
    """The cells of a line with spaces after a closing quote, or with a cell such as `"Red" Oakes`, kept as typed."""
    end = re.escape(separator)
    cells = re.findall(rf' *"((?:[^"]|"")*)" *{end}|([^{end}]*){end}', line + separator)
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]


def _under_header(cells: pl.DataFrame) -> pl.DataFrame:
    """Name the columns after the first row. Leave out empty rows, and empty columns that have no name."""
    header, body = [(name or "").strip() for name in cells.row(0)], cells.slice(1)
    empty = pl.int_range(body.height, eager=True)
    for column in body:
        empty = empty.filter(_blank(column.gather(empty)))
    if len(empty):
        body = body.filter(~pl.int_range(pl.len()).is_in(empty.implode()))
    kept = [
        (name or f"column_{number}", column.replace("", None) if (column == "").any() else column)
        for number, (name, column) in enumerate(zip(header, body, strict=True), 1)
        if name or not _blank(column).all()
    ]
    return pl.DataFrame(dict(zip(distinct([name for name, _ in kept]), (column for _, column in kept), strict=True)))


def _blank(cells: pl.Series) -> pl.Series:
    return (cells.str.strip_chars() == "").fill_null(True)


def _name_swallowed_rows(table: pl.DataFrame, layout: Layout, name: str) -> None:
    """Two stray quotes, such as ditto marks, make valid CSV of the rows between them. Say where that seems so."""
    for header in table.columns if table.width > 2 else ():
        column = table[header].alias("")  # Polars takes some names for patterns
        cells = column.filter(column.str.contains("\n", literal=True))
        separators, breaks = (cells.str.count_matches(mark, literal=True) for mark in (layout.separator, "\n"))
        for cell in cells.filter(separators == breaks * (table.width - 1)).head(1):
            message = "%s: the %r of record %d seems to hold whole rows; if so, remove the stray quotes round them"
            log.warning(message, name, header, (column == cell).arg_true()[0] + 1)
