"""pandas frames to Polars, and results back. The user's columns come from their frames, to keep index and types."""

from collections.abc import Sequence
from typing import Any

import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import polars as pl

from barm_core import Input, Plan, leaves, shared_headers

from .converting import pandas_column, polars_column


def to_polars(frame: Any) -> pl.DataFrame:
    """Whatever is not a number, a truth value, a time or a list is compared as text."""
    if not frame.columns.is_unique:
        raise ValueError(f"it has two columns named {frame.columns[frame.columns.duplicated()][0]!r}; rename one")
    others = [column for column, kind in frame.dtypes.items() if kind.kind not in "biufM"]
    lists = [column for column in others if any(map(pd.api.types.is_list_like, frame[column].dropna().head(1)))]
    plain = frame.astype(dict.fromkeys(others, "string"))
    return pl.DataFrame(
        {str(name): _nested(frame[name]) if name in lists else polars_column(plain[name]) for name in frame.columns}
    )


def _nested(column: Any) -> pl.Series:
    """Lists of text, or a struct if every cell is a dict."""
    cells = column.astype(object).where(column.notna(), None)
    if all(isinstance(cell, dict) for cell in column.dropna()) and any(cells):
        return to_polars(pd.DataFrame([cell or {} for cell in cells], dtype=object)).to_struct(str(column.name))
    return pl.Series(str(column.name), [list(leaves(cell)) for cell in cells], pl.List(pl.String))


def from_polars(frame: pl.DataFrame) -> Any:
    return pd.DataFrame({column.name: pandas_column(column) for column in frame}, copy=False)


def entities(result: pl.DataFrame, inputs: Sequence[Input], added: int) -> Any:
    """A single frame keeps its index, so that `frame["cluster"] = entities["cluster"]` lines up."""
    records = _stacked(result, inputs, [given.original for given in inputs])
    return pd.concat([records, from_polars(result[:, -added:]).set_axis(records.index)], axis=1)


def pairs(result: pl.DataFrame, members: pl.DataFrame, inputs: Sequence[Input], plan: Plan, linking: bool) -> Any:
    bodies = [
        given.original.iloc[:, [name != source.id for name in given.frame.columns]]
        for given, source in zip(inputs, plan.sources, strict=True)
    ]
    sides = bodies if linking else [_stacked(None, inputs, bodies)] * 2
    blocks = [from_polars(result[["left_id", "right_id", "score", "review"]])]
    for side, body, start in zip(("left", "right"), sides, (0, len(bodies[0]) * linking), strict=True):
        rows = (members[f"{side}_member"].cast(pl.Int64) - start).fill_null(-1).to_numpy()
        records = _allowing_gaps(body) if (rows < 0).any() else body
        blocks.append(records.reset_index(drop=True).reindex(rows).reset_index(drop=True))
    return pd.concat(blocks, axis=1).set_axis(result.columns, axis=1)


def _stacked(result: pl.DataFrame | None, inputs: Sequence[Input], frames: list[Any]) -> Any:
    if len(frames) == 1:
        return frames[0]
    labels = {str(label): label for frame in frames for label in frame.columns}  # pandas takes more than text for one
    headers = shared_headers([list(map(str, frame.columns)) for frame in frames])
    alike = (frame.set_axis(list(map(labels.get, names)), axis=1) for frame, names in zip(frames, headers, strict=True))
    records = pd.concat(map(_allowing_gaps, alike), ignore_index=True)
    names = [given.name for given in inputs for _ in range(given.frame.height)]
    return pd.concat([pd.Series(names, name=None if result is None else result.columns[0]), records], axis=1)


def _allowing_gaps(frame: Any) -> Any:
    """A gap would turn whole numbers into floats, which round long ones."""
    return frame.astype({c: frame[c].convert_dtypes().dtype for c, kind in frame.dtypes.items() if kind.kind in "biu"})
