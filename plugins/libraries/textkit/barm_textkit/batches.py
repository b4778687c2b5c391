"""Work on a long column a batch at a time: on all cores, and with its working copies in the cache."""

from collections.abc import Callable
from typing import TypeVar

import polars as pl

from barm_core import in_parallel, slices

_BATCH = 30_000  # values, enough to repay compiling a pattern

Outcome = TypeVar("Outcome")


def in_batches(work: Callable[[slice], Outcome], length: int) -> list[Outcome]:
    return in_parallel(work, slices(length, length // _BATCH + 1))


def rewritten(values: pl.Series, rewrite: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`rewrite(values)`, where each value's outcome depends on no other."""
    return pl.concat(in_batches(lambda part: rewrite(values[part]), len(values)), rechunk=True)
