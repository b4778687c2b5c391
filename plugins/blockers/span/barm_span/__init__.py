"""Spectral neighbourhood blocking (Shu, Chen, Xiong and Meng): a tree of bipartitions, then a search on the tree."""

import numpy as np
from attrs import evolve, field, frozen, validators

import barm_textkit as textkit
from barm_core import BlockingMatrix, Table

from .neighbourhood import neighbours
from .tree import grow


@frozen
class Span:
    """Splits the values while a split's Newman-Girvan modularity is above `threshold`, or there are over `largest`.

    Values in one leaf are paired. So is each value with its `k` nearest in the smallest subtree around it that
    holds `reach` values, where their cosine is above `floor`.
    """

    attributes: tuple[str, ...] = ()
    threshold: float = field(default=0.0, validator=[validators.ge(-0.5), validators.le(0.5)])
    q: int = field(default=3, validator=[validators.ge(1), validators.le(4)])
    largest: int = field(default=50, validator=validators.gt(0))
    reach: int = field(default=2000, validator=validators.ge(0))
    floor: float = field(default=0.3, validator=[validators.ge(0), validators.le(1)])
    k: int = field(default=3, validator=[validators.gt(0), validators.le(100)])
    most: int = field(default=50, validator=validators.gt(0))

    def block(self, table: Table) -> BlockingMatrix:
        def nearby(key: textkit.Key, budget: int) -> textkit.Alike:
            grams = textkit.qgrams(table, key, self.q, repeats=True)
            matrix = textkit.tfidf(grams, textkit.idf(grams.seen))
            tree = grow(matrix, self.threshold, self.largest)
            alike = textkit.Alike.within(grams.codes, tree.order, tree.leaf_sizes(), budget)
            sides = np.zeros(len(tree.order) + 1, np.uint8)  # the missing code -1 picks the spare last entry
            for bit, side in enumerate(table.sides):
                sides[grams.codes[side]] |= 1 << bit
            one, other = neighbours(matrix, tree, sides, self.reach, self.floor, self.k)
            return evolve(alike, one=np.append(alike.one, one), other=np.append(alike.other, other))

        return textkit.composite(table, "span", textkit.blocking_keys(table, self.attributes), self.most, nearby)
