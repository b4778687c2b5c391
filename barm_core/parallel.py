"""Threads for kernels that release the GIL, and partitions that a plugin may run elsewhere."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import polars as pl

from . import registry

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def thread_count() -> int:
    """Polars' thread count is ours too, so that `POLARS_MAX_THREADS` limits the whole run."""
    return pl.thread_pool_size()


def in_parallel(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """`work` applied to each item, on all cores, in the items' order."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def run_partitions(work: Callable[[Any], Any], partitions: Sequence[Any]) -> list[Any]:
    outcomes: list[Any] | None = registry.hooks().barm_run_partitions(work=work, partitions=partitions)
    return list(map(work, partitions)) if outcomes is None else outcomes


def slices(length: int, parts: int) -> list[slice]:
    """`range(length)` cut into that many even runs, some perhaps empty."""
    return [slice(length * part // parts, length * (part + 1) // parts) for part in range(parts)]
