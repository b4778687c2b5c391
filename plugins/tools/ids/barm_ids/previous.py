"""The last run's result, which is all the state there is."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

from barm_core import BarmError, Input, result_columns

from .names import HIGHEST

Ids = NDArray[np.int64]


@frozen(eq=False)
class Pieces:
    """A table that is read a piece at a time, so that one too large for this machine is never held whole."""

    name: str
    read: Callable[[], Iterable[pl.DataFrame]]

    @classmethod
    def of(cls, given: Input) -> Self:
        return cls(given.name, lambda: [given.frame])

    @property
    def headers(self) -> list[str]:
        return next(iter(self.read())).columns

    def flat(self, whole: Collection[str | None]) -> "Pieces":
        """As `Input.flat`."""
        return Pieces(self.name, lambda: (Input(self.name, frame).flat(whole).frame for frame in self.read()))

    def only(self, wanted: NDArray[np.bool_]) -> pl.DataFrame:
        found, start = [], 0
        for frame in self.read():
            found.append(frame.filter(wanted[start : start + frame.height]))
            start += frame.height
        return pl.concat(found, how="diagonal_relaxed")


@frozen(eq=False)
class Previous:
    """Each row's `cluster`, the `highest` id ever given, and each row's `source` as a place in `source_names`."""

    rows: Pieces
    clusters: Ids
    highest: int
    sources: Ids
    source_names: list[str]

    @classmethod
    def read(cls, data: Any) -> Self:
        """Take a file, a database's table, a frame, or the folder that a cluster wrote."""
        rows = _pieces(data)
        headers = rows.headers
        cluster, *_ = result_columns(headers) or [_last("cluster", headers)]
        if cluster is None:
            raise BarmError(f"{rows.name} has no column 'cluster'; give --previous the result of `barm dedupe`")
        mark, source = _last(HIGHEST, headers), _last("source", headers)
        clusters, highest, sources = [], 0, []
        for frame in rows.read():
            piece = Input(rows.name, frame)
            clusters.append(_ids(piece, cluster, blanks=False))
            highest = max(highest, clusters[-1].max(initial=0), _ids(piece, mark).max(initial=0) if mark else 0)
            names = piece.text(source) if source else pl.repeat("", frame.height, eager=True)
            sources.append(names.cast(pl.String).fill_null("").cast(pl.Categorical))
        named = pl.concat(sources)
        known = named.unique().cast(pl.String).sort()
        places = named.cast(pl.Enum(known)).to_physical().cast(pl.Int64).to_numpy()
        return cls(rows, np.concatenate(clusters), int(highest), places, known.to_list())


def _pieces(data: Any) -> Pieces:
    if not (isinstance(data, str | os.PathLike) and os.path.isdir(data)):
        return Pieces.of(Input.read(data, "the previous result"))
    if not (parts := sorted(Path(data).glob("*.parquet"))):
        raise BarmError(f"{data} holds no Parquet files; give --previous the result of `barm dedupe`")
    return Pieces(Path(data).name, lambda: (Input.read(part, part.name).frame for part in parts))


def _last(name: str, headers: list[str]) -> str | None:
    """Each run puts `barm_` before a name of ours that its input already has."""
    return max((header for header in headers if re.fullmatch(f"(barm_)*{name}", header)), key=len, default=None)


def _ids(piece: Input, column: str, blanks: bool = True) -> Ids:
    texts = piece.text(column)
    numbers = texts.str.strip_suffix(".0").cast(pl.Int64, strict=False)
    wrong = ~numbers.is_between(1, 2**53).fill_null(False) & (texts.is_not_null() | (not blanks))
    if wrong.any():
        raise BarmError(
            f"{piece.name} has {texts.filter(wrong)[0] or 'a blank'!r} in its column {column!r}, which is no id of "
            "ours; give --previous the result as it was written"
        )
    return numbers.fill_null(0).to_numpy()
