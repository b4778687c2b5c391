"""Gradient boosting of randomised trees, kept as plain arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from barm_core import Floats, Mask, Rows, Scores, probability
from barm_textkit import kernel

_ABREAST = 64  # pairs that go down a tree together, so that none waits on its own last step
_SAMPLE = 1200  # pairs that shape a tree
_COLUMN_SHARE = 0.3  # tried at each split
_SHRINKAGE, _LIGHTEST_LEAF = 2.0, 0.5  # both in units of curvature, of which a pair in doubt has a quarter


class Forest(NamedTuple):
    """The nodes of all trees, each tree from its place in `roots`.

    A node has three `moves`: for a score in its column up to its cut, for one above, and for a missing one. A leaf's
    moves stay put, so every pair can take as many as the tree is deep, and then add the `odds` of where it stands.
    """

    roots: Rows
    depths: Rows
    columns: NDArray[np.uint32]
    cuts: Floats
    moves: NDArray[np.uint32]
    odds: Floats

    @classmethod
    def grow(
        cls, values: Scores, labels: Mask, weights: Floats, start: Floats, trees: int, depth: int, rate: float
    ) -> "Forest":
        """Trees that mend the log odds in `start`, each by a Newton step."""
        # Slow to import, and a saved model does without it.
        from sklearn.tree import ExtraTreeRegressor  # type: ignore[import-untyped]

        values, odds, random = np.ascontiguousarray(values), start.copy(), np.random.RandomState(0)
        grown, nodes = [], 0
        for _ in range(trees):
            chances = probability(odds)
            slope, curvature = weights * (labels - chances), weights * np.maximum(chances * (1 - chances), 1e-6)
            # Most pairs are soon settled. They are seldom drawn, and weigh more when they are.
            interest = np.hypot(slope, curvature)
            likelihood = np.minimum(interest * _SAMPLE / interest.sum(), 1)
            drawn = np.flatnonzero(random.random_sample(len(odds)) < likelihood)
            weight = curvature[drawn] / likelihood[drawn]
            learner = ExtraTreeRegressor(
                max_depth=depth,
                max_features=_COLUMN_SHARE,
                min_weight_fraction_leaf=min(_LIGHTEST_LEAF / weight.sum(), 0.5),
                random_state=random,
            )
            tree = learner.fit(values[drawn], slope[drawn] / curvature[drawn], weight).tree_
            leaves = tree.apply(values)
            pull, resistance = (np.bincount(leaves, part, tree.node_count) for part in (slope, curvature))
            steps = rate * pull / (resistance + _SHRINKAGE)
            odds += steps[leaves]
            children = tree.children_left, tree.children_right
            moves = np.column_stack([*children, np.where(tree.missing_go_to_left, *children)])
            moves = np.where(moves < 0, np.arange(tree.node_count)[:, None], moves) + nodes
            columns, moves = tree.feature.clip(0).astype(np.uint32), moves.astype(np.uint32).ravel()
            grown.append(([nodes], [tree.max_depth], columns, tree.threshold, moves, steps))
            nodes += tree.node_count
        return cls(*map(np.concatenate, zip(*grown, strict=True)))

    def log_odds(self, values: Scores) -> Floats:
        odds = np.zeros(len(values))
        _descend(self, np.ascontiguousarray(values), odds)
        return odds


@kernel
def _descend(forest: Forest, values: Scores, odds: Floats) -> None:
    roots, depths, columns, cuts, moves, steps = forest
    nodes = np.empty(_ABREAST, np.uint32)
    for first in range(0, len(odds), _ABREAST):
        some, totals = values[first : first + _ABREAST], odds[first : first + _ABREAST]
        for tree in range(len(roots)):
            for pair in range(len(some)):
                nodes[pair] = roots[tree]
            for _ in range(depths[tree]):
                for pair in range(len(some)):
                    node = nodes[pair]
                    score = some[pair, columns[node]]
                    nodes[pair] = moves[np.uint32(3 * node + (score > cuts[node]) + 2 * np.isnan(score))]
            for pair in range(len(some)):
                totals[pair] += steps[nodes[pair]]
