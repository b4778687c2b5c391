"""The time and memory that a stretch of work takes."""

import contextlib
import ctypes
import threading
import time
from collections.abc import Callable
from typing import Self, TypeVar

import psutil  # type: ignore[import-untyped]
from attrs import frozen

Value = TypeVar("Value")
_SAMPLE_EVERY = 0.002  # seconds


@frozen
class Cost:
    """Wall time, and how far the process's resident memory rose above where it started."""

    seconds: float = 0.0
    megabytes: float = 0.0

    def __add__(self, later: Self) -> Self:
        return type(self)(self.seconds + later.seconds, max(self.megabytes, later.megabytes))


def metered(work: Callable[[], Value]) -> tuple[Value, Cost]:
    # glibc keeps what earlier work freed, and reusing that would look like needing nothing.
    with contextlib.suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
    process, finished = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not finished.wait(_SAMPLE_EVERY):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    try:
        value = work()
    finally:
        finished.set()
    seconds = time.perf_counter() - start
    return value, Cost(seconds, (max(*sizes, process.memory_info().rss) - sizes[0]) / 1e6)
