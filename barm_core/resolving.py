"""Scores to the resolution matrix, one connected component at a time."""

import functools

import numpy as np

from . import registry
from .arrays import Floats, Rows
from .errors import blame
from .labels import Constraints
from .matrices import BlockingMatrix, PositioningMatrix, ResolutionMatrix
from .parallel import in_parallel, thread_count
from .plan import Step

_MOST_SHARES, _WORTH_A_THREAD = 4, 50_000  # each share of the pairs costs a clusterer some work per row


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
    is_strong = scores >= constraints.threshold
    strong = blocking[is_strong | (constraints.verdicts(blocking) == 1) if constraints.labelled else is_strong]
    component = components(rows, strong.left, strong.right)
    inside, entities = np.flatnonzero(blocking.within(component)), np.arange(rows, dtype=np.int32)
    if since and scores is pairwise:
        earlier, added = since
        is_open = np.isin(component, component[added.left], kind="table")
        inside, entities = (
            inside[is_open.take(blocking.left.take(inside))],
            np.where(is_open, entities, earlier.entities),
        )
    threads = min(thread_count(), _MOST_SHARES, 1 + len(inside) // _WORTH_A_THREAD)
    home = component.take(blocking.left.take(inside)) % threads

    def cluster(share: int) -> Rows:
        own = inside.compress(home == share)
        found: Rows = plugin.cluster(blocking[own], scores[own], constraints)
        return found

    with blame("clusterer", clusterer.plugin):
        entities = functools.reduce(np.minimum, in_parallel(cluster, range(threads)), entities)
        return ResolutionMatrix(blocking, scores, entities, pairwise)
