"""The order of a table's rows. Ties and the training sample follow it, so it rests on a hash of our own.

Polars' may change with its version.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..basics.parallel import in_chunks, in_parallel
from ..contracts.coded import Coded

Keys = NDArray[np.uint64]

_BASE = 0x9E3779B97F4A7C15
_BATCH_BYTES = 2**17


def content_keys(records: Iterable[pl.Series | Coded]) -> Keys:
    """An evenly spread number per record, which depends on neither the rows' order nor the columns'."""
    columns = [column if isinstance(column, Coded) else Coded.plain(column) for column in records]
    columns.sort(key=lambda column: column.values.name)
    hashes = in_parallel(_hashes, (column.values for column in columns))
    keys = np.zeros(len(columns[0].codes) if columns else 0, np.uint64)

    def mix(part: slice) -> None:
        for column, hashed in zip(columns, hashes, strict=True):
            mixed = keys[part] ^ hashed.take(column.codes[part])
            keys[part] = (mixed ^ mixed >> 32) * _BASE

    in_chunks(mix, len(keys))
    return keys


def _hashes(values: pl.Series) -> Keys:
    """Each value's bytes as the digits of a number in base `_BASE`, lowest first, modulo 2**64."""
    texts = (values.list.join("\2") if values.dtype == pl.List else values).fill_null("\3")
    bounds = np.append(0, np.cumsum(texts.str.len_bytes().to_numpy() + 1, dtype=np.int64))
    cuts = sorted({*np.searchsorted(bounds, np.arange(0, bounds[-1], _BATCH_BYTES)).tolist(), len(texts)})
    longest = np.diff(bounds[cuts]).max(initial=0)
    powers, inverses = (np.cumprod(np.full(longest, base, np.uint64)) for base in (_BASE, pow(_BASE, -1, 2**64)))
    hashes = np.empty(len(texts), np.uint64)

    def fill(batch: tuple[int, int]) -> None:
        first, last = batch
        digits = np.frombuffer(texts[first:last].str.join("\1").cast(pl.Binary).item() + b"\1", np.uint8)
        starts = bounds[first:last] - bounds[first]
        hashes[first:last] = np.add.reduceat(digits * powers[: len(digits)], starts) * inverses.take(starts)

    in_parallel(fill, pairwise(cuts))
    return hashes
