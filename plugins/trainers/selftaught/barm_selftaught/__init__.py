"""Makes its own labels: first from the priors, then from what the record matcher has learnt."""

import numpy as np
from attrs import evolve, field, frozen, validators

from barm_core import Calibration, Clusterer, Constraints, Floats, MatchingMatrix, RecordMatcher

from . import clusters, rivals
from .lesson import Lesson


@frozen
class SelfTaught:
    """Labels the pairs that it is sure of, fits the matcher, and repeats for `rounds`.

    The user's labels replace its own, and each weighs as much as `label_weight` of them.
    """

    rounds: int = field(default=4, validator=validators.gt(0))
    label_weight: float = field(default=10, validator=validators.gt(0))

    def train(
        self, matching: MatchingMatrix, matcher: RecordMatcher, clusterer: Clusterer, constraints: Constraints
    ) -> Calibration:
        pairs, declared = matching.positions, np.array(constraints.duplicate_odds)
        verdicts, odds = constraints.verdicts(pairs), matching.prior_log_odds()

        def duplicate_odds(odds: Floats) -> tuple[float, ...]:
            return tuple(np.where(np.isnan(declared), rivals.duplicate_odds(pairs, odds, len(declared)), declared).tolist())

        calibration = Calibration(duplicate_odds(odds), trust=0)
        # Rivals show what a wrong partner looks like only where a record cannot have two right ones.
        askers = rivals.askers(pairs.table, calibration.duplicate_odds)
        constraints = evolve(constraints, duplicate_odds=calibration.duplicate_odds)
        for turn in range(self.rounds):
            lesson: Lesson = (
                rivals.lesson(pairs, odds, askers) if askers else clusters.lesson(pairs, odds, clusterer, constraints, turn == 0)
            )
            lesson = lesson.corrected(verdicts, self.label_weight).thinned()
            if not lesson.trust:
                break
            matcher.fit(matching[lesson.pairs], lesson.labels, lesson.weights)
            calibration = evolve(calibration, trust=lesson.trust, shift=0.0)
            odds = calibration.log_odds(matching, matcher)
            if askers:
                calibration = evolve(calibration, shift=rivals.shift(pairs, odds, askers, lesson))
                odds += calibration.shift
        return evolve(calibration, duplicate_odds=duplicate_odds(odds))
