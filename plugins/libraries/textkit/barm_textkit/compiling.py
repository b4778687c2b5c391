"""How every loop of ours is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Loop = TypeVar("Loop", bound=Callable[..., Any])


def kernel(loop: Loop) -> Loop:
    """Compile on first use, keep the result on disk, and release the GIL so that threads run side by side."""
    return cast(Loop, numba.njit(cache=True, nogil=True, error_model="numpy")(loop))
