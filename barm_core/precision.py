"""Trading recall for precision: the threshold rises until the scores themselves promise enough."""

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from .answers import Answers
from .matrices import ResolutionMatrix
from .resolving import resolve

_STEPS = 10_000  # scores count to the four decimals with which they are written
_WARINESS = 2  # scores that no labels have checked miss about half of the errors


def tally_matches(resolution: ResolutionMatrix, threshold: float) -> NDArray[np.int64]:
    """How many matches have each score. The tallies of partitions add up."""
    scores = resolution.scores[resolution.matched & (resolution.scores >= threshold)]
    return np.bincount(np.rint(scores * _STEPS).astype(np.int64), minlength=_STEPS + 1)


def precise_enough(answers: Answers, least: float, tally: NDArray[np.int64] | None = None) -> Answers:
    """The answers at the lowest threshold at which `least` of the matches are right, counting each doubt twice.

    Where they are one partition's, `tally` is that of them all.
    """
    resolution, constraints = answers.resolution, answers.constraints
    tally = tally_matches(resolution, constraints.threshold) if tally is None else tally
    surplus = tally * (1 - least - _WARINESS * (1 - np.arange(_STEPS + 1) / _STEPS))
    short = np.flatnonzero((np.cumsum(surplus[::-1])[::-1] < 0) & (tally > 0))
    if not len(short):
        return answers
    constraints = evolve(constraints, threshold=float(short[-1] + 0.5) / _STEPS)
    stricter = resolve(resolution.compared, resolution.pairwise, constraints, answers.model.plan.clusterer)
    return evolve(answers, resolution=stricter, constraints=constraints)
