"""Threads for kernels that release the GIL."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import polars as pl

_CHUNK, _WORTH_THREADS = 50_000, 1000

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
_most_threads = ContextVar("most_threads", default=2**16)


def thread_count() -> int:
    """Polars' thread count is ours too, so that `POLARS_MAX_THREADS` limits the whole run."""
    return min(pl.thread_pool_size(), _most_threads.get())


@contextmanager
def threads_up_to(count: int) -> Iterator[None]:
    token = _most_threads.set(count)
    try:
        yield
    finally:
        _most_threads.reset(token)


def in_parallel(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """`work` applied to each item, on all cores, in the items' order."""
    items, threads = list(items), thread_count()
    if len(items) == 1 or threads == 1:
        return list(map(work, items))
    pool = ThreadPoolExecutor(threads, initializer=_most_threads.set, initargs=(threads,))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def in_chunks(work: Callable[[slice], Outcome], length: int) -> list[Outcome]:
    """`work` applied on all cores to runs of `range(length)`, short enough for its arrays to stay in the cache."""
    threads = thread_count() if length > _WORTH_THREADS else 1
    return in_parallel(work, slices(length, threads * (length // (threads * _CHUNK) + 1)))


def slices(length: int, parts: int) -> list[slice]:
    """`range(length)` cut into that many even runs, some perhaps empty."""
    return [slice(length * part // parts, length * (part + 1) // parts) for part in range(parts)]
