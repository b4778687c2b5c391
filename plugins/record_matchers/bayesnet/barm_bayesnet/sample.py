"""The labelled pairs as states, and what can be counted from them."""

import math

import numpy as np
from attrs import field, frozen

from barm_core import Floats

from .discretising import States

Parents = tuple[int, ...]


@frozen(eq=False)
class Sample:
    """Each node's state in each pair. A node has `sizes[node]` known states, and then one for missing."""

    states: list[States]
    sizes: list[int]
    weights: Floats
    _counted: dict[tuple[int, ...], Floats] = field(factory=dict, init=False)

    def specifier(self, child: int, parents: Parents, smoothing: float) -> Floats:
        """p(child | parents) where the child is known, with an axis per parent and then the child's.

        A missing parent is summed out, so that being missing says nothing.
        """
        counts = self._counts(*parents, child)[..., :-1].copy()
        for axis in range(len(parents)):
            np.moveaxis(counts, axis, 0)[-1] = counts.sum(axis)
        counts += smoothing
        chances: Floats = np.divide(counts, counts.sum(-1, keepdims=True), out=np.ones_like(counts), where=counts > 0)
        return chances

    def information(self, child: int, parents: Parents) -> float:
        """I(child; parents) in bits: how much likelier the parents make the child's known states, per pair."""
        parents = tuple(parent for parent in parents if self.sizes[parent] > 1)  # one bin could only tell of gaps
        return self._likelihood(child, parents) - self._likelihood(child, ())

    def description(self, child: int, parents: Parents) -> float:
        """What it costs to write the child's specifier down, in bits per pair (minimum description length)."""
        total = float(self._counts(child).sum())
        free = (self.sizes[child] - 1) * math.prod(self.sizes[parent] for parent in parents)
        return free * math.log2(max(total, 1)) / (2 * total)

    def share_missing(self, node: int) -> float:
        counts = self._counts(node)
        return float((counts[-1] + 1) / (counts.sum() + 2))

    def _likelihood(self, child: int, parents: Parents) -> float:
        counts = self._counts(*parents, child)
        return float(np.sum(counts[..., :-1] * np.log2(self.specifier(child, parents, 0))) / counts.sum())

    def _counts(self, *nodes: int) -> Floats:
        """The weight of each joint state. Each set of nodes is counted once."""
        key = tuple(sorted(nodes))
        if key not in self._counted:
            shape = tuple(self.sizes[node] + 1 for node in key)
            cells = cells_of([self.states[node] for node in key], shape)
            self._counted[key] = np.bincount(cells, self.weights, math.prod(shape)).astype(float).reshape(shape)
        return self._counted[key].transpose([key.index(node) for node in nodes])


def cells_of(states: list[States], shape: tuple[int, ...]) -> np.ndarray:
    """Where each joint state lies in a flattened table: `np.ravel_multi_index`, without its slow checks."""
    cells = np.zeros(len(states[0]), np.min_scalar_type(math.prod(shape)))
    for state, size in zip(states, shape, strict=True):
        cells *= size
        cells += state
    return cells
