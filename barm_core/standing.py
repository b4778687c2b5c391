"""How sure each record's place is, and the few words that say why a row deserves a look."""

from typing import Self

import numpy as np
import polars as pl
from attrs import frozen

from .arrays import Floats, Mask, Rows, log_odds
from .matrices import ResolutionMatrix

_AS_GOOD = 1.0  # log odds within which two partners count as equally good
_REVIEWS = pl.Series(
    [None, "another record fits as well", "weak match", "fits a record that others fit as well or better", "near miss"]
)


def _best(rows: int, left: Rows, right: Rows, scores: Floats) -> Floats:
    best = np.zeros(rows)
    np.maximum.at(best, left, scores)
    np.maximum.at(best, right, scores)
    return best


@frozen(eq=False)
class Standing:
    """Per row: its mean score within its entity (NaN if alone), its best score there, and its best outside.

    The last two are pairwise, since competing candidates hide how good a rival is.
    """

    score: Floats
    best: Floats
    rival: Floats
    threshold: float

    @classmethod
    def of(cls, resolution: ResolutionMatrix, scores: Floats, own: Floats, threshold: float) -> Self:
        """`scores` has the labels in place. `own` is a row's score with its identical copies, NaN if no match."""
        pairs, inside, rows = resolution.compared, np.flatnonzero(resolution.matched), len(resolution.entities)

        def best_of(places: np.ndarray) -> Floats:
            is_labelled = np.isin(scores[places], (0, 1))  # only a label is certain
            alone = np.where(is_labelled, scores[places], resolution.pairwise[places])
            return _best(rows, pairs.left[places], pairs.right[places], alone)

        ends, within = np.concatenate([pairs.left[inside], pairs.right[inside]]), np.tile(scores[inside], 2)
        total = np.bincount(ends, within, rows) + np.nan_to_num(own)
        with np.errstate(invalid="ignore"):
            mean = total / (np.bincount(ends, minlength=rows) + ~np.isnan(own))
        close = np.flatnonzero(~resolution.matched & ((resolution.pairwise >= threshold / 2) | (scores == 1)))
        return cls(mean, np.fmax(best_of(inside), own), best_of(close), threshold)

    @property
    def torn(self) -> Mask:
        return (self.rival >= self.threshold) & (log_odds(self.rival) > log_odds(self.best) - _AS_GOOD)

    def review(self, score: Floats, torn: Mask, rival: Floats) -> pl.Series:
        """Why each match (or unmatched record, whose score is NaN) is doubtful, or null."""
        alone, weak = np.isnan(score), score < (1 + self.threshold) / 2
        reasons = [~alone & torn, weak, alone & (rival >= self.threshold), alone & (rival > 0)]
        return _REVIEWS.gather(np.select(reasons, [1, 2, 3, 4]))
