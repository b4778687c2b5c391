"""JSON Lines, or an array of objects, to a table. Polars reads most files; `json` reads the rest or finds the fault."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from types import NoneType
from typing import Any

import polars as pl

from barm_core import BarmError

from .cells import as_json

_EXACT = 2**53  # a float holds every whole number up to this


def read_records(content: bytes, name: str) -> pl.DataFrame:
    is_array = bool(re.match(rb"\s*\[\s*[{\]]", content))
    if not is_array and name.lower().endswith(".json"):
        content, is_array = _unwrapped(content)
    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        table = (pl.read_json if is_array else pl.read_ndjson)(content, infer_schema_length=None)
        if table.width and not _may_differ(table, content, is_array):
            return table
    table = _table(list(_records(content, name, is_array)))
    if not table.width:
        raise BarmError(f"{name} is empty; name a file with a JSON object on each line")
    return table


def _may_differ(table: pl.DataFrame, content: bytes, is_array: bool) -> bool:
    """Polars rounds a long whole number that shares its key with a float. In an array it also takes `true` for 1."""
    columns = list(_innermost(table))
    if any(column.dtype.is_float() and (column.abs() >= _EXACT).any() for column in columns):
        return True
    truths = sum(column.count() for column in columns if column.dtype == pl.Boolean)
    return is_array and len(re.findall(rb"[:,\[]\s*(?:true|false)\s*[,}\]]", content)) > truths


def _innermost(columns: Iterable[pl.Series]) -> Iterator[pl.Series]:
    for column in columns:
        if column.dtype == pl.Struct:
            yield from _innermost(column.struct.unnest())
        elif column.dtype == pl.List:
            yield from _innermost([column.alias("").explode()])
        else:
            yield column.alias("")  # Polars takes some names for patterns


def _table(records: Sequence[dict[str, Any]]) -> pl.DataFrame:
    keys = dict.fromkeys(key for record in records for key in record)
    return pl.DataFrame({key: _column([record.get(key) for record in records]) for key in keys})


def _column(values: list[Any]) -> pl.Series:
    """In the one type that holds every value unchanged, or else as text."""
    types = set(map(type, values)) - {NoneType}
    if types == {dict} and any(values):
        objects = _table([value or {} for value in values]).to_struct()
        return pl.select(pl.when(pl.Series([value is not None for value in values])).then(objects)).to_series()
    wholes = [abs(value) for value in values if type(value) is int]
    if types in ({bool}, {float}) or (types == {int} and max(wholes) < 2**63):
        return pl.Series(values)
    if types == {int, float} and max(wholes) <= _EXACT:
        return pl.Series(values, dtype=pl.Float64, strict=False)
    return pl.Series(list(map(_text, values)), dtype=pl.String)


def _unwrapped(content: bytes) -> tuple[bytes, bool]:
    """The records of one object that holds them, as a web service's `{"data": [...]}` or pandas' columns do."""
    try:
        members = json.loads(content)
        lists = [
            value for value in members.values() if value and isinstance(value, list) and isinstance(value[0], dict)
        ]
    except (ValueError, AttributeError, RecursionError):  # an object on each line, or a fault that is named later
        return content, False
    if len(lists) == 1:
        return json.dumps(lists[0]).encode(), True
    if members and all(isinstance(column, dict) for column in members.values()):
        rows = dict.fromkeys(row for column in members.values() for row in column)
        if all(row.isdigit() for row in rows):
            return json.dumps(
                [{name: column.get(row) for name, column in members.items()} for row in rows]
            ).encode(), True
        return json.dumps([{"id": key} | record for key, record in members.items()]).encode(), True
    return content, False


def _records(content: bytes, name: str, is_array: bool) -> Iterator[dict[str, Any]]:
    for number, line in enumerate([content] if is_array else content.splitlines(), 1):
        try:
            found = json.loads(line, parse_constant=lambda _: None) if line.strip() else {}  # Python writes NaN
        except json.JSONDecodeError as error:
            raise BarmError(
                f"{name}: line {number + error.lineno - 1} is not valid JSON at character {error.colno}; "
                "mend it, and write each record as one object on one line"
            ) from error
        for place, record in enumerate(found if is_array else [found] if line.strip() else [], number):
            if not isinstance(record, dict):
                where = f"item {place}" if is_array else f"line {place}"
                raise BarmError(f'{name}: {where} is not a JSON object; write each record as {{"column": value}}')
            yield record


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else as_json(value)
