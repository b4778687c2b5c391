"""The most probable one-to-one matching, a connected component at a time."""

import numpy as np
from numpy.typing import NDArray

from barm_core import Constraints, Floats, PositioningMatrix, Rows, disagreeing, log_odds

from .merging import BY_BEST_PAIR, agglomerate

Places = NDArray[np.intp]
_GRAIN = 1000  # gains are whole thousandths of a log odd, since the sparse solver crawls through near ties
_LARGEST_DENSE = 250_000  # cells of a component's matrix


def assign(pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
    """Each row's entity, under any number. Labelled matches come first, and their rows take no other partner."""
    verdicts = np.where(disagreeing(pairs), 0, constraints.verdicts(pairs))
    answered = pairs[~np.isnan(verdicts)]
    told = agglomerate(answered, np.zeros(len(answered)), constraints, BY_BEST_PAIR)  # breaks chains that conflict
    chosen, taken = (verdicts == 1) & pairs.within(told), np.zeros(len(pairs.table), bool)
    taken[pairs.left[chosen]] = taken[pairs.right[chosen]] = True
    free = ~taken[pairs.left] & ~taken[pairs.right]
    candidates = np.flatnonzero(free & np.isnan(verdicts) & (scores >= constraints.threshold) & (scores > 0))
    gains = log_odds(scores[candidates]) - log_odds(np.array([constraints.threshold]))
    chosen[candidates[_best_matching(pairs[candidates], np.floor(gains * _GRAIN) + 1)]] = True
    return _components(pairs[chosen])


def _components(pairs: PositioningMatrix) -> Rows:
    from scipy.sparse import coo_array, csgraph  # slow to import, and a plan can be checked without it

    graph = coo_array((np.ones(len(pairs), bool), (pairs.left, pairs.right)), shape=(len(pairs.table),) * 2)
    return csgraph.connected_components(graph, directed=False)[1].astype(np.int32)


def _best_matching(pairs: PositioningMatrix, gains: Floats) -> Places:
    component = _components(pairs)
    left, heights = _numbered_within(component, pairs.left)
    right, widths = _numbered_within(component, pairs.right)
    order = np.lexsort((-gains, component[pairs.left]))
    found, starts, lengths = np.unique(component[pairs.left[order]], return_index=True, return_counts=True)
    # Most components have a single row on one side, and then the best pair wins.
    simple = np.minimum(heights[found], widths[found]) == 1
    matching = [order[starts[simple]]]
    for start, length in zip(starts[~simple], lengths[~simple], strict=True):
        part = order[start : start + length]
        matching.append(part[_partners(left[part], right[part], gains[part])[left[part]] == right[part]])
    return np.concatenate(matching)


def _numbered_within(component: Rows, rows: Rows) -> tuple[Places, Places]:
    """The rows, numbered from 0 in each component, and how many distinct ones each component has."""
    keys, places = np.unique(component[rows].astype(np.int64) << 32 | rows, return_inverse=True)
    sizes = np.bincount(keys >> 32)
    return places - (np.cumsum(sizes) - sizes)[component[rows]], sizes


def _partners(left: Places, right: Places, gains: Floats) -> Places:
    """Each left row's column in the best matching. A column that is none of its pairs means no partner."""
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import coo_array, csgraph, eye_array, hstack

    height, width = int(left.max()) + 1, int(right.max()) + 1
    partners = np.full(height, -1)
    if height * width <= _LARGEST_DENSE:
        dense = np.zeros((height, width))
        dense[left, right] = gains
        np.put(partners, *linear_sum_assignment(dense, maximize=True))
    else:
        # This solver matches every row and takes no zeros, so each row has a spare column, and all gains are 1 more.
        sparse = hstack([coo_array((gains + 1, (left, right))), eye_array(height)], format="csr")
        np.put(partners, *csgraph.min_weight_full_bipartite_matching(sparse, maximize=True))
    return partners
