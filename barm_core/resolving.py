"""Scores to the resolution matrix, one connected component at a time."""

import threading

import numpy as np

from . import registry
from .arrays import Floats, Rows
from .errors import blame
from .labels import Constraints
from .matrices import BlockingMatrix, PositioningMatrix, ResolutionMatrix
from .parallel import in_parallel, thread_count
from .plan import Step

# Clustering a share of the pairs at a time spreads the work and bounds its memory, but each costs a pass over the rows.
_LEAST_SHARE, _USUAL_SHARE, _MOST_SHARES = 100_000, 700_000, 16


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
    since: tuple[Rows, PositioningMatrix] | None = None,
) -> ResolutionMatrix:
    """Only pairs that reach the threshold can join rows, so the clusterer sees only the pairs within their components.

    `since` is the entities of an earlier resolution and the pairs added to it. A component that gained none keeps them,
    unless the clusterer weighs the scores anew.
    """
    registry.progress("Forming entities")
    rows, plugin = len(blocking.table), registry.load_for("clusterer", clusterer, "cluster")
    with blame("clusterer", clusterer.plugin):
        scores = plugin.weigh(blocking, pairwise, constraints) if hasattr(plugin, "weigh") else pairwise
    component = components(rows, *_strong(blocking, scores, constraints))
    inside, entities = np.flatnonzero(blocking.within(component)), np.arange(rows, dtype=np.int32)
    if since and scores is pairwise:
        earlier, added = since
        is_open = np.isin(component, component[added.left], kind="table")
        inside, entities = inside[is_open.take(blocking.left.take(inside))], np.where(is_open, entities, earlier)
    shares = max(min(thread_count(), len(inside) // _LEAST_SHARE), min(len(inside) // _USUAL_SHARE, _MOST_SHARES), 1)
    home, lock = component.take(blocking.left.take(inside)) % shares, threading.Lock()

    def cluster(share: int) -> None:
        own = inside.compress(home == share)
        found = plugin.cluster(blocking[own], scores[own], constraints)
        with lock:
            np.minimum(entities, found, out=entities)

    with blame("clusterer", clusterer.plugin):
        in_parallel(cluster, range(shares))
        return ResolutionMatrix(blocking, scores, entities, pairwise)


def _strong(blocking: BlockingMatrix, scores: Floats, constraints: Constraints) -> tuple[Rows, Rows]:
    is_strong = scores >= constraints.threshold
    strong = blocking[is_strong | (constraints.verdicts(blocking) == 1) if constraints.labelled else is_strong]
    return strong.left, strong.right
