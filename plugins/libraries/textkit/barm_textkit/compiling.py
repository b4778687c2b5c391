"""How every loop of ours is compiled."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Loop = TypeVar("Loop", bound=Callable[..., Any])


def kernel(loop: Loop) -> Loop:
    """Compile on first use, keep the result on disk, and release the GIL so that threads run side by side."""
    compiler = functools.partial(numba.njit, loop, nogil=True, error_model="numpy")
    try:
        return cast(Loop, compiler(cache=True))
    except RuntimeError:  # neither the package's folder nor the user's cache can be written, so each run compiles
        return cast(Loop, compiler(cache=False))
