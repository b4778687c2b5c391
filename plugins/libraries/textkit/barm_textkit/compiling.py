"""How every loop of ours is compiled."""

# mypy: allow-untyped-calls

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.cpython.hashing  # it registers a secret that cached code may need
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

from barm_core import progress

Loop = TypeVar("Loop", bound=Callable[..., Any])

# Inlining spares a call between kernels the counting of references to its arrays.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}
_SOURCES = map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))
_OWN_KERNELS = hashlib.sha256(b"".join(text for text in _SOURCES if b"@kernel" in text or b"@numba" in text)).digest()


class _Cache(FunctionCache):
    """Numba's cache on disk. Its own would keep the code of our kernels, stale, inside the kernels that call them."""

    def _index_key(self, *arguments: Any) -> tuple[Any, ...]:
        return *super()._index_key(*arguments), _OWN_KERNELS

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own would first import the whole compiler, and SciPy with it. Compiled code needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if found := self._load_overload(signature, context):
                return found
        progress("Compiling")
        return None


def kernel(loop: Loop) -> Loop:
    """Compile on first use, keep the result on disk, and release the GIL so that threads run side by side."""
    compiled: Any = numba.njit(loop, **_OPTIONS)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache can be written
        compiled._cache = _Cache(loop)
    return cast(Loop, compiled)
