"""How much a value or a token says, given how many rows hold it."""

from typing import TYPE_CHECKING

import numpy as np

from barm_core import Counts, Rows, Scores

from .compiling import kernel
from .tokens import Bags

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A small table says little about what is rare, so it counts as part of one this much larger.
UNSEEN_ROWS = 100


def idf(counts: Counts) -> Scores:
    """ln(rows / rows that hold it), for each token or value."""
    return np.log((counts.total + UNSEEN_ROWS) / counts.counts).astype(np.float32)


def rarity(counts: Counts) -> Scores:
    """idf on a scale from 0, for what every row holds, to 1, for what only two rows share."""
    rows = counts.total + UNSEEN_ROWS
    return np.asarray(np.log(rows / np.maximum(counts.counts, 2)) / np.log(rows / 2), np.float32)


def weigh_by_rarity(scores: Scores, rarities: Scores, one: Rows, other: Rows) -> Scores:
    """Shrink agreement, the part of a score above 0.5, by how common the commoner of two values is."""
    weighed = scores.astype(np.float32)
    if len(rarities):
        _weigh(weighed, rarities, np.asarray(one, np.int32), np.asarray(other, np.int32))
    return weighed


@kernel
def _weigh(scores: Scores, rarities: Scores, one: Rows, other: Rows) -> None:
    half = np.float32(0.5)
    for pair in range(len(scores)):
        agrees = scores[pair] > half  # or else the first rarity serves, which is in the cache
        shrunk = half + (scores[pair] - half) * min(rarities[one[pair] * agrees], rarities[other[pair] * agrees])
        scores[pair] = shrunk if agrees & (shrunk < scores[pair]) else scores[pair]


def tfidf(bags: Bags, weights: Scores) -> "csr_array[np.float32]":
    """A row per distinct value, of unit length unless it weighs nothing: token counts times their weights."""
    from scipy.sparse import csr_array

    shape = len(bags.offsets) - 1, len(weights)
    matrix = csr_array((weights[bags.tokens], bags.tokens, bags.offsets), shape=shape, copy=True)
    matrix.sum_duplicates()
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(matrix.indptr))
    return matrix
