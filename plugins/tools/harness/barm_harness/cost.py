"""The time and memory that a stretch of work takes."""

import contextlib
import ctypes
import threading
import time
from collections.abc import Callable
from typing import Self, TypeVar

import numpy as np
import psutil
from attrs import frozen

Value = TypeVar("Value")
_SAMPLE_EVERY = 0.002  # seconds


@frozen
class Cost:
    """Wall time, and the greatest rise in the process's resident memory."""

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
    seen = np.array([*sizes, process.memory_info().rss])
    return value, Cost(seconds, float(np.max(seen - np.minimum.accumulate(seen))) / 1e6)
