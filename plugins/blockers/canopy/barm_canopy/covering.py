"""Draws canopies until every value has left the pool."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from barm_core import Rows, Scores
from barm_textkit import Vectors, closest, keep_best, kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Longs = NDArray[np.int64]


def cover(
    matrix: "csr_array[np.float32]", centres: Longs, loose: float, tight: float, largest: int, budget: int
) -> tuple[Rows, Longs, set[str]]:
    """The canopies' members end to end, their sizes, and the options that capped them."""
    values, tokens = matrix.shape
    index = matrix.tocsc()
    index = index[:, np.argsort(np.diff(index.indptr), kind="stable")]  # so that a value lists its rarest grams first
    vectors, holders = Vectors.of(index.tocsr()), Vectors.of(index)
    largest = min(largest, values + 1)
    members, sizes = np.empty(values * largest, np.int32), np.zeros(values, np.int64)
    out_of_budget, too_large = _cover(vectors, holders, tokens, centres, loose, tight, largest, budget, members, sizes)
    capped_by = {option for option, hit in (("budget", out_of_budget), ("largest", too_large)) if hit}
    return members[: sizes.sum()], sizes, capped_by


@kernel
def _cover(
    vectors: Vectors,
    holders: Vectors,
    tokens: int,
    centres: Longs,
    loose: float,
    tight: float,
    largest: int,
    budget: int,
    members: Rows,
    sizes: Longs,
) -> tuple[bool, bool]:
    removed, touched = np.zeros(len(centres), np.int32), np.zeros(len(centres) + 1, np.int32)
    partial, own = np.zeros(len(centres), np.float32), np.zeros(tokens, np.float32)
    shortlist, estimates = np.zeros(2 * largest, np.int32), np.zeros(2 * largest, np.float32)
    cosines = np.zeros(largest - 1, np.float32)
    end, out_of_budget, too_large = 0, False, False
    for turn, centre in enumerate(centres):
        if removed[centre]:
            continue
        listed, complete = _shortlist(vectors, holders, centre, budget, partial, touched, shortlist, estimates)
        members[end], around = centre, members[end + 1 : end + largest]
        passed = closest(vectors, centre, shortlist[:listed], loose, own, around, cosines)
        sizes[turn] = min(passed + 1, largest)
        for place in range(sizes[turn] - 1):
            if cosines[place] >= tight:
                removed[around[place]] = 1
        end += sizes[turn]
        out_of_budget |= not complete
        too_large |= passed >= largest
    return out_of_budget, too_large


@kernel
def _shortlist(
    vectors: Vectors,
    holders: Vectors,
    centre: int,
    budget: int,
    partial: Scores,
    touched: Rows,
    shortlist: Rows,
    estimates: Scores,
) -> tuple[int, bool]:
    """List the values that share most of the centre's rarest grams. Says how many, and whether all grams were read."""
    starts, tokens, weights = vectors
    holder_starts, holder_values, holder_weights = holders
    count, complete = 0, True
    for at in range(starts[centre], starts[centre + 1]):
        start, weight = holder_starts[tokens[at]], weights[at]
        held = int(np.int64(holder_starts[tokens[at] + 1] - start))
        complete &= held <= budget
        for entry in range(start, start + np.uint64(min(held, budget))):
            value = holder_values[entry]
            touched[np.uint64(count)] = value
            count += partial[value] == 0
            partial[value] += weight * holder_weights[entry]
        budget -= min(held, budget)
    for place in range(len(estimates)):
        estimates[place] = 0
    listed = 0
    for value in touched[:count]:
        if partial[value] > estimates[-1] and value != centre:
            keep_best(shortlist, estimates, value, float(partial[value]))
            listed += 1
        partial[value] = 0
    return min(listed, len(shortlist)), complete
