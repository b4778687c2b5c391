"""A tree, and the weighted cases that flow down it."""

from collections.abc import Iterator

import numpy as np
from attrs import define, evolve, field, frozen
from numpy.typing import NDArray

from barm_core import Floats, Mask, Rows, Scores

SMALL = 1e-6  # J48 takes numbers this close as equal


@frozen
class Test:
    """`value <= threshold` against the rest or, with no threshold, a branch per value of a nominal column."""

    column: int
    branches: int = 2
    threshold: float = np.nan


@define(eq=False)
class Node:
    """`counts` is the training weight of each class. A leaf has no test and no children."""

    counts: Floats
    test: Test | None = None
    children: list["Node"] = field(factory=list)

    @property
    def weight(self) -> float:
        return float(self.counts.sum())

    @property
    def errors(self) -> float:
        """The weight that it would get wrong as a leaf."""
        return self.weight - float(self.counts.max())

    def leaves(self) -> list["Node"]:
        return [node for node in self.breadth_first() if not node.children]

    def breadth_first(self) -> list["Node"]:
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes


@frozen(eq=False)
class Cases:
    """The `rows` that reach a node, each with its class and with what is left of its weight.

    `values` is the whole training set, column by column. `arities` gives a nominal column's number of values, which
    count from 0, and is 0 for a numeric one.
    """

    values: Scores
    arities: tuple[int, ...]
    class_count: int
    rows: Rows
    classes: NDArray[np.uint8]
    weights: Floats

    @property
    def counts(self) -> Floats:
        return np.bincount(self.classes, self.weights, self.class_count).astype(float)

    def divide(self, test: Test) -> Iterator[tuple[Mask, "Cases"]]:
        """Who goes down each branch. A case without a value goes down all, in proportion to their weights."""
        values = self.values[test.column].take(self.rows)
        missing = np.isnan(values)
        branch = values if np.isnan(test.threshold) else values > test.threshold
        takers = [(branch == number) & ~missing for number in range(test.branches)]
        sizes = [float(self.weights.compress(taken).sum()) for taken in takers]
        for taken, size in zip(takers, sizes, strict=True):
            share = size / sum(sizes) if sum(sizes) else 1 / test.branches
            chosen = taken | missing if share else taken
            places = np.flatnonzero(chosen)
            weights = self.weights.take(places) * np.where(missing.take(places), share, 1)
            yield chosen, evolve(self, rows=self.rows.take(places), classes=self.classes.take(places), weights=weights)
