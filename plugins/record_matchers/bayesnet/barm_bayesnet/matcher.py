"""The Bayesian network as a record matcher (section 5 of the BARM paper)."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from attrs import asdict, define, field, validators

from barm_core import BarmError, Floats, Mask, MatchingMatrix, Scores, State, probability, whole_file

from .arrows import add_arrows
from .discretising import find_cuts, states_of
from .drawing import to_svg
from .exporting import to_bif, to_pgmpy
from .net import RESULT, Node, blanket, match_log_odds
from .sample import Parents, Sample


@define
class BayesNet:
    """A node for the result and one per column, each with at most `parents` parents.

    When `rooted`, the result starts as a parent of every column. With `penalty`, an arrow must pay for the
    probabilities that it adds. `smoothing` is added to every count.
    """

    parents: int = field(default=2, validator=[validators.ge(1), validators.le(3)])
    rooted: bool = True
    penalty: bool = True
    smoothing: float = field(default=1.0, validator=[validators.ge(1e-9), validators.le(1e9)])
    _nodes: list[Node] = field(init=False, factory=list, repr=False)

    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        kept = weights > 0
        values, classes, weights = matching.values.T.compress(kept, axis=1), labels[kept].astype(np.intp), weights[kept]
        cuts = [np.array([0.5], np.float32), *(find_cuts(scores, classes, weights) for scores in values)]
        states = [classes.astype(np.uint8), *map(states_of, values, cuts[1:])]
        sample = Sample(states, [len(between) + 1 for between in cuts], weights)
        names = ["match", *(column.name for column in matching.columns)]
        self._nodes = [
            self._node(sample, child, parents, names[child], cuts[child])
            for child, parents in enumerate(self._structure(sample))
        ]

    def predict(self, matching: MatchingMatrix) -> Floats:
        return probability(match_log_odds(self._nodes, matching.values))

    def dump(self) -> State:
        return {"nodes": [asdict(node) for node in self._nodes]}

    def restore(self, state: State) -> None:
        self._nodes = [Node(**node | {"parents": tuple(node["parents"])}) for node in state["nodes"]]

    def arrows(self) -> list[tuple[str, str]]:
        """Each arrow, as the names of its parent and its child."""
        return [(self._nodes[parent].name, node.name) for node in self._learnt() for parent in node.parents]

    def blanket(self) -> list[str]:
        """The columns in the result's Markov blanket, which alone decide a score."""
        return [self._nodes[member].name for member in sorted(blanket(self._learnt()))]

    def to_pgmpy(self) -> Any:
        """The net as a checked `pgmpy.models.DiscreteBayesianNetwork`."""
        return to_pgmpy(self._learnt())

    def to_bif(self) -> str:
        return to_bif(self._learnt())

    def to_svg(self) -> str:
        return to_svg(self._learnt())

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the net as BIF or as a picture, according to the file's ending."""
        write = {".bif": self.to_bif, ".svg": self.to_svg}.get(Path(path).suffix.lower())
        if write is None:
            raise BarmError(f"cannot write a net to {path}; name a file that ends in .bif or .svg")
        text = write()
        with whole_file(path) as draft:
            draft.write_bytes(text.encode())

    def _learnt(self) -> list[Node]:
        if not self._nodes:
            raise BarmError(
                "no net was learnt, as the run had too few pairs to learn from; give it more rows or labels"
            )
        return self._nodes

    def _structure(self, sample: Sample) -> tuple[Parents, ...]:
        def score(child: int, parents: Parents) -> float:
            return sample.information(child, parents) - self.penalty * sample.description(child, parents)

        start: list[Parents] = [(RESULT,) if self.rooted and size > 1 else () for size in sample.sizes]
        start[RESULT] = ()
        return add_arrows(score, start, self.parents)

    def _node(self, sample: Sample, child: int, parents: Parents, name: str, cuts: Scores) -> Node:
        without_each = [tuple(other for other in parents if other != parent) for parent in parents]
        bits = [sample.information(child, parents) - sample.information(child, others) for others in without_each]
        missing = 0.0 if child == RESULT else sample.share_missing(child)
        return Node(name, cuts, parents, sample.specifier(child, parents, self.smoothing), missing, bits)
