"""Cells of any type, as the text that plugins compare."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import polars as pl

OR = " ‖ "  # stands between the values of a cell, of which any one may agree


def cell_texts(values: pl.Series) -> pl.Series:
    """A column as text, or as lists of text, with blank cells missing."""
    name = values.name
    if name == "*" or (name.startswith("^") and name.endswith("$")):  # Polars takes these for patterns
        values = values.alias(f"{name}'")
    if values.dtype.is_float():  # whole numbers turn into floats wherever a frame has gaps
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if values.dtype == pl.List(pl.String):
        return values
    if values.dtype.is_nested():
        items = pl.Series(values.name, [list(leaves(value)) for value in values.to_list()], pl.List(pl.String))
        return items.list.join(" ").replace("", None) if values.dtype == pl.Struct else items
    return _blank_as_missing(as_text(values).str.strip_chars())


def _blank_as_missing(texts: pl.Series) -> pl.Series:
    return texts.replace("", None) if (texts == "").any() else texts


def unnested(frame: pl.DataFrame, whole: Collection[str | None]) -> pl.DataFrame:
    """Each struct's fields in its place, at any depth. A struct stays whole if a field would take another's name."""
    columns: list[pl.Series] = []
    taken = set(frame.columns)
    for column in frame:
        is_open = column.dtype == pl.Struct and column.name not in whole
        fields = [part.alias(f"{column.name}.{part.name}") for part in column.struct.unnest()] if is_open else []
        parts = unnested(pl.DataFrame(fields), whole)
        columns += parts.get_columns() if parts.width and taken.isdisjoint(parts.columns) else [column]
        taken.update(parts.columns)
    return pl.DataFrame(columns)


def leaves(value: object) -> Iterator[str]:
    """What a list or a struct holds, however deep, without the names of its fields."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set | np.ndarray):
        for part in sorted(value, key=str) if isinstance(value, set) else value:
            yield from leaves(part)
    elif value is not None:
        yield str(value)


def as_text(values: pl.Series) -> pl.Series:
    if values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(values.name, [None if value is None else str(value) for value in values.to_list()], pl.String)
    return values.cast(pl.String)


def joined(columns: Sequence[pl.Series], separator: str = " ") -> pl.Series:
    flat = [column.list.join(separator).replace("", None) if column.dtype == pl.List else column for column in columns]
    if len(flat) == 1:
        return flat[0]
    return _blank_as_missing(pl.select(pl.concat_str(flat, separator=separator, ignore_nulls=True)).to_series())
