"""Clustering: from scored pairs to R, the resolution matrix, one connected component at a time."""

import threading

import numpy as np

from ..basics.arrays import Floats, Rows, components
from ..basics.errors import blame
from ..basics.parallel import in_parallel, thread_count
from ..contracts.constraints import Constraints
from ..contracts.matrices import BlockingMatrix, PositioningMatrix, ResolutionMatrix
from ..contracts.plan import Plan
from ..plugins import registry
from ..plugins.capabilities import WeighingClusterer
from ..plugins.protocols import Clusterer

# Clustering a share of the pairs at a time spreads the work and bounds its memory, but each costs a pass over the rows.
_LEAST_SHARE, _USUAL_SHARE, _MOST_SHARES = 100_000, 700_000, 16


def weigh_and_cluster(
    clusterer: Clusterer,
    pairs: PositioningMatrix,
    pairwise: Floats,
    constraints: Constraints,
    since: tuple[Rows, PositioningMatrix] | None = None,
) -> tuple[Floats, Rows]:
    """Each pair's score, once the clusterer has weighed it against its rivals, and each row's entity.

    Only pairs that reach the threshold can join rows, so the clusterer sees only the pairs within their components.

    `since` is the entities of an earlier resolution and the pairs added to it. A component that gained none keeps them,
    unless the clusterer weighs the scores anew.
    """
    rows = len(pairs.table)
    scores = clusterer.weigh(pairs, pairwise, constraints) if isinstance(clusterer, WeighingClusterer) else pairwise
    component = components(rows, *_strong(pairs, scores, constraints))
    inside, entities = np.flatnonzero(pairs.within(component)), np.arange(rows, dtype=np.int32)
    if since and scores is pairwise:
        earlier, added = since
        is_open = np.isin(component, component[added.left], kind="table")
        inside, entities = inside[is_open.take(pairs.left.take(inside))], np.where(is_open, entities, earlier)
    shares = max(min(thread_count(), len(inside) // _LEAST_SHARE), min(len(inside) // _USUAL_SHARE, _MOST_SHARES), 1)
    home, lock = component.take(pairs.left.take(inside)) % shares, threading.Lock()

    def cluster(share: int) -> None:
        own = inside.compress(home == share)
        found = clusterer.cluster(pairs[own], scores[own], constraints)
        with lock:
            np.minimum(entities, found, out=entities)

    in_parallel(cluster, range(shares))
    return scores, entities


def resolve(
    plan: Plan,
    blocking: BlockingMatrix,
    pairwise: Floats,
    constraints: Constraints,
    since: tuple[Rows, PositioningMatrix] | None = None,
) -> ResolutionMatrix:
    """R, by the plan's clusterer."""
    registry.progress("Forming entities")
    clusterer = registry.load_for("clusterer", plan.clusterer, "cluster")
    with blame("clusterer", plan.clusterer.plugin):
        return ResolutionMatrix(
            blocking, *weigh_and_cluster(clusterer, blocking, pairwise, constraints, since), pairwise
        )


def _strong(pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> tuple[Rows, Rows]:
    is_strong = scores >= constraints.threshold
    strong = pairs[is_strong | (constraints.verdicts(pairs) == 1) if constraints.has_verdicts else is_strong]
    return strong.left, strong.right
