"""The cells under a header, as a table with distinct names and no empty rows. Whatever else is left out is named."""

import logging
from collections.abc import Sequence
from itertools import count

import polars as pl

from .footers import footer_rows
from .layout import Layout

log = logging.getLogger("barm")


def distinct(names: Sequence[str]) -> list[str]:
    """A name that repeats takes the first free number: `phone`, `phone_2`."""
    taken, given = set(names), dict[str, None]()
    for name in names:
        if name in given:
            name = next(free for number in count(2) if (free := f"{name}_{number}") not in taken)
            taken.add(name)
        given[name] = None
    return list(given)


def header_and_start(layout: Layout, name: str) -> tuple[list[str], int]:
    """The columns' names, and how many rows they take. If the layout's first row is a record: blank names, and 0."""
    first, place = layout.header.cells, layout.skip + 1
    if layout.titles and len(layout.titles[-1].filled) > 1:  # a cell that spans both rows is stored in the upper
        first = _under(layout.titles[-1].cells, first)
    if layout.titles:
        titles = " / ".join(cell for title in layout.titles for cell in title.filled)
        log.warning("%s: the table starts on line %d; left out what is above it: %.200r", name, place, titles)
    if layout.has_second_header:
        log.warning("%s: line %d names groups of columns, so the next one is read as the header too", name, place)
        return _under(first, layout.body[0].cells[: layout.width]), 2 + layout.body[
            0
        ].lines.start - layout.header.lines.stop
    verdict, shown = layout.has_header, ", ".join(layout.header.filled)
    if verdict is False:
        message = "%s: line %d, %.80r, is read as a record; if it is the header, put `name` or `id` in it"
        log.warning(message, name, place, shown)
        return [""] * len(first), 0
    if verdict is None:
        log.warning("%s: line %d, %.80r, is read as the header; if it is a record, add a header", name, place, shown)
    return [cell.strip() for cell in first], 1


def _under(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    return [own.strip() or "".join(upper[at : at + 1]).strip() for at, own in enumerate(lower)]


def tidied(header: Sequence[str], body: pl.DataFrame, name: str) -> pl.DataFrame:
    """Name the columns. Leave out empty rows, copies of the header, the footer, and empty columns with no name."""
    empty = _rows_of(body, [""] * len(header))
    if footer := footer_rows(body, empty):
        shown = " / ".join(", ".join(str(cell) for cell in body.row(row) if cell) for row in footer[:5])
        log.warning("%s: left out as totals or notes, and not records: %.200r", name, shown)
    body = _without(body, pl.concat([empty, pl.Series(footer, dtype=empty.dtype)]))
    if sum(map(bool, header)) > 1 and len(copies := _rows_of(body, header)):
        log.warning("%s: left out the header where it comes again, first after record %d", name, copies[0])
        body = _without(body, copies)
    kept = [
        (title or f"column_{number}", _with_gaps(column))
        for number, (title, column) in enumerate(zip(header, body, strict=True), 1)
        if title or not _holds(column, "").all()
    ]
    return pl.DataFrame(dict(zip(distinct([title for title, _ in kept]), (column for _, column in kept), strict=True)))


def _rows_of(body: pl.DataFrame, cells: Sequence[str]) -> pl.Series:
    """Where a row has these cells. Each column is asked only about the rows that are still in question."""
    first, *others = zip(body, cells, strict=True)
    rows = _holds(*first).arg_true()
    for column, cell in others:
        if len(rows):
            rows = rows.filter(_holds(column.gather(rows), cell))
    return rows


def _holds(column: pl.Series, cell: str) -> pl.Series:
    if column.dtype != pl.String:
        return column.is_null() & (not cell)
    return (column.str.strip_chars() == cell).fill_null(not cell)


def _without(body: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    return body.filter(~pl.int_range(pl.len()).is_in(rows.implode())) if len(rows) else body


def _with_gaps(column: pl.Series) -> pl.Series:
    return column.replace("", None) if column.dtype == pl.String and (column == "").any() else column
