"""Two ways in which self-teaching comes to believe too much."""

import numpy as np
from attrs import evolve

from barm_core import Calibration, Floats, MatchingMatrix, RecordMatcher

_SURE, _DOUBTFUL = 3.0, 2.0  # log odds above which a match is sure, and within which of even it is doubtful
_IMAGINED = 10
_FURTHEST = 2.0


def caution(best: Floats, fewest_sure: float) -> float:
    """The log odds to take off, given each record's best pair.

    Where there is little to find, look-alikes pass for matches. They thin out just past the cut-off, whereas real
    matches reach far above it. So the odds fall as far as the sure matches for each doubtful one fall short of
    `fewest_sure`.
    """
    sure, doubtful = np.sum(best > _SURE), np.sum(np.abs(best) < _DOUBTFUL)
    return float(np.clip(np.log(fewest_sure * (doubtful + _IMAGINED) / (sure + _IMAGINED)), 0, _FURTHEST))


def wary_of_gaps(calibration: Calibration, matching: MatchingMatrix, matcher: RecordMatcher) -> Calibration:
    """Candidates that show no conflict are mostly matches, so a matcher learns to believe a pair that shows nothing.

    That belief is taken back, down to what the priors say of such a pair.
    """
    blank = evolve(matching[:1], values=np.full((1, len(matching.columns)), np.nan))
    belief = float(evolve(calibration, unearned=0.0).log_odds(blank, matcher)[0])
    return evolve(calibration, unearned=max(belief - matching.base_log_odds, 0.0))
