"""What a self-taught model makes of the pairs that have no label, and how the labels stand to it."""

from typing import Self

import numpy as np
from attrs import evolve, frozen

from barm_core import Clusterer, Constraints, Floats, Mask, MatchingMatrix, probability
from barm_logistic import Logistic
from barm_selftaught import SelfTaught

_OWN_ERROR = 0.7  # the log odds by which the guesses may simply be off


@frozen(eq=False)
class Guesses:
    """Each pair's chance of a match: its label, or where it is `open` a guess.

    `bias` is the log of how much likelier a doubtful match was to be labelled than a doubtful non-match. It is 0 unless
    the user evidently picked pairs by their answer, such as known matches beside random other pairs.
    """

    chances: Floats
    open: Mask
    bias: float

    @classmethod
    def of(cls, matching: MatchingMatrix, clusterer: Clusterer, constraints: Constraints) -> Self:
        plain, pairs, teacher = _with_priors(matching), matching.positions, Logistic()
        calibration = SelfTaught().train(plain, teacher, clusterer, constraints)
        guesses = unaided = probability(calibration.log_odds(plain, teacher))
        if hasattr(clusterer, "weigh"):
            constraints = constraints.inferring(calibration.duplicate_odds)
            guesses = clusterer.weigh(pairs, unaided, constraints)
            unaided = clusterer.weigh(pairs, unaided, evolve(constraints, labelled=None, labels=np.empty(0)))
        verdicts = constraints.verdicts(pairs)
        is_open, doubt = np.isnan(verdicts), unaided * (1 - unaided)
        chances = np.where(is_open, guesses, verdicts)
        labelled = [(1 + (doubt * ~is_open) @ kind) / (1 + doubt @ kind) for kind in (chances, 1 - chances)]
        bias = np.log(labelled[0] / labelled[1])
        return cls(chances, is_open, float(bias - np.clip(bias, -_OWN_ERROR, _OWN_ERROR)))

    def shift(self, odds: Floats) -> float:
        """What brings these log odds to as many open matches as were guessed, as far as the bias explains it."""
        guessed = np.count_nonzero(self.chances[self.open] > 0.5)
        excess = np.sort(odds[self.open])[-guessed] if guessed else 0.0
        return -float(np.clip(excess, min(self.bias, 0), max(self.bias, 0)))


def _with_priors(matching: MatchingMatrix) -> MatchingMatrix:
    """Self-teaching starts from the priors, so it has no use for a column without one."""
    kept = [place for place, column in enumerate(matching.columns) if column.prior.agreement or column.prior.conflict]
    return evolve(matching, values=matching.values[:, kept], columns=tuple(matching.columns[place] for place in kept))
