"""How sure each row's place in its entity is."""

from typing import Self

import numpy as np
from attrs import frozen

from ..basics.arrays import Floats
from ..flow.run import Run


@frozen(eq=False)
class RowScores:
    """Per row: its `mean` score within its entity (NaN if alone), its `best` there, and its best `rival` outside.

    The last two are pairwise, since competing candidates hide how good a rival is.
    """

    mean: Floats
    best: Floats
    rival: Floats

    @classmethod
    def of(cls, run: Run) -> Self:
        resolution, scores, copied = run.resolution, run.scores, np.flatnonzero(run.copies_match)
        pairs, inside, rows = resolution.compared, np.flatnonzero(resolution.matched), len(resolution.entities)

        def best_of(places: np.ndarray) -> Floats:
            is_labelled = np.isin(scores[places], (0, 1))  # only a label is certain
            alone, best = np.where(is_labelled, scores[places], resolution.pairwise[places]), np.zeros(rows)
            np.maximum.at(best, pairs.left[places], alone)
            np.maximum.at(best, pairs.right[places], alone)
            return best

        def mean_of(places: np.ndarray) -> Floats:
            ends = np.concatenate([pairs.left[places], pairs.right[places], copied])
            total = np.bincount(ends, np.concatenate([scores[places], scores[places], run.copy_scores[copied]]), rows)
            with np.errstate(invalid="ignore"):
                return total / np.bincount(ends, minlength=rows)

        mean, best = mean_of(inside), best_of(inside)
        best[copied] = np.maximum(best[copied], run.copy_scores[copied])
        close = ~resolution.matched & ((resolution.pairwise >= run.constraints.near_miss) | (scores == 1))
        return cls(mean, best, best_of(np.flatnonzero(close)))
