"""Makes its own labels: first from the priors, then from what the record matcher has learnt."""

from attrs import evolve, field, frozen, validators

from barm_core import Calibration, Clusterer, Constraints, MatchingMatrix, RecordMatcher

from .caution import wary_of_gaps
from .clusters import FromClusters
from .correction import corrected
from .duplicates import duplicate_odds
from .rivals import FromRivals, askers
from .vetoes import softened


@frozen
class SelfTaught:
    """Labels the pairs that it is sure of, fits the matcher, and repeats for `rounds`.

    The user's labels replace its own, and each weighs as much as `label_weight` of them.
    """

    rounds: int = field(default=4, validator=validators.gt(0))
    label_weight: float = field(default=1, validator=validators.gt(0))

    def train(
        self, matching: MatchingMatrix, matcher: RecordMatcher, clusterer: Clusterer, constraints: Constraints
    ) -> Calibration:
        matching = softened(matching)
        pairs, odds = matching.positions, matching.prior_log_odds()
        verdicts = constraints.verdicts(pairs)
        constraints = evolve(constraints, duplicate_odds=duplicate_odds(pairs, odds, constraints.duplicate_odds))
        sides = askers(pairs.table, constraints.duplicate_odds)
        unaided = evolve(constraints, labelled=None)  # or labels picked for their answer would spread their bias
        teacher = FromRivals(pairs, sides) if sides else FromClusters(pairs, clusterer, unaided)

        start = teacher.start(odds)
        calibration, odds = Calibration(constraints.duplicate_odds, trust=0.0, shift=start), odds + start
        shifted = evolve(matching, base_log_odds=matching.base_log_odds + start)
        for _ in range(self.rounds):
            lesson = teacher.lesson(odds).corrected(verdicts, self.label_weight).thinned()
            if not lesson.trust:
                break
            matcher.fit(shifted[lesson.pairs], lesson.labels, lesson.weights)
            calibration = evolve(calibration, trust=lesson.trust, shift=(1 - lesson.trust) * start)
            odds = calibration.log_odds(matching, matcher)
            correction = lesson.trust * teacher.correction(odds, lesson)
            calibration = wary_of_gaps(evolve(calibration, shift=calibration.shift + correction), matching, matcher)
            odds = calibration.log_odds(matching, matcher) if calibration.unearned else odds + correction
        # A matcher that was taught only clear cases is too sure of itself.
        scale = 1 - calibration.trust * (1 - teacher.scale)
        shift = calibration.shift - calibration.trust * teacher.caution(scale * odds) / scale
        calibration = evolve(calibration, shift=shift, scale=scale)
        return corrected(calibration, matching, matcher, clusterer, constraints)
