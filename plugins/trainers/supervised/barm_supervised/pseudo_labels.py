"""Pseudo-labels ("guesses") from a self-trained model, and the selection bias of the user's labels against them."""

from typing import Self

import numpy as np
from attrs import evolve, frozen

from barm_core import Clusterer, Constraints, Floats, Mask, MatchingMatrix, probability, weigh_and_cluster
from barm_logistic import Logistic
from barm_selftaught import SelfTaught

_OWN_ERROR = 0.7  # the log odds by which the guesses may simply be off
_BANDS = 0.02, 0.2, 0.8  # the guesses from which a pair is unlikely, doubtful and likely


@frozen(eq=False)
class PseudoLabels:
    """Each pair's chance of a match: its label, or where it is `open` a guess.

    `bias` is the log of how much likelier a doubtful match was to be labelled than a doubtful non-match. It is 0 unless
    the user evidently picked pairs by their answer, such as known matches beside random other pairs.
    """

    chances: Floats
    open: Mask
    bias: float

    @classmethod
    def of(cls, matching: MatchingMatrix, clusterer: Clusterer, constraints: Constraints) -> Self:
        plain, pairs, teacher = matching.with_priors(), matching.positions, Logistic()
        unlabelled = evolve(constraints, labelled=None, labels=np.empty(0))  # or their bias would pass into the guesses
        calibration = SelfTaught().train(plain, teacher, clusterer, unlabelled)
        pairwise = probability(calibration.log_odds(plain, teacher))
        guesses, unaided = (
            weigh_and_cluster(clusterer, pairs, pairwise, known.inferring(calibration.duplicate_odds))[0]
            for known in (constraints, unlabelled)
        )
        verdicts = constraints.verdicts(pairs)
        is_open = np.isnan(verdicts)
        chances = np.where(is_open, guesses, verdicts)
        return cls(chances, is_open, _bias(chances, ~is_open, unaided, pairs.table.linking))

    def shift(self, odds: Floats) -> float:
        """What brings these log odds to as many open matches as were guessed, as far as the bias explains it."""
        guessed = np.count_nonzero(self.chances[self.open] > 0.5)
        excess = np.sort(odds[self.open])[-guessed] if guessed else 0.0
        return -float(np.clip(excess, min(self.bias, 0), max(self.bias, 0)))


def _bias(chances: Floats, labelled: Mask, unaided: Floats, linking: bool) -> float:
    """Wrong guesses make any labels look biased. But labels spread evenly over the guesses were not picked at all."""

    def log_share(weights: Floats) -> float:
        return float(np.log((1 + weights[labelled].sum()) / (1 + weights.sum())))

    doubt, band = unaided * (1 - unaided), np.digitize(unaided, _BANDS)
    bias = log_share(doubt * chances) - log_share(doubt * (1 - chances))
    if linking or bias < 0:  # in deduplication too many matches fuse entities, so a suspicion of those is enough
        unevenness = float(np.ptp([log_share(1.0 * (band == place + 1)) for place in range(len(_BANDS))]))
        bias = min(max(bias, -unevenness), unevenness)
    return bias - min(max(bias, -_OWN_ERROR), _OWN_ERROR)
