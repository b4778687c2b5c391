"""A value's nearest neighbours by tf-idf cosine, for use inside compiled loops."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from barm_core import Rows, Scores

from .cleaning import stacked_offsets
from .compiling import kernel
from .prefetching import prefetch

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

_LINE, _FETCHED = 16, 128  # entries in a line of the cache, and those of a row that are prefetched


class Vectors(NamedTuple):
    """A sparse matrix as kernels take it. Unsigned numbers spare them the test for a negative index."""

    starts: NDArray[np.uint64]
    tokens: NDArray[np.uint32]
    weights: Scores

    @classmethod
    def of(cls, matrix: "csr_array[np.float32] | csc_array[np.float32]") -> "Vectors":
        return cls(matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data)

    @classmethod
    def stacked(cls, parts: Sequence["Vectors"]) -> "Vectors":
        """The parts' rows, one part after another."""
        starts, tokens, weights = zip(*parts, strict=True)
        offsets = stacked_offsets([own.view(np.int64) for own in starts])
        return cls(offsets.view(np.uint64), np.concatenate(tokens), np.concatenate(weights))

    def transposed(self, rows: Rows, width: int) -> "Vectors":
        """For each of `width` tokens, the places in `rows` that hold it. The row -1 is empty.

        SciPy can do this too, but takes longer to import than a small table does to block.
        """
        size = int(np.append(np.diff(self.starts), np.uint64(0)).take(rows).sum())
        turned = Vectors(np.zeros(width + 2, np.uint64), np.empty(size, np.uint32), np.empty(size, np.float32))
        _transpose(self, rows, turned)
        return turned._replace(starts=turned.starts[:-1])


@kernel
def _transpose(vectors: Vectors, rows: Rows, turned: Vectors) -> None:
    """A counting sort. Each token's cursor stands one place on, where it ends as the next token's start."""
    starts, tokens, weights = vectors
    cursors, places, moved = turned
    for row in rows:
        if row >= 0:
            for at in range(starts[row], starts[row + 1]):
                cursors[tokens[at] + 2] += 1
    for token in range(2, len(cursors)):
        cursors[token] += cursors[token - 1]
    for place in range(len(rows)):
        if rows[place] >= 0:
            for at in range(starts[rows[place]], starts[rows[place] + 1]):
                cursor = cursors[tokens[at] + 1]
                places[cursor], moved[cursor], cursors[tokens[at] + 1] = place, weights[at], cursor + np.uint64(1)


@kernel
def keep_best(best: Rows, scores: Scores, candidate: int, score: float) -> None:
    """Put a candidate into a list that is kept best first, in place of the last."""
    at = len(scores) - 1
    while at > 0 and scores[at - 1] < score:
        best[at], scores[at] = best[at - 1], scores[at - 1]
        at -= 1
    best[at], scores[at] = candidate, score


@kernel
def _fetch(vectors: Vectors, row: int) -> None:
    """Prefetch the start of a row. The processor fetches the rest of a long one by itself."""
    start = np.int64(vectors.starts[row])
    for at in range(start, min(np.int64(vectors.starts[row + 1]), start + _FETCHED), _LINE):
        prefetch(vectors.tokens, at)
        prefetch(vectors.weights, at)


@kernel
def closest(
    vectors: Vectors, value: int, candidates: Rows, floor: float, own: Scores, best: Rows, cosines: Scores
) -> int:
    """Fill `best` and `cosines` from the candidates that reach `floor`, and count all that do.

    `own` is working space: a zero per token.
    """
    starts, tokens, weights = vectors
    for candidate in candidates:
        _fetch(vectors, candidate)
    for at in range(starts[value], starts[value + 1]):
        own[tokens[at]] = weights[at]
    for at in range(len(best)):
        best[at], cosines[at] = -1, 0
    passed = 0
    for candidate in candidates:
        cosine = np.float32(0)
        for at in range(starts[candidate], starts[candidate + 1]):
            cosine += own[tokens[at]] * weights[at]
        if cosine >= floor and cosine > 0:
            passed += 1
            if cosine > cosines[-1]:
                keep_best(best, cosines, candidate, float(cosine))
    for at in range(starts[value], starts[value + 1]):
        own[tokens[at]] = 0
    return passed


@kernel
def shortlist(
    vectors: Vectors,
    holders: Vectors,
    asker: int,
    itself: int,
    budget: int,
    partial: Scores,
    touched: Rows,
    likely: Rows,
    estimates: Scores,
) -> tuple[int, bool]:
    """Fill `likely` from the first `budget` index entries of the asker's tokens, which should come rarest first.

    Says how many were listed, and whether all entries were read. `itself` is the asker's number in the index.
    `partial` holds a zero per indexed value, and `touched` has room for one more.
    """
    starts, tokens, weights = vectors
    holder_starts, holder_values, holder_weights = holders
    count, complete = 0, True
    for at in range(starts[asker], starts[asker + 1]):
        _fetch(holders, tokens[min(at + np.uint64(2), starts[asker + 1] - np.uint64(1))])
        start, weight = holder_starts[tokens[at]], weights[at]
        held = int(np.int64(holder_starts[tokens[at] + 1] - start))
        complete &= held <= budget
        for entry in range(start, start + np.uint64(min(held, budget))):
            value = holder_values[entry]
            touched[np.uint64(count)] = value
            count += partial[value] == 0
            partial[value] += weight * holder_weights[entry]
        budget -= held
        if not complete:
            break
    for place in range(len(estimates)):
        estimates[place] = 0
    listed = 0
    for value in touched[:count]:
        if partial[value] > estimates[-1] and value != itself:
            keep_best(likely, estimates, value, float(partial[value]))
            listed += 1
        partial[value] = 0
    return min(listed, len(likely)), complete
