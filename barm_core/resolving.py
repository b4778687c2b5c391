"""Scores to the resolution matrix, one connected component at a time."""

import numpy as np

from . import registry
from .arrays import Floats, Rows
from .errors import blame
from .labels import Constraints
from .matrices import BlockingMatrix, PositioningMatrix, ResolutionMatrix
from .parallel import run_partitions
from .plan import Step


def resolve(
    blocking: BlockingMatrix,
    scores: Floats,
    constraints: Constraints,
    clusterer: Step,
    partitions: int,
    since: tuple[ResolutionMatrix, PositioningMatrix] | None = None,
) -> ResolutionMatrix:
    """Only pairs that reach the threshold can join rows, so each of their components is clustered in one partition.

    `since` is an earlier resolution and the pairs added to it. A component that gained none keeps its entities.
    """
    from scipy.sparse import coo_array, csgraph  # slow to import, and `barm plan` never needs it

    registry.progress("Forming entities")
    rows = len(blocking.table)
    strong = blocking[(scores >= constraints.threshold) | (constraints.verdicts(blocking) == 1)]
    graph = coo_array((np.ones(len(strong), bool), (strong.left, strong.right)), shape=(rows, rows))
    component = csgraph.connected_components(graph, directed=False)[1]
    is_open, entities = np.ones(rows, bool), np.arange(rows, dtype=np.int32)
    if since:
        earlier, added = since
        is_open = np.isin(component, component[added.left], kind="table")
        entities = np.where(is_open, entities, earlier.entities)
    inside = np.flatnonzero(is_open[blocking.left] & (component[blocking.left] == component[blocking.right]))
    home = component[blocking.left[inside]] % partitions
    shares = [inside[home == partition] for partition in range(partitions)]
    parts = [(clusterer, blocking[share], scores[share], constraints) for share in shares]
    with blame("clusterer", clusterer.plugin):
        return ResolutionMatrix(blocking, scores, np.minimum.reduce([entities, *run_partitions(_cluster, parts)]))


def _cluster(part: tuple[Step, PositioningMatrix, Floats, Constraints]) -> Rows:
    step, *work = part
    entities: Rows = registry.load_for("clusterer", step, "cluster").cluster(*work)
    return entities
