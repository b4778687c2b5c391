"""Collapsing, then pessimistic pruning with subtree raising."""

import math
from statistics import NormalDist

from .tree import SMALL, Cases, Node

LEEWAY = 0.1 + SMALL  # estimated errors that a simpler tree may add


def collapse(node: Node) -> None:
    """Make a leaf of each subtree that gets no more of the training set right than a leaf would."""
    if sum(leaf.errors for leaf in node.leaves()) >= node.errors - 1e-3:
        node.test, node.children = None, []
    for child in node.children:
        collapse(child)


def prune(node: Node, cases: Cases, confidence: float) -> float:
    """Keep the best of a leaf, the subtree and its heaviest child, from the bottom up. Gives the estimated errors."""
    node.counts = cases.counts
    as_leaf = _estimate(node, confidence)
    while node.test:
        as_subtree = 0.0
        for child, (_, part) in zip(node.children, cases.divide(node.test), strict=True):
            as_subtree += prune(child, part, confidence)
        heaviest = max(reversed(node.children), key=lambda child: round(child.weight, 6))
        as_raised = _estimate_for(heaviest, cases, confidence)
        if as_leaf <= min(as_subtree, as_raised) + LEEWAY:
            node.test, node.children = None, []
        elif as_raised <= as_subtree + LEEWAY:
            node.test, node.children = heaviest.test, heaviest.children
        else:
            return as_subtree
    return as_leaf


def added_errors(weight: float, errors: float, confidence: float) -> float:
    """U(N, e): how far the upper confidence limit lies above the errors seen."""
    if errors < 1:
        flawless = weight * (1 - math.pow(confidence, 1 / weight))
        return flawless + errors * (added_errors(weight, 1, confidence) - flawless)
    if errors + 0.5 >= weight:
        return max(weight - errors, 0)
    z, rate = NormalDist().inv_cdf(1 - confidence), (errors + 0.5) / weight
    spread = z * math.sqrt(rate * (1 - rate) / weight + (z / weight) ** 2 / 4)
    return weight * (rate + z**2 / (2 * weight) + spread) / (1 + z**2 / weight) - errors


def _estimate(leaf: Node, confidence: float) -> float:
    return leaf.errors + added_errors(leaf.weight, leaf.errors, confidence) if leaf.weight > SMALL else 0.0


def _estimate_for(node: Node, cases: Cases, confidence: float) -> float:
    """The estimated errors of a subtree if it were fed these cases."""
    if node.test is None:
        return _estimate(Node(cases.counts), confidence)
    total = 0.0
    for child, (_, part) in zip(node.children, cases.divide(node.test), strict=True):
        total += _estimate_for(child, part, confidence)
    return total
