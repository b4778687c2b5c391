"""A tree of thresholds as flat arrays, which are what is saved, scored and printed."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from attrs import frozen

from barm_core import Floats, Rows, Scores
from barm_textkit import kernel

from .tree import Node


@frozen(eq=False)
class FlatTree:
    """Nodes breadth first. A leaf's column is -1, and `counts` holds the weight of non-matches and matches."""

    names: list[str]
    columns: Rows
    thresholds: Scores
    counts: Floats

    def __attrs_post_init__(self) -> None:
        tests = np.flatnonzero(self.columns >= 0)  # the compiled loop checks no index
        size = 2 * len(tests) + 1
        shapes = self.columns.shape, self.thresholds.shape, self.counts.shape
        if shapes != ((size,), (size,), (size, 2)) or np.any(self._lower[tests] <= tests):
            raise ValueError("its nodes do not form a tree")

    @classmethod
    def of(cls, root: Node, names: list[str]) -> Self:
        nodes = root.breadth_first()
        columns = np.array([node.test.column if node.test else -1 for node in nodes], np.int32)
        thresholds = np.array([node.test.threshold if node.test else 0 for node in nodes], np.float32)
        return cls(names, columns, thresholds, np.array([node.counts for node in nodes]))

    def chances(self, values: Scores, smoothing: float) -> Floats:
        if self.columns.max() >= values.shape[1]:
            raise ValueError("the tree tests a column that is not there")
        weights, lower = self.counts.sum(axis=1), self._lower
        at_node, shares = np.empty(len(weights)), np.zeros(len(weights))
        at_node[0] = (self.counts[0, 1] + smoothing / 2) / (weights[0] + smoothing)
        for node in np.flatnonzero(self.columns >= 0).tolist():
            shares[node] = weights[lower[node]] / weights[node]
            for child in (lower[node], lower[node] + 1):
                at_node[child] = (self.counts[child, 1] + smoothing * at_node[node]) / (weights[child] + smoothing)
        chances = np.zeros(len(values))
        _descend(np.ascontiguousarray(values.T), self.columns, self.thresholds, lower, shares, at_node, chances)
        return chances.clip(0, 1)

    def text(self) -> str:
        """Laid out as J48 does."""
        lines = list(self._branches(0, 0, self._lower)) or [self._verdict(0).lstrip(": ")]
        return "\n".join([*lines, "", f"Leaves: {np.sum(self.columns < 0)}. Nodes: {len(self.columns)}.", ""])

    @property
    def _lower(self) -> Rows:
        """Each test's child for `<=`. The other comes next."""
        return (2 * np.cumsum(self.columns >= 0) - 1).astype(np.int32)

    def _branches(self, node: int, depth: int, lower: Rows) -> Iterator[str]:
        if self.columns[node] >= 0:
            name = "".join(letter if letter.isprintable() else " " for letter in self.names[self.columns[node]])
            for child, sign in enumerate(["<=", ">"], lower[node]):
                yield f"{'|   ' * depth}{name} {sign} {self.thresholds[node]:g}{self._verdict(child)}"
                yield from self._branches(child, depth + 1, lower)

    def _verdict(self, node: int) -> str:
        if self.columns[node] >= 0:
            return ""
        no, yes = self.counts[node].tolist()
        errors = f"/{round(min(no, yes), 2)}" if round(min(no, yes), 2) else ""
        return f": {'match' if yes > no else 'non-match'} ({round(no + yes, 2)}{errors})"


@kernel
def _descend(
    values: Scores, columns: Rows, thresholds: Scores, lower: Rows, shares: Floats, at_node: Floats, chances: Floats
) -> None:
    """A pair without the tested value goes down both branches, in their `shares`."""
    waiting, portions = np.empty(len(columns) + 1, np.int32), np.empty(len(columns) + 1)
    for pair in range(len(chances)):
        waiting[0], portions[0], count = 0, 1.0, 1
        while count:
            count -= 1
            node, portion = waiting[count], portions[count]
            while columns[node] >= 0:
                value = values[columns[node], pair]
                if value != value:
                    waiting[count], portions[count] = lower[node] + 1, portion * (1 - shares[node])
                    count += 1
                    portion *= shares[node]
                node = lower[node] + (value > thresholds[node])
            chances[pair] += portion * at_node[node]
