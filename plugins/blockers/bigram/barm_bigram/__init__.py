"""Bigram indexing: values that share a long enough sub-list of their bigrams, found without listing sub-lists."""

import numpy as np
from attrs import field, frozen, validators

import barm_textkit as textkit
from barm_core import BlockingMatrix, Table

from .joining import join

_ROUNDING = 1e-9  # 0.7 * 90 is not quite 63 in floating point


@frozen
class BigramIndex:
    """A value of k bigrams is filed under each sub-list that keeps their order and `threshold` * k of them.

    Febrl rounds that length down. With `sort`, the bigrams are sorted first and it is rounded up, after Baxter et al.
    """

    attributes: tuple[str, ...] = ()
    threshold: float = field(default=0.7, validator=[validators.gt(0), validators.le(1)])
    padded: bool = True
    sort: bool = False
    window: int = field(default=200, validator=validators.gt(0))
    most: int = field(default=20, validator=validators.gt(0))

    def block(self, table: Table) -> BlockingMatrix:
        def sharing_a_sublist(key: textkit.Key, budget: int) -> textkit.Alike:
            grams = textkit.qgrams(table, key, q=2, pad=int(self.padded), repeats=True)
            share = np.diff(grams.offsets) * self.threshold
            shortest = np.ceil(share - _ROUNDING) if self.sort else np.floor(share + _ROUNDING)
            return join(grams, shortest.clip(1).astype(np.int32), not self.sort, self.window, budget)

        keys = textkit.blocking_keys(table, self.attributes)
        return textkit.composite(table, "bigram", keys, self.most, sharing_a_sublist)
