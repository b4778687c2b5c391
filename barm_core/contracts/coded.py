"""A column as a list of values and a code per row, so that work on a value is done once."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import polars as pl
from attrs import evolve, frozen
from numpy.typing import NDArray

from ..basics.arrays import Rows


@frozen(eq=False)
class Coded:
    """Row `r` holds `values[codes[r]]`. The values are in no order, and one may be null, unused or listed twice."""

    values: pl.Series
    codes: Rows

    @classmethod
    def plain(cls, column: pl.Series) -> Self:
        """A value per row."""
        return cls(column, np.arange(len(column), dtype=np.int32))

    @classmethod
    def distinct(cls, column: pl.Series) -> Self:
        """Rows share a value where its 64-bit hash is the same."""
        if len(column) == 1:
            return cls.plain(column)
        hashes, bits = column.hash().to_numpy(), len(column).bit_length()
        rows = hashes << bits
        rows |= np.arange(len(column), dtype=np.uint32)
        rows.sort()  # several times as fast as `argsort`
        rows = np.bitwise_and(rows, 2**bits - 1, out=rows).view(np.int64)
        hashes, is_new, codes = hashes.take(rows), np.ones(len(rows), bool), np.empty(len(rows), np.int32)
        np.not_equal(hashes[1:], hashes[:-1], out=is_new[1:])
        firsts, is_first = rows.compress(is_new), np.zeros(len(rows), bool)
        is_first[firsts] = True  # values stay in the column's order, so that their bytes are read from start to end
        numbers = np.cumsum(is_first, dtype=np.int32).take(firsts) - 1
        codes[rows] = np.repeat(numbers, np.diff(np.flatnonzero(is_new), append=len(rows)))
        return cls(column.filter(is_first).rechunk(), codes)  # gathering from many chunks is slow

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The parts' rows, one part after another."""
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.values) for part in parts[:-1])], dtype=np.int32)
        codes = np.concatenate([part.codes + start for part, start in zip(parts, starts, strict=True)])
        return cls(pl.concat([part.values for part in parts], rechunk=True), codes)

    @property
    def counts(self) -> NDArray[np.int64]:
        """How many rows hold each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    @property
    def column(self) -> pl.Series:
        """Each row's value."""
        return self.values[self.codes]

    def take(self, rows: Rows) -> Self:
        taken = evolve(self, codes=self.codes.take(rows))
        return taken if 2 * len(rows) > len(self.values) else self.plain(taken.column)
