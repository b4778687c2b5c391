"""Records that share a rare key: a value, or two values that are each common. Linear in the rows."""

import numpy as np
from attrs import field, frozen, validators

from barm_core import BlockingMatrix, Table, in_parallel, thread_count

from .keys import key_matrix
from .search import invert, merge, search


@frozen
class RareKeys:
    """Pairs records that share a key held by at most `largest` rows, and keeps each record's `k` best.

    An attribute in `attributes` gives its whole value. One in `words` gives its `rarest` few words. Records that
    agree on more and rarer values are better. With neither named, every attribute gives both.
    """

    attributes: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    rarest: int = field(default=4, validator=validators.gt(0))
    largest: int = field(default=20, validator=validators.gt(1))
    k: int = field(default=6, validator=validators.gt(0))

    def block(self, table: Table) -> BlockingMatrix:
        named = self.attributes or self.words
        whole, words = (table.chosen(names) if names or not named else () for names in (self.attributes, self.words))
        keys, counts = key_matrix(table, whole, words, self.rarest)
        starts = np.append(0, np.cumsum(counts))
        holders = np.empty(starts[-1], np.int32)
        invert(keys, starts[:-1].copy(), holders)
        # Whole numbers, so that a pair weighs the same whichever key finds it.
        weights = (16 * np.log2((len(table) + 1) / counts.clip(1))).astype(np.int32) + 1
        border = table.sides[1].start if table.linking else -1
        threads = thread_count()

        def best_of_share(thread: int) -> np.ndarray:
            best = np.zeros((len(table), self.k), np.int64)
            search(
                keys, weights, starts, holders, int(counts.max(initial=0)), thread, threads, self.largest, border, best
            )
            return best

        best, *others = in_parallel(best_of_share, range(threads))
        while others:
            merge(best, others.pop())
        return BlockingMatrix.from_pairs(table, np.nonzero(best)[0], best[best > 0] & 0xFFFFFFFF)
