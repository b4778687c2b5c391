"""Self-training: pseudo-labels come first from the priors, and then from what the record matcher has learnt."""

from attrs import evolve, field, frozen, validators

from barm_core import Calibration, Clusterer, Constraints, Correction, MatchingMatrix, RecordMatcher, State

from .answers import Answers
from .assumptions import revised
from .clusters import FromClusters
from .duplicates import duplicate_odds
from .rivals import FromRivals, sides_with_one_partner
from .vetoes import with_tested_vetoes


@frozen
class SelfTaught:
    """Labels the pairs that it is sure of, fits the matcher, and repeats for `rounds`.

    The user's labels replace its own, and each weighs as much as `label_weight` of them. They also test what it
    assumes, and correct what it ends with.
    """

    rounds: int = field(default=3, validator=validators.gt(0))
    label_weight: float = field(default=1, validator=validators.gt(0))

    def train(
        self, matching: MatchingMatrix, matcher: RecordMatcher, clusterer: Clusterer, constraints: Constraints
    ) -> Calibration:
        if not constraints.labelled or not (answers := Answers.among(matching.positions, clusterer, constraints)):
            return self._self_trained(matching, matcher, clusterer, constraints)
        from .correction import GaussianProcess  # SciPy is slow to import, and only labels need it

        def train(assumed: MatchingMatrix, duplicates: tuple[float, ...]) -> Calibration:
            return self._self_trained(assumed, matcher, clusterer, evolve(constraints, duplicate_odds=duplicates))

        weighed = matching.with_priors()
        calibration = revised(train, weighed, matcher, constraints.duplicate_odds, answers)
        odds, duplicates = calibration.log_odds(weighed, matcher), calibration.duplicate_odds
        return evolve(calibration, correction=GaussianProcess.fit(matching, odds, answers, duplicates))

    def restore(self, state: State) -> Correction:
        from .correction import GaussianProcess

        return GaussianProcess(**state)

    def _self_trained(
        self, matching: MatchingMatrix, matcher: RecordMatcher, clusterer: Clusterer, constraints: Constraints
    ) -> Calibration:
        tested, pairs = with_tested_vetoes(matching), matching.positions
        odds, verdicts = tested.prior_log_odds(), constraints.verdicts(pairs)
        constraints = evolve(constraints, duplicate_odds=duplicate_odds(pairs, odds, constraints.duplicate_odds))
        sides = sides_with_one_partner(pairs.table, constraints.duplicate_odds)
        unlabelled = evolve(constraints, labelled=None)  # or labels picked for their answer would spread their bias
        labeller = FromRivals(pairs, sides) if sides else FromClusters(pairs, clusterer, unlabelled)

        match_rate = labeller.match_rate(odds)
        relief = [
            old.prior.conflict - new.prior.conflict for old, new in zip(matching.columns, tested.columns, strict=True)
        ]

        def blended(trust: float) -> Calibration:
            """That share of the matcher's log odds, and the rest from the priors as this table has moved them."""
            tilt = tuple((0.0, (1 - trust) * less) for less in relief) if any(relief) else ()
            return Calibration(constraints.duplicate_odds, trust, (1 - trust) * match_rate, tilt=tilt)

        calibration, odds = blended(0.0), odds + match_rate
        tested = evolve(tested, base_log_odds=tested.base_log_odds + match_rate)
        for _ in range(self.rounds):
            labels = labeller.labels(odds).overruled(verdicts, self.label_weight).thinned(odds)
            if not labels.trust:
                break
            matcher.fit(tested[labels.pairs], labels.matches, labels.weights)
            calibration = blended(labels.trust)
            odds = calibration.log_odds(matching, matcher)
            shift = labels.trust * labeller.prior_shift(odds, labels)
            calibration, odds = evolve(calibration, shift=calibration.shift + shift), odds + shift
        # Temperature scaling: a matcher that saw only clear cases is too sure of itself.
        scale = 1 - calibration.trust * (1 - labeller.confidence)
        shift = calibration.shift - calibration.trust * labeller.caution(scale * odds) / scale
        return evolve(calibration, shift=shift, scale=scale)
