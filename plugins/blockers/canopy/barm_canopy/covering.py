"""Draws canopies until every value has left the pool."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from barm_core import Rows
from barm_textkit import Vectors, closest, kernel, shortlist

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Longs = NDArray[np.int64]


def cover(
    matrix: "csr_array[np.float32]", centres: Longs, loose: float, tight: float, largest: int, budget: int
) -> tuple[Rows, Longs, set[str]]:
    """The canopies' members end to end, their sizes, and the options that capped them."""
    values, tokens = matrix.shape
    index = matrix.tocsc()
    index = index[:, np.argsort(np.diff(index.indptr), kind="stable")]  # so that a value lists its rarest tokens first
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
    likely, estimates = np.zeros(2 * largest, np.int32), np.zeros(2 * largest, np.float32)
    cosines = np.zeros(largest - 1, np.float32)
    end, out_of_budget, too_large = 0, False, False
    for turn, centre in enumerate(centres):
        if removed[centre]:
            continue
        listed, complete = shortlist(vectors, holders, centre, centre, budget, partial, touched, likely, estimates)
        members[end], around = centre, members[end + 1 : end + largest]
        passed = closest(vectors, centre, likely[:listed], loose, own, around, cosines)
        sizes[turn] = min(passed + 1, largest)
        for place in range(sizes[turn] - 1):
            if cosines[place] >= tight:
                removed[around[place]] = 1
        end += sizes[turn]
        out_of_budget |= not complete
        too_large |= passed >= largest
    return out_of_budget, too_large
