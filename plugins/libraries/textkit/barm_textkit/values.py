"""A column as its distinct cleaned values, so that work is done per value and not per row."""

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

from barm_core import Coded, Counts, Rows, Statistics, Table

from .cleaning import Bytes, Offsets, Texts, clean
from .compiling import kernel
from .prefetching import AHEAD, prefetch

Keys = NDArray[np.uint64]


@frozen(eq=False)
class Values:
    """Row `r` holds `texts[codes[r]]`, or nothing if its code is -1. `seen` counts the rows of each text."""

    name: str
    codes: Rows
    texts: Texts
    seen: Counts

    @classmethod
    def of(cls, name: str, column: pl.Series | Coded) -> "Values":
        """Texts are numbered as they appear in the rows."""
        coded = column if isinstance(column, Coded) else Coded.plain(column)
        cleaned, used = clean(coded.values), np.empty(len(coded.values) + 1, np.int32)
        rows = np.zeros(len(cleaned), np.int32)
        used = used[: _tally(coded.codes, rows, used)]
        found, texts, keys = intern(cleaned.data, cleaned.offsets.take(used), cleaned.offsets.take(used + 1))
        numbers = np.empty(len(cleaned), np.int32)
        numbers[used] = found
        counts = np.bincount(found + 1, rows.take(used), len(texts) + 1)[1:].astype(np.int64)
        return cls(name, numbers.take(coded.codes), texts, Counts(keys, counts, len(coded.codes)))

    def counts(self, statistics: Statistics) -> Counts:
        """`seen`, but over all rows, of which this table may be a part."""
        return statistics.counts(self.name, self.seen)


def values(table: Table, attributes: tuple[str, ...]) -> Values:
    """The attributes' cleaned text, joined by spaces if there are several."""
    name = f"values of {' + '.join(attributes)}"
    return table.view(("textkit", "values", attributes), lambda: Values.of(name, table.coded(*attributes)))


def intern(data: Bytes, starts: Offsets, ends: Offsets) -> tuple[Rows, Texts, Keys]:
    """Number the distinct spans of `data` as they appear. Their keys are the same in any table; empty spans get -1."""
    starts, ends = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
    hashes, keys = np.empty(len(starts), np.uint64), np.empty(len(starts), np.uint64)
    codes = np.empty(len(starts), np.int32)
    slots = np.full(1 << (len(starts) * 3 // 2 + 1).bit_length(), -1, np.int32)
    kept, offsets = np.empty(len(data), np.uint8), np.zeros(len(starts) + 1, np.int64)
    count = _intern(data, starts, ends, hashes, slots, codes, keys, kept, offsets)
    for array, length in (kept, offsets[count]), (offsets, count + 1), (keys, count):
        array.resize(length, refcheck=False)  # in place
    return codes, Texts(kept, offsets), keys


@kernel
def _tally(codes: Rows, rows: Rows, used: Rows) -> int:
    """Count each code's rows, and list the codes as they appear."""
    count = 0
    for code in codes:
        used[count] = code
        count += rows[code] == 0
        rows[code] += 1
    return count


@kernel
def _slot(key: np.uint64, mask: int) -> np.int64:
    return np.int64((key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & mask


@kernel
def _intern(
    data: Bytes,
    starts: Offsets,
    ends: Offsets,
    hashes: Keys,
    slots: Rows,
    codes: Rows,
    keys: Keys,
    kept: Bytes,
    offsets: Offsets,
) -> int:
    last = len(starts) - 1
    for span in range(len(starts)):
        prefetch(data, starts[min(span + AHEAD, last)])
        prefetch(data, ends[min(span + AHEAD, last)])
        key = np.uint64(0xCBF29CE484222325)  # FNV-1a
        for at in range(np.uint64(starts[span]), np.uint64(ends[span])):
            key = (key ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        hashes[span] = key
    count, mask = 0, len(slots) - 1
    for span in range(len(starts)):
        prefetch(slots, _slot(hashes[min(span + AHEAD, last)], mask))
        prefetch(data, starts[min(span + AHEAD, last)])
        prefetch(data, ends[min(span + AHEAD, last)])
        if starts[span] == ends[span]:
            codes[span] = -1
            continue
        key = hashes[span]
        slot = _slot(key, mask)
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            start, end, length = np.uint64(starts[span]), np.uint64(offsets[count]), ends[span] - starts[span]
            for at in range(np.uint64(length)):
                kept[end + np.uint64(at)] = data[start + np.uint64(at)]
            slots[slot], keys[count], offsets[count + 1] = count, key, offsets[count] + length
            count += 1
        codes[span] = slots[slot]
    return count
