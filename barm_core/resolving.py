"""Scores to the resolution matrix, one connected component at a time."""

import numpy as np

from . import registry
from .arrays import Floats, Rows
from .errors import blame
from .labels import Constraints
from .matrices import BlockingMatrix, PositioningMatrix, ResolutionMatrix
from .plan import Step


def components(rows: int, left: Rows, right: Rows) -> Rows:
    """For each row, the first row that a chain of these pairs connects it to. SciPy takes longer to import."""
    first = np.arange(rows, dtype=np.int32)
    while len(left):
        np.minimum.at(first, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(further := first.take(first), first):
            first = further
        left, right = first.take(left), first.take(right)
        apart = np.flatnonzero(left != right)
        left, right = left.take(apart), right.take(apart)
    return first


def resolve(
    blocking: BlockingMatrix,
    pairwise: Floats,
    constraints: Constraints,
    clusterer: Step,
    since: tuple[ResolutionMatrix, PositioningMatrix] | None = None,
) -> ResolutionMatrix:
    """Only pairs that reach the threshold can join rows, so the clusterer sees only the pairs within their components.

    `since` is an earlier resolution and the pairs added to it. A component that gained none keeps its entities,
    unless the clusterer weighs the scores anew.
    """
    registry.progress("Forming entities")
    rows, plugin = len(blocking.table), registry.load_for("clusterer", clusterer, "cluster")
    with blame("clusterer", clusterer.plugin):
        scores = plugin.weigh(blocking, pairwise, constraints) if hasattr(plugin, "weigh") else pairwise
    strong = blocking[(scores >= constraints.threshold) | (constraints.verdicts(blocking) == 1)]
    component = components(rows, strong.left, strong.right)
    is_open, entities = np.ones(rows, bool), np.arange(rows, dtype=np.int32)
    if since and scores is pairwise:
        earlier, added = since
        is_open = np.isin(component, component[added.left], kind="table")
        entities = np.where(is_open, entities, earlier.entities)
    inside = np.flatnonzero(is_open[blocking.left] & (component[blocking.left] == component[blocking.right]))
    with blame("clusterer", clusterer.plugin):
        found = plugin.cluster(blocking[inside], scores[inside], constraints)
        return ResolutionMatrix(blocking, scores, np.minimum(entities, found), pairwise)
