"""Values as sparse vectors of tokens, and the one loop that every bag measure runs on."""

from enum import IntEnum
from typing import Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Floats, Rows, Statistics

from .scoring import Longs


class Term(IntEnum):
    """What a shared token adds, given its weights in the two values."""

    SMALLER = 0
    PRODUCT = 1
    JENSEN_SHANNON = 2
    FELLEGI_SUNTER = 3


@frozen(eq=False)
class Vectors:
    """Value `v` holds each of `tokens[offsets[v] : offsets[v + 1]]` once, with a weight.

    A value's tokens stand in the order of their stable keys, which `ranks` follows. So a sum over them is the same to
    the last bit in any table or partition, and whichever value comes first.
    """

    bags: textkit.Bags
    offsets: Longs
    tokens: Rows
    ranks: Rows
    weights: Floats

    @classmethod
    def counting(cls, bags: textkit.Bags) -> Self:
        """Weighted by how often the value holds the token."""
        by_key = np.argsort(bags.seen.keys).astype(np.int32)
        starts = np.arange(len(bags.offsets), dtype=np.int64) << 32
        entries = np.repeat(starts[:-1], np.diff(bags.offsets)) | np.argsort(by_key)[bags.tokens]
        entries, counts = np.unique(entries, return_counts=True)
        ranks = (entries & 0xFFFFFFFF).astype(np.int32)
        return cls(bags, np.searchsorted(entries, starts), by_key[ranks], ranks, counts.astype(np.float64))

    @property
    def codes(self) -> Rows:
        """Each row's value, or -1 if it has none or that has no tokens."""
        has_tokens = np.append(np.diff(self.offsets) > 0, False)
        return np.where(has_tokens[self.bags.codes], self.bags.codes, -1)

    def weighted(self, weights: NDArray[np.floating]) -> Self:
        return evolve(self, weights=weights.astype(np.float64, copy=False))

    def as_sets(self) -> Self:
        return self.weighted(np.ones(len(self.tokens)))

    def by_idf(self, statistics: Statistics) -> Self:
        return self.weighted(textkit.idf(self.bags.counts(statistics))[self.tokens])

    def by_tfidf(self, statistics: Statistics) -> Self:
        """SecondString's weights, ln(1 + count) times idf, scaled to unit length."""
        weights = np.log1p(self.weights) * self.by_idf(statistics).weights
        return self.weighted(weights / self.spread(np.sqrt(self.weighted(weights**2).totals())))

    def totals(self) -> Floats:
        """The sum of each value's weights."""
        everything = np.arange(len(self.offsets) - 1, dtype=np.int32)
        return self.shared(Term.SMALLER, everything, everything)

    def spread(self, per_value: NDArray[np.number]) -> Floats:
        """Each value's number, once for each of its tokens."""
        return np.repeat(per_value.astype(np.float64), np.diff(self.offsets))

    def shared(self, term: Term, one: Rows, other: Rows) -> Floats:
        """For each pair of values, the sum of that term over the tokens that both hold."""
        sums = np.empty(len(one))
        _merge(self.offsets, self.ranks, self.weights, int(term), one, other, sums)
        return sums


@textkit.kernel
def _merge(offsets: Longs, ranks: Rows, weights: Floats, term: int, left: Rows, right: Rows, sums: Floats) -> None:
    for pair in range(len(sums)):
        at, end = offsets[left[pair]], offsets[left[pair] + 1]
        other, other_end = offsets[right[pair]], offsets[right[pair] + 1]
        chances, total = (end - at) * (other_end - other), 0.0
        while at < end and other < other_end:
            rank, other_rank = ranks[np.uint64(at)], ranks[np.uint64(other)]
            if rank == other_rank:
                p, q = weights[at], weights[other]
                if term == Term.SMALLER.value:
                    total += min(p, q)
                elif term == Term.PRODUCT.value:
                    total += p * q
                elif term == Term.JENSEN_SHANNON.value:
                    total += (p * np.log2((p + q) / p) + q * np.log2((p + q) / q)) / 2
                else:
                    total -= np.log(-np.expm1(chances * np.log1p(-p * q)))
            at += rank <= other_rank
            other += other_rank <= rank
        sums[pair] = total
