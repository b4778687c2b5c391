"""Gradient boosting of randomised trees, kept as plain arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from barm_core import Floats, Mask, Rows, Scores, probability
from barm_textkit import kernel

_SAMPLE = 1200  # pairs that shape a tree
_COLUMN_SHARE = 0.3  # tried at each split
_SHRINKAGE, _LIGHTEST_LEAF = 2.0, 0.5  # both in units of curvature, of which a pair in doubt has a quarter


class Forest(NamedTuple):
    """The nodes of all trees, each tree from its place in `roots`.

    A node sends a pair to the first of its `children` if the score in its column is up to its cut. A missing score goes
    to the child in `missing`. A leaf has a negative column, and adds its `odds`.
    """

    roots: Rows
    columns: Rows
    cuts: Floats
    children: Rows
    missing: Rows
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
            children = np.column_stack([tree.children_left, tree.children_right]) + nodes
            missing = np.where(tree.missing_go_to_left, *children.T)
            grown.append(([nodes], tree.feature, tree.threshold, children, missing, steps))
            nodes += tree.node_count
        return cls(*map(np.concatenate, zip(*grown, strict=True)))

    def log_odds(self, values: Scores) -> Floats:
        odds = np.zeros(len(values))
        _descend(self, np.ascontiguousarray(values), odds)
        return odds


@kernel
def _descend(forest: Forest, values: NDArray[np.float32], odds: Floats) -> None:
    for pair in range(len(odds)):
        for node in forest.roots:
            while forest.columns[node] >= 0:
                score = values[pair, forest.columns[node]]
                node = (
                    forest.missing[node] if np.isnan(score) else forest.children[node, int(score > forest.cuts[node])]
                )
            odds[pair] += forest.odds[node]
