"""What is asked, under the reference's own headers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

import barm_core as barm
from barm_core import BarmError, Input

from .reference import Reference

_SAMPLE = 2000  # records of the reference from which the planner pairs the columns


def plain(header: object) -> str:
    return re.sub(r"[\s_]", "", str(header).casefold())


def of_records(records: Sequence[Mapping[str, Any] | str], reference: Reference) -> pl.DataFrame:
    """Each record may have any of the compared columns, and others, which are passed over. A text is a name."""
    known = {plain(header): header for header in reference.compared}
    rows = [_cells(record, known, reference) for record in records]
    headers = [header for header in reference.compared if any(header in row for row in rows)]
    return pl.DataFrame({header: _column([row.get(header) for row in rows]) for header in headers})


def named(name: str, reference: Reference) -> dict[str, Any]:
    """A record that has only this name."""
    return dict(zip(reference.naming, split_name(name, len(reference.naming)), strict=False))


def _cells(record: Mapping[str, Any] | str, known: dict[str, str], reference: Reference) -> dict[str, Any]:
    if isinstance(record, str):
        return named(record, reference)
    if not hasattr(record, "items"):
        raise BarmError(
            f"a record is a dict of columns or a text, not a {type(record).__name__}; for a table, use `lookup`"
        )
    cells = {known[plain(key)]: value for key, value in _flat(record, known) if plain(key) in known}
    if not cells:
        raise BarmError(f"the record has none of the compared columns; give some of {', '.join(reference.compared)}")
    return cells


def _flat(record: Mapping[str, Any], known: dict[str, str], prefix: str = "") -> list[tuple[str, Any]]:
    cells = []
    for key, value in record.items():
        opened = isinstance(value, Mapping) and plain(f"{prefix}{key}") not in known
        cells += _flat(value, known, f"{prefix}{key}.") if opened else [(f"{prefix}{key}", value)]
    return cells


def _column(cells: list[Any]) -> pl.Series:
    """Each cell becomes text by itself, or its neighbours would decide its type."""
    return pl.Series(
        [cell if cell is None or isinstance(cell, str) else as_text(cell) for cell in cells], dtype=pl.String
    )


def as_text(cell: Any) -> str | None:
    if type(cell) is int:
        return str(cell)
    if type(cell).__name__ in ("NAType", "NaTType"):  # pandas' blanks
        return None
    text = Input("the record", pl.DataFrame({"cell": [cell]}, strict=False)).text("cell")
    found: str | None = (text.list.join("; ") if text.dtype == pl.List else text).item()
    return found


def split_name(name: str, parts: int) -> list[str | None]:
    """For a reference that has a name in several columns, the last word is the last of them."""
    if parts == 1:
        return [name]
    last, comma, rest = name.partition(",")
    first, last = (rest, last) if comma else name.strip().rpartition(" ")[::2]
    return [first or None, *[None] * (parts - 2), last]


def as_reference(rows: Input, reference: Reference, match: Sequence[str]) -> pl.DataFrame:
    """Columns pair by their headers. If that leaves some over on both sides, the planner pairs those."""
    flat, own = rows.flat(reference.compared).frame, {plain(header): header for header in reference.compared}
    columns = {own[plain(column.name)]: column for column in flat if plain(column.name) in own}
    if match or (len(columns) < min(len(own), flat.width) and flat.height):
        sample = Input(reference.name, reference.records.whole.gather_every(len(reference) // _SAMPLE + 1))
        ours, theirs = barm.infer_plan(rows, sample, match=match, id=(None, reference.source.id)).sources
        for name, headers in theirs.columns.items():
            if given := ours.columns.get(name):
                columns |= _respelt([rows.text(header) for header in given], headers)
    if not (columns := {header: columns[header] for header in reference.compared if header in columns}):
        raise BarmError(
            f"{rows.name} has none of the columns that {reference.name} compares; pair some with --match A=B"
        )
    return pl.DataFrame(columns)


def _respelt(given: list[pl.Series], headers: Sequence[str]) -> dict[str, pl.Series]:
    if len(given) == len(headers):
        return dict(zip(headers, given, strict=True))
    text = pl.select(pl.concat_str([column.cast(pl.String) for column in given], separator=" ", ignore_nulls=True))
    parts = [split_name(name or "", len(headers)) for name in text.to_series()]
    return {header: pl.Series([part[at] for part in parts], dtype=pl.String) for at, header in enumerate(headers)}
