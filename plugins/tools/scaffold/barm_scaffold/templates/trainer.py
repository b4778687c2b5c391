import numpy as np
from attrs import field, frozen, validators

import barm_core as barm


@frozen
class YoursTrainer:
    """Fits the matcher to the user's labels, and to the pairs whose prior log odds are at least `sure` either way."""

    sure: float = field(default=2.0, validator=validators.ge(0))

    def train(
        self,
        matching: barm.MatchingMatrix,
        matcher: barm.RecordMatcher,
        clusterer: barm.Clusterer,
        constraints: barm.Constraints,
    ) -> barm.Calibration:
        duplicate_odds = tuple(1.0 if np.isnan(odds) else odds for odds in constraints.duplicate_odds)
        priors, verdicts = matching.prior_log_odds(), constraints.verdicts(matching.positions)
        labelled = ~np.isnan(verdicts)
        chosen = labelled | (np.abs(priors) >= self.sure)
        labels = np.where(labelled, verdicts == 1, priors > 0)[chosen]
        if labels.all() or not labels.any():  # nothing to learn from, so the priors decide
            return barm.Calibration(duplicate_odds, trust=0.0)
        matcher.fit(matching[chosen], labels, np.ones(len(labels)))
        return barm.Calibration(duplicate_odds)
