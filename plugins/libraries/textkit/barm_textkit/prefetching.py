"""On a large table, loops mostly wait for memory. These let a kernel ask for it some turns early."""

# mypy: allow-untyped-calls

from typing import Any

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils
from numpy.typing import NDArray

from barm_core import Rows

AHEAD = 16  # turns of a loop between asking for memory and reading it


@numba.extending.intrinsic
def _hint(_: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        parts = context.make_array(array)(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(parts.strides, 0))
        address = cgutils.pointer_add(builder, parts.data, offset, cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, to keep, and data

    return numba.void(array, numba.intp), generate


prefetch: Any = _hint  # (array, place): fetch that item or row. Any place is harmless.


@numba.extending.register_jitable(inline="always")
def look_ahead(offsets: NDArray[np.integer], items: NDArray[Any], codes: Rows, turn: int) -> None:
    """In a loop over `codes`, prefetch their `items` for the turns to come."""
    prefetch(offsets, codes[min(turn + AHEAD, len(codes) - 1)])
    code = codes[min(turn + AHEAD // 2, len(codes) - 1)]
    start, end = np.int64(offsets[code]), np.int64(offsets[code + 1])
    for quarters in range(5):
        prefetch(items, start + ((end - start) * quarters >> 2))
