"""Williamson's adding-arrows structure learning."""

import functools
from collections.abc import Callable

import numpy as np
from attrs import field, frozen

from barm_core import Floats, Mask

from .sample import Parents

TIE = 1e-12
MOST_TIED_NETS = 8


@frozen
class _Graph:
    parents: tuple[Parents, ...]
    descends: Mask = field(eq=False)  # [a, b]: whether b is a, or is reached from it

    def with_arrow(self, parent: int, child: int) -> "_Graph":
        parents = list(self.parents)
        parents[child] = tuple(sorted([*parents[child], parent]))
        return _Graph(tuple(parents), self.descends | np.outer(self.descends[:, parent], self.descends[child]))


def add_arrows(score: Callable[[int, Parents], float], start: list[Parents], most_parents: int) -> tuple[Parents, ...]:
    """Each node's parents, after adding the heaviest arrow that makes no cycle until none weighs anything.

    An arrow weighs what it adds to its child's `score`. Tied nets all go on, until they fall behind.
    """
    nodes = range(len(start))

    @functools.cache
    def weights_into(child: int, parents: Parents) -> Floats:
        weights = np.zeros(len(nodes))
        if len(parents) < most_parents:
            others = [node for node in nodes if node != child and node not in parents]
            weights[others] = [score(child, (*parents, other)) for other in others]
            weights[others] -= score(child, parents)
        return weights

    graph = _Graph(((),) * len(nodes), np.eye(len(nodes), dtype=bool))
    for child, parents in enumerate(start):
        for parent in parents:
            graph = graph.with_arrow(parent, child)
    tied = [graph]
    while True:
        weights = np.array([[weights_into(*family) for family in enumerate(graph.parents)] for graph in tied])
        weights[np.array([graph.descends for graph in tied])] = 0
        if weights.max() <= TIE:
            return tied[0].parents
        heaviest = np.argwhere(weights >= weights.max() - TIE).tolist()
        grown = dict.fromkeys(tied[place].with_arrow(parent, child) for place, child, parent in heaviest)
        tied = list(grown)[:MOST_TIED_NETS]
