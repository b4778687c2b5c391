"""A learnt net, and inference from the result's Markov blanket."""

import numpy as np
from attrs import frozen

from barm_core import Floats, Scores

from .discretising import states_of
from .sample import Parents, cells_of

RESULT = 0  # the node that says whether a pair matches; node i + 1 is column i of M


@frozen(eq=False)
class Node:
    """`specifier` is p(node | parents) where the node is known: an axis per parent, then its own.

    A parent's axis ends with its missing state. `missing` is the chance of the node's own, whatever its parents are.
    `arrow_bits` is each parent's mutual information with the node, given the other parents.
    """

    name: str
    cuts: Scores
    parents: Parents
    specifier: Floats
    missing: float
    arrow_bits: list[float]


def blanket(nodes: list[Node]) -> set[int]:
    """The result's parents, its children and their other parents."""
    return {member for family in _families(nodes) for member in family} - {RESULT}


def match_log_odds(nodes: list[Node], values: Scores) -> Floats:
    """Eq. 3, from p(r | parents) and each child's p(c | parents). No other factor depends on r."""
    states = {member: states_of(values[:, member - 1], nodes[member].cuts) for member in blanket(nodes)}
    odds = np.zeros(len(values))
    for family in _families(nodes):
        logs = np.log(nodes[family[-1]].specifier)
        logs = np.pad(logs, [(0, 0)] * (logs.ndim - 1) + [(0, 1)])  # a missing child says nothing
        evidence = logs.take(1, family.index(RESULT)) - logs.take(0, family.index(RESULT))
        observed = [states[member] for member in family if member != RESULT]
        odds += evidence.take(cells_of(observed, evidence.shape)) if observed else evidence
    return odds


def _families(nodes: list[Node]) -> list[tuple[int, ...]]:
    """Each node after its parents, wherever the result is one of them."""
    families = [(*node.parents, child) for child, node in enumerate(nodes)]
    return [family for family in families if RESULT in family]
