"""Columns as a database can hold them."""

import json
from collections.abc import Iterable, Mapping

import polars as pl

SqlTypes = Mapping[type[pl.DataType], str]


def quoted(*parts: str) -> str:
    """A name that SQL takes as a name, whatever is in it."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def distinct(names: Iterable[str], longest: int | None = None) -> list[str]:
    """Names of `longest` bytes at most that differ in more than case. Repeats end in `_2`, `_3` and so on."""
    taken: dict[str, str] = {}
    for name in names:
        spelt, number, ending = (name.replace("\0", "") or "column").encode(), 1, ""
        while (fitted := spelt[: longest and longest - len(ending)].decode(errors="ignore") + ending).lower() in taken:
            number += 1
            ending = f"_{number}"
        taken[fitted.lower()] = fitted
    return list(taken.values())


def storable(frame: pl.DataFrame, types: SqlTypes) -> pl.DataFrame:
    """The columns under their numbers, and as text where the database has no type that holds them unchanged."""
    columns = (column.alias(str(place)) for place, column in enumerate(frame))  # Polars takes some names for patterns
    return pl.DataFrame([column if column.dtype.base_type() in types else _as_text(column) for column in columns])


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Object:
        return pl.Series(column.name, list(map(spelt, column.to_list())), pl.String)
    return column.dt.to_string("iso") if column.dtype.is_temporal() else column.cast(pl.String)


def spelt(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else value.hex() if isinstance(value, bytes) else str(value)
