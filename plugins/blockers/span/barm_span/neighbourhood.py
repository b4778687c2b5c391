"""The search on the tree, which recovers similar values that a split has parted. It is our reconstruction.

A subtree is a run of places in the tree's order, so its part of each q-gram's index list is a run too.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from barm_core import Rows, Scores
from barm_textkit import Vectors, keep_best, kernel

from .tree import Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Sides = NDArray[np.uint8]  # a bit for each side that holds the value


def neighbours(
    matrix: "csr_array[np.float32]", tree: Tree, sides: Sides, reach: int, floor: float, k: int
) -> tuple[Rows, Rows]:
    """Each value with its `k` nearest outside its leaf, in the smallest subtree around it of `reach` values or more."""
    order, leaves = tree.order, tree.leaves()
    around, matrix, reach = leaves.copy(), matrix[order], min(reach, len(order))
    while (small := (tree.end[around] - tree.start[around] < reach) & (around > 0)).any():
        around[small] = tree.parent[around[small]]
    start, end = tree.start[leaves], tree.end[leaves]
    # That subtree may be far larger, after a lopsided split.
    first, last = np.maximum(tree.start[around], start - reach), np.minimum(tree.end[around], end + reach)
    holders, best = Vectors.of(matrix.tocsc()), np.full((len(order), k), -1, np.int32)
    scratch = holders.starts.astype(np.int64), np.zeros(len(order), np.float32), np.zeros(k, np.float32)
    _search(Vectors.of(matrix), holders, np.stack([first, start, end, last], 1), sides[order], floor, *scratch, best)
    return order[np.nonzero(best >= 0)[0]], order[best[best >= 0]]


@kernel
def _search(
    vectors: Vectors,
    holders: Vectors,
    bounds: Rows,
    sides: Sides,
    floor: float,
    cursors: NDArray[np.int64],
    cosines: Scores,
    highest: Scores,
    best: Rows,
) -> None:
    for leaf in range(len(bounds)):
        first, start, end, last = bounds[leaf, 0], bounds[leaf, 1], bounds[leaf, 2], bounds[leaf, 3]
        for place in range(start, end):
            _add_cosines(vectors, holders, place, first, last, cursors, cosines)
            for rank in range(len(highest)):
                highest[rank] = floor
            for other in range(np.uint64(first), np.uint64(last)):
                if cosines[other] > highest[-1] and sides[place] | sides[other] == 3 and not start <= other < end:
                    keep_best(best[place], highest, int(np.int64(other)), float(cosines[other]))
                cosines[other] = 0


@kernel
def _add_cosines(
    vectors: Vectors, holders: Vectors, place: int, first: int, last: int, cursors: NDArray[np.int64], cosines: Scores
) -> None:
    """Places come in order, so each q-gram's cursor stands at this value's own entry. Read outwards from there."""
    starts, tokens, weights = vectors
    holder_starts, holder_places, holder_weights = holders
    for at in range(starts[place], starts[place + 1]):
        token, weight = tokens[at], weights[at]
        own = np.uint64(cursors[token])
        cursors[token] += 1
        for entry in range(own, holder_starts[token + 1]):
            if holder_places[entry] >= last:
                break
            cosines[holder_places[entry]] += weight * holder_weights[entry]
        for back in range(own - holder_starts[token]):
            earlier = own - back - np.uint64(1)
            if holder_places[earlier] < first:
                break
            cosines[holder_places[earlier]] += weight * holder_weights[earlier]
