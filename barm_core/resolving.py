"""Scores to the resolution matrix, one connected component at a time."""

import numpy as np

from . import registry
from .arrays import Floats, Rows
from .errors import blame
from .labels import Constraints
from .matrices import BlockingMatrix, PositioningMatrix, ResolutionMatrix
from .plan import Step


def components(rows: int, left: Rows, right: Rows) -> Rows:
    """A number for each row, shared by those that a chain of these pairs connects."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and `barm plan` never needs it

    graph = coo_array((np.ones(len(left), bool), (left, right)), shape=(rows, rows))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1], np.int32)


def resolve(
    blocking: BlockingMatrix,
    scores: Floats,
    constraints: Constraints,
    clusterer: Step,
    since: tuple[ResolutionMatrix, PositioningMatrix] | None = None,
) -> ResolutionMatrix:
    """Only pairs that reach the threshold can join rows, so the clusterer sees only the pairs within their components.

    `since` is an earlier resolution and the pairs added to it. A component that gained none keeps its entities.
    """
    registry.progress("Forming entities")
    rows = len(blocking.table)
    strong = blocking[(scores >= constraints.threshold) | (constraints.verdicts(blocking) == 1)]
    component = components(rows, strong.left, strong.right)
    is_open, entities = np.ones(rows, bool), np.arange(rows, dtype=np.int32)
    if since:
        earlier, added = since
        is_open = np.isin(component, component[added.left], kind="table")
        entities = np.where(is_open, entities, earlier.entities)
    inside = np.flatnonzero(is_open[blocking.left] & (component[blocking.left] == component[blocking.right]))
    plugin = registry.load_for("clusterer", clusterer, "cluster")
    with blame("clusterer", clusterer.plugin):
        found = plugin.cluster(blocking[inside], scores[inside], constraints)
        return ResolutionMatrix(blocking, scores, np.minimum(entities, found))
