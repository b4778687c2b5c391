"""How every loop of ours is compiled."""

# mypy: allow-untyped-calls

import functools
import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.cpython.hashing  # it registers a secret that cached code may need
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime.nrt import rtsys

from barm_core import progress

Loop = TypeVar("Loop", bound=Callable[..., Any])

# Inlining spares a call between kernels the counting of references to its arrays.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}


@functools.cache
def _digest(package: str) -> bytes:
    """Of all the package's source, since a kernel takes in the constants and the kernels of other files."""
    folders = getattr(sys.modules.get(package), "__path__", ())
    files = sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()


class _Cache(FunctionCache):
    """Numba's cache on disk. Its own keeps a kernel's stale code inside those that call it, and fails on any damage."""

    def __init__(self, loop: Callable[..., Any]) -> None:
        super().__init__(loop)
        self.sources = {_digest(module.partition(".")[0]) for module in (__name__, loop.__module__)}

    def _index_key(self, *arguments: Any) -> tuple[Any, ...]:
        caches = (
            vars(value)["_cache"] for value in self._py_func.__globals__.values() if isinstance(value, Dispatcher)
        )
        imported = (cache.sources for cache in caches if isinstance(cache, _Cache))
        return *super()._index_key(*arguments), *sorted(self.sources.union(*imported))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own would first import the whole compiler, and SciPy with it. Compiled code needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if found := self._load_overload(signature, context):
                return found
        progress("Compiling")
        return None

    @contextmanager
    def _guard_against_spurious_io_errors(self) -> Iterator[None]:
        """After a damaged file or a full disk, the index is not to be trusted. The kernel is compiled all the same."""
        try:
            yield
        except Exception:  # unpickling can raise any kind
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()


def kernel(loop: Loop) -> Loop:
    """Compile on first use, keep the result on disk, and release the GIL so that threads run side by side."""
    compiled: Any = numba.njit(loop, **_OPTIONS)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache can be written
        compiled._cache = _Cache(loop)
    return cast(Loop, compiled)
