"""Trading recall for precision: the threshold rises until the scores themselves promise enough."""

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from ..contracts.matrices import ResolutionMatrix
from .cluster import resolve
from .run import Run

_STEPS = 10_000  # scores count to the four decimals with which they are written
_ERRORS_PER_EXPECTED = 2  # scores that no labels have checked miss about half of the errors


def tally_matches(resolution: ResolutionMatrix, threshold: float) -> NDArray[np.int64]:
    """How many matches have each score. The tallies of partitions add up."""
    scores = resolution.scores[resolution.matched & (resolution.scores >= threshold)]
    return np.bincount(np.rint(scores * _STEPS).astype(np.int64), minlength=_STEPS + 1)


def precise_enough(run: Run, least: float, tally: NDArray[np.int64] | None = None) -> Run:
    """The run at the lowest threshold at which `least` of the matches are right, by their scores.

    Where it is one partition's, `tally` is that of them all.
    """
    resolution, constraints = run.resolution, run.constraints
    tally = tally_matches(resolution, constraints.threshold) if tally is None else tally
    surplus = tally * (1 - least - _ERRORS_PER_EXPECTED * (1 - np.arange(_STEPS + 1) / _STEPS))
    short = np.flatnonzero((np.cumsum(surplus[::-1])[::-1] < 0) & (tally > 0))
    if not len(short):
        return run
    constraints = evolve(constraints, threshold=float(short[-1] + 0.5) / _STEPS)
    stricter = resolve(run.model.plan, resolution.compared, resolution.pairwise, constraints)
    return evolve(run, resolution=stricter, constraints=constraints)
