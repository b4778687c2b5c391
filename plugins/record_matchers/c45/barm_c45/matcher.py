"""C4.5 as a record matcher."""

import numpy as np
from attrs import asdict, define, field, validators

from barm_core import BarmError, Floats, Mask, MatchingMatrix, State

from .growing import grow
from .pruning import collapse, prune
from .scoring import FlatTree
from .tree import Cases, Node


@define
class C45:
    """`least` is the weight that both branches of a test need, and a lower `confidence` prunes harder.

    A node's chance of a match is drawn towards its parent's, which counts as `smoothing` pairs.
    """

    least: float = field(default=2.0, validator=validators.ge(0.01))
    confidence: float = field(default=0.25, validator=[validators.ge(1e-9), validators.le(0.5)])
    pruned: bool = True
    smoothing: float = field(default=1.0, validator=[validators.ge(1e-9), validators.le(1e9)])
    _tree: FlatTree | None = field(init=False, default=None, repr=False)

    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        kept = weights > 0
        values, rows = matching.values.T.compress(kept, axis=1), np.arange(kept.sum(), dtype=np.int32)
        cases = Cases(values, (0,) * len(values), 2, rows, labels[kept].astype(np.uint8), weights[kept].astype(float))
        self._tree = FlatTree.of(self.induce(cases), [column.name for column in matching.columns])

    def induce(self, cases: Cases) -> Node:
        """The tree for any cases, which may have nominal columns and more than two classes."""
        root = grow(cases, self.least)
        collapse(root)
        if self.pruned:
            prune(root, cases, self.confidence)
        return root

    def predict(self, matching: MatchingMatrix) -> Floats:
        return self._learnt().chances(matching.values, self.smoothing)

    def dump(self) -> State:
        return asdict(self._learnt())

    def restore(self, state: State) -> None:
        self._tree = FlatTree(**state)

    def to_text(self) -> str:
        """The tree, a line per branch. A leaf shows its training weight and how much of that it gets wrong."""
        return self._learnt().text()

    def _learnt(self) -> FlatTree:
        if self._tree is None:
            raise BarmError(
                "no tree was learnt, as the run had too few pairs to learn from; give it more rows or labels"
            )
        return self._tree
