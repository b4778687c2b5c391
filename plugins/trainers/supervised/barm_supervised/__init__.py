"""The trainer for many labels: supervised learning, with down-weighted pseudo-labels for the unlabelled pairs."""

import numpy as np
from attrs import evolve, field, frozen, validators

from barm_core import Calibration, Clusterer, Constraints, Floats, MatchingMatrix, RecordMatcher

from .pseudo_labels import PseudoLabels

_FEW_LABELS = 50  # of the rarer kind, at which a guess weighs half a label
_MOST_MATCHES = 5000  # guessed matches that count in full, so that a large table does not drown its labels
_MOST_GUESSES, _LEAST_INTEREST = 8000, 0.02  # drawn for training; a sure non-match's chance, against a sure match's


@frozen
class Supervised:
    """Teaches the user's labels, and a self-taught model's guesses for the pairs that have none.

    A guess weighs `guess_weight` of a label. It weighs more where the labels are few, or were picked by their answer.
    """

    guess_weight: float = field(default=0.05, validator=[validators.gt(0), validators.le(1)])

    def train(
        self, matching: MatchingMatrix, matcher: RecordMatcher, clusterer: Clusterer, constraints: Constraints
    ) -> Calibration:
        guesses = PseudoLabels.of(matching, clusterer, constraints)
        weights, shares = self._weights(guesses), np.array([1 - guesses.chances, guesses.chances])
        labels, pairs = np.nonzero((weights > 0) & (shares > 0.01))
        # The pseudo-labels have allowed for each record's rivals, so a duplicate must not be charged for again.
        calibration = Calibration(constraints.inferring(()).duplicate_odds)
        if labels.all() or not labels.any():
            return evolve(calibration, trust=0.0)
        matcher.fit(matching[pairs], labels == 1, shares[labels, pairs] * weights[pairs])
        if not guesses.bias:
            return calibration
        return evolve(calibration, shift=guesses.shift(calibration.log_odds(matching, matcher)))

    def _weights(self, guesses: PseudoLabels) -> Floats:
        """1 for a label. Of many guesses only a sample has weight, and it stands in for the rest."""
        labels = guesses.chances[~guesses.open]
        scarcity = _FEW_LABELS / (_FEW_LABELS + min(labels.sum(), (1 - labels).sum()))
        weight = max(self.guess_weight, scarcity, 1 - np.exp(-abs(guesses.bias)))
        weight *= _MOST_MATCHES / max(guesses.chances[guesses.open].sum(), _MOST_MATCHES)
        interest = guesses.chances + _LEAST_INTEREST
        likelihood = np.minimum(interest * _MOST_GUESSES / max(interest[guesses.open].sum(), 1), 1)
        drawn = np.random.default_rng(0).random(len(interest)) < likelihood
        return np.where(guesses.open, drawn * weight / likelihood, 1.0)
