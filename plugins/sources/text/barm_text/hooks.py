"""The answers that `text` gives."""

import polars as pl

from barm_core import hookimpl


@hookimpl
def barm_kinds() -> list[str]:
    return ["spelling"]


@hookimpl
def barm_standardise(kind: str, values: pl.Series) -> pl.Series | None:
    """A spelling stays as it is: its capitals show an acronym, and NA is a name here, not a placeholder."""
    return values if kind == "spelling" else None
