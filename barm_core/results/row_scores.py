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
        resolution, scores, own = run.resolution, run.scores, np.where(run.copies_match, run.copy_scores, np.nan)
        pairs, inside, rows = resolution.compared, np.flatnonzero(resolution.matched), len(resolution.entities)

        def best_of(places: np.ndarray) -> Floats:
            is_labelled = np.isin(scores[places], (0, 1))  # only a label is certain
            alone, best = np.where(is_labelled, scores[places], resolution.pairwise[places]), np.zeros(rows)
            np.maximum.at(best, pairs.left[places], alone)
            np.maximum.at(best, pairs.right[places], alone)
            return best

        ends, within = np.concatenate([pairs.left[inside], pairs.right[inside]]), np.tile(scores[inside], 2)
        total = np.bincount(ends, within, rows) + np.nan_to_num(own)
        with np.errstate(invalid="ignore"):
            mean = total / (np.bincount(ends, minlength=rows) + ~np.isnan(own))
        close = ~resolution.matched & ((resolution.pairwise >= run.constraints.near_miss) | (scores == 1))
        return cls(mean, np.fmax(best_of(inside), own), best_of(np.flatnonzero(close)))
