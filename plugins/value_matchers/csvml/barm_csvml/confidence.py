"""The goodness of a measure: how confident it is about pairs whose truth is known."""

import math

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from barm_core import BarmError, Floats


@frozen
class Goodness:
    """`apc` is the mean score of matches, and `anc` is 1 - that of non-matches. Each is NaN without such pairs."""

    apc: float
    anc: float

    @property
    def hm(self) -> float:
        """The harmonic mean of the two."""
        return 2 * self.apc * self.anc / (self.apc + self.anc) if self.apc + self.anc else 0.0


def goodness(scores: ArrayLike, labels: ArrayLike) -> Goodness:
    """Takes a score from 0 to 1 and a label, 1 or 0, per pair. A pair that has NaN for either is left out."""
    given, truth = np.asarray(scores, np.float64), np.asarray(labels, np.float64)
    if given.ndim != 1 or given.shape != truth.shape:
        raise BarmError(
            f"scores of shape {given.shape} do not fit labels of shape {truth.shape}; give one each per pair"
        )
    if np.any((given < 0) | (given > 1)):
        raise BarmError("goodness needs scores from 0 to 1; choose a scaled measure")
    if not np.isin(truth[~np.isnan(truth)], (0, 1)).all():
        raise BarmError("goodness needs the label 1 for a match and 0 for a non-match; give NaN for any other pair")
    return Goodness(_mean(given[truth == 1]), 1 - _mean(given[truth == 0]))


def _mean(scores: Floats) -> float:
    return math.nan if np.isnan(scores).all() else float(np.nanmean(scores))
