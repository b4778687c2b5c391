"""Sizes past which a run is refused, since it would take hours or all the memory. docs/limits.md states them."""

import polars as pl

from ..basics.errors import BarmError

MOST_COLUMNS = 5_000
LONGEST_CELL = 16_000_000  # bytes
MOST_LISTED, MOST_LISTED_PER_ROW = 10_000_000, 10


def check_table(name: str, frame: pl.DataFrame) -> None:
    if frame.width > MOST_COLUMNS:
        raise BarmError(
            f"{name} has {frame.width:,} columns, and the limit is {MOST_COLUMNS:,}; keep those that describe a record"
        )
    for column in frame:
        if column.dtype == pl.String and (long := column.alias("").str.len_bytes() > LONGEST_CELL).any():
            raise BarmError(
                f"{name} has a cell of more than {LONGEST_CELL // 10**6} MB in row {long.arg_true()[0] + 1} of "
                f"{column.name!r}; shorten it, or leave that column out of the table"
            )


def check_listing(pairs: int, rows: int) -> None:
    """The pairs within an entity grow with the square of its size."""
    if pairs > max(MOST_LISTED, MOST_LISTED_PER_ROW * rows):
        raise BarmError(
            f"{pairs:,} pairs are too many to list, because many rows are one entity; "
            "`barm dedupe` takes the same tables, and gives each row its entity instead"
        )
