"""How a command's process manages its memory. A program that uses the Python API is left to decide for itself."""

import ctypes
import os
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # as in glibc's malloc.h


def reuse_freed_memory() -> None:
    """One heap for all threads, which keeps what is freed. Clearing fresh pages would take a tenth of a large run.

    Arrays over 32 MB still go back to the system, since their holes would raise the peak.
    """
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1")  # Polars has jemalloc, and reads this when it is imported
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for setting, value in {_ARENA_MAX: 1, _MMAP_THRESHOLD: 2**25, _TRIM_THRESHOLD: 2**28}.items():
            mallopt(setting, value)
