"""Growing a tree by gain ratio."""

import numpy as np
from attrs import frozen

from barm_core import Floats, Mask, Rows, Scores

from .cuts import best_cut, information, keep_sorted
from .tree import SMALL, Cases, Node, Test

DEEPEST = 200  # pruning and printing recurse

Sorted = tuple[Scores, Rows]  # a column's known values at a node, ascending, and the case that each belongs to


@frozen
class _Candidate:
    test: Test
    gain: float
    ratio: float


def grow(cases: Cases, least: float) -> Node:
    """The full tree, in which at least two branches of every test weigh `least`."""
    columns = [_sort(values) for values in cases.values]
    scratch = np.empty((len(cases.rows) + 1, cases.class_count))
    root = Node(cases.counts)
    waiting = [(root, cases, columns, 0)]
    while waiting:
        node, reaching, known, depth = waiting.pop()
        node.test = _choose(reaching, known, columns, least, scratch)
        if node.test is None:
            continue
        branches = []
        for chosen, part in reaching.divide(node.test):
            node.children.append(child := Node(part.counts))
            if child.weight >= 2 * least - SMALL and child.errors > SMALL and depth < DEEPEST - 1:
                branches.append((child, part, _narrow(known, chosen), depth + 1))
        waiting += sorted(branches, key=lambda branch: -len(branch[1].rows))  # the smallest next, to hold least
    return root


def _sort(values: Scores) -> Sorted:
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))].astype(np.int32)
    return values[order], order


def _narrow(columns: list[Sorted], chosen: Mask) -> list[Sorted]:
    places = np.where(chosen, np.cumsum(chosen, dtype=np.int32) - 1, np.int32(-1))
    size = (len(columns), np.count_nonzero(chosen) + 1)
    narrowed = []
    for column, values, order in zip(columns, np.empty(size, np.float32), np.empty(size, np.int32), strict=True):
        kept = keep_sorted(*column, places, values, order)
        narrowed.append((values[:kept], order[:kept]))
    return narrowed


def _choose(cases: Cases, known: list[Sorted], whole: list[Sorted], least: float, scratch: Floats) -> Test | None:
    """The first test of highest gain ratio, among those whose gain is at least the average."""
    weight, candidates = float(cases.weights.sum()), []
    for column, (arity, (values, order)) in enumerate(zip(cases.arities, known, strict=True)):
        sides = np.zeros((arity or 2, cases.class_count))
        if arity:
            np.add.at(sides, (values.astype(int), cases.classes[order]), cases.weights[order])
            if np.count_nonzero(sides.sum(axis=1) >= least - SMALL) < 2:
                continue
            gain, test = information(sides.sum(axis=0)) - sum(map(information, sides)), Test(column, arity)
        else:
            gain, place = best_cut(values, order, cases.classes, cases.weights, least, scratch, sides)
            if gain <= SMALL * weight:
                continue
            test = Test(column, 2, (float(values[place]) + float(values[place + 1])) / 2)
        split = information(np.append(sides.sum(axis=1), weight - sides.sum()))  # the missing are one more branch
        candidates.append(_Candidate(test, gain / weight, gain / split))

    many = [arity >= 0.3 * cases.values.shape[1] for arity in cases.arities]  # nearly a value per case
    gains = [candidate.gain for candidate in candidates if all(many) or not many[candidate.test.column]]
    best, ratio = None, 0.0
    for candidate in candidates if gains else ():
        if candidate.gain >= sum(gains) / len(gains) - 1e-3 and candidate.ratio > ratio + SMALL:
            best, ratio = candidate.test, candidate.ratio
    return _lowered(best, whole[best.column][0]) if best and not cases.arities[best.column] else best


def _lowered(test: Test, values: Scores) -> Test:
    """A threshold is the largest value of the whole training set that is not above the midpoint."""
    place = np.searchsorted(values, np.float32(test.threshold + SMALL), side="right")
    return Test(test.column, 2, float(values[place - 1]))
