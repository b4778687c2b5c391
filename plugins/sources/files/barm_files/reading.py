"""UTF-8 to a table of text. Polars reads a file that keeps to RFC 4180; `csv` reads the rest, or finds the fault."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import polars as pl

from barm_core import BarmError

from .layout import SAMPLE_LINES, Layout, find_layout, reach
from .tidying import header_and_start, tidied

BATCH_ROWS = 20_000
BATCH_BYTES = 250_000
log = logging.getLogger("barm")


def read_table(content: bytes, name: str, usual_separator: str) -> pl.DataFrame:
    csv.field_size_limit(2**31 - 1)  # it has no setting per reader, and stops at 128 kB
    layout = find_layout(_first_lines(content), name, usual_separator)
    cells = _read_regular(content, layout)
    spans_lines = b'"' in content and (cells is None or content.count(b"\n") > layout.skip + cells.height)
    if spans_lines and (mended := _with_ditto_marks_quoted(content, layout)):
        return read_table(mended, name, layout.separator)
    if cells is None:
        cells = _read_irregular(content, layout, name)
    header, start = header_and_start(layout, name)
    table = tidied(header, cells.slice(start), name)
    if spans_lines:
        _name_swallowed_rows(table, layout, name)
    return table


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


def _with_ditto_marks_quoted(content: bytes, layout: Layout) -> bytes | None:
    """Two cells of one quote each would swallow the rows between them. They are text if each stands in a whole row."""
    separator = re.escape(layout.separator).encode()
    ditto = re.compile(rb'"(?<![^%s\r\n]")(?![^%s\r\n])' % (separator, separator))
    if not ditto.search(content):
        return None
    lines = content.splitlines(keepends=True)
    for at, line in enumerate(lines):
        if ditto.search(line) and not (_well_quoted(line, layout.separator) and _fits(line, layout)):
            lines[at] = ditto.sub(b'""""', line)
            if not _fits(lines[at], layout) or not line.strip(b'"\r\n ' + layout.separator.encode()):
                return None
    mended = b"".join(lines)
    return mended if mended != content and _well_quoted(mended, layout.separator) else None


def _fits(line: bytes, layout: Layout) -> bool:
    return len(next(csv.reader([line.decode()], delimiter=layout.separator))) == layout.width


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


def _name_swallowed_rows(table: pl.DataFrame, layout: Layout, name: str) -> None:
    """Two stray quotes make valid CSV of the rows between them. Say where that seems so."""
    for header in table.columns if table.width > 1 else ():
        column = table[header].alias("")  # Polars takes some names for patterns
        cells = column.filter(column.str.contains("\n", literal=True))
        separators, breaks = (cells.str.count_matches(mark, literal=True) for mark in (layout.separator, "\n"))
        for cell in cells.filter((separators == breaks * (table.width - 1)) & (separators > 1)).head(1):
            message = "%s: the %r of record %d seems to hold whole rows; if so, remove the stray quotes round them"
            log.warning(message, name, header, (column == cell).arg_true()[0] + 1)
