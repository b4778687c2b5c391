"""Agglomeration on a sparse graph, by chains of nearest neighbours.

Pair `p` is two half-edges, `2p` from its left row and `2p + 1` from its right. Each entity keeps a linked list of
its half-edges, and folds those that lead to one neighbour whenever it is scanned.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from barm_core import Floats, Mask, Rows

Longs = NDArray[np.int64]
CERTAIN = 2.0**60  # the score of a labelled match, which no number of other pairs dilutes
_GRAIN = 2.0**36  # scores are summed as whole numbers, so that the order of the sum cannot matter


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _root(entities: Rows, row: int) -> int:
    while entities[row] != row:
        entities[row] = entities[entities[row]]
        row = entities[row]
    return row


@numba.njit(cache=True, nogil=True, error_model="numpy")
def merge(
    left: Rows,
    right: Rows,
    scores: Floats,
    threshold: float,
    by_best: bool,
    tallies: Mask,
    odds: Floats,
    entities: Rows,
) -> None:
    rows, edges = len(entities), 2 * len(left)
    first, last, sizes = np.empty(rows, np.int32), np.empty(rows, np.int32), np.empty(rows, np.int32)
    folded, chain = np.empty(rows, np.int32), np.empty(rows + 1, np.int32)
    following, target, count = np.empty(edges, np.int32), np.empty(edges, np.int32), np.empty(edges, np.int32)
    total = np.empty(edges, np.float64)
    for row in range(rows):
        first[row], folded[row], sizes[row] = -1, -1, 1
    for edge in range(edges):
        pair = edge >> 1
        row, target[edge] = (right[pair], left[pair]) if edge & 1 else (left[pair], right[pair])
        following[edge], first[row] = first[row], edge
        total[edge], count[edge] = np.ceil(scores[pair] * _GRAIN), 1

    for start in range(rows):
        chain[0], depth = start, int(first[start] >= 0)
        while depth:
            entity = _root(entities, chain[depth - 1])
            previous, edge = -1, first[entity]
            while edge >= 0:
                target[edge] = other = _root(entities, target[edge])
                if other != entity and folded[other] < 0:
                    folded[other] = previous = edge
                else:
                    if other != entity:
                        kept = folded[other]
                        apart = min(total[kept], total[edge]) < 0
                        total[kept] = (
                            max(total[kept], total[edge]) if by_best and not apart else total[kept] + total[edge]
                        )
                        count[kept] += count[edge]
                    if previous < 0:
                        first[entity] = following[edge]
                    else:
                        following[previous] = following[edge]
                edge = following[edge]
            last[entity] = previous

            nearest, best, edge = -1, 0.0, first[entity]
            while edge >= 0:
                other = target[edge]
                folded[other] = -1
                # A few pairs between two large entities are thin evidence: the pairs that are absent count as 0.
                mean = total[edge] / _GRAIN / (1 if by_best else max(count[edge], min(sizes[entity], sizes[other])))
                clashes, factor = 0, 1.0
                for source in range(len(odds)):
                    if tallies[entity, source] and tallies[other, source]:
                        clashes, factor = clashes + 1, odds[source]
                if clashes and 0 < mean <= 1:
                    # Two entities that each have their own partner are look-alikes, not duplicates.
                    mean = factor * mean / (factor * mean + 1 - mean) if clashes == 1 and factor else 0.0
                if mean >= threshold and (mean > best or (mean == best and other < nearest)):
                    nearest, best = other, mean
                edge = following[edge]

            if nearest < 0:
                depth -= 1
            elif depth > 1 and nearest == chain[depth - 2]:
                low, high = min(entity, nearest), max(entity, nearest)
                entities[high], sizes[low], following[last[low]] = low, sizes[low] + sizes[high], first[high]
                last[low] = last[high]
                for source in range(len(odds)):
                    tallies[low, source] |= tallies[high, source]
                chain[depth - 2] = low
                depth -= 1
            elif depth > rows:
                chain[0], depth = start, 1
            else:
                chain[depth] = nearest
                depth += 1
    for row in range(rows):
        entities[row] = _root(entities, row)
