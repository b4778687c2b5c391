"""Pseudo-labels from clusters, where a record may have any number of duplicates."""

import numpy as np
from attrs import frozen

from barm_core import (
    Clusterer,
    Constraints,
    Floats,
    PositioningMatrix,
    Rows,
    in_parallel,
    probability,
    weigh_and_cluster,
)

from .match_rate import match_rate
from .pseudo_labels import PseudoLabels

_TIGHT, _USUAL, _LENIENT = 2.0, 0.0, -1.0  # the log odds at which clusters are cut


@frozen(eq=False)
class FromClusters:
    pairs: PositioningMatrix
    clusterer: Clusterer
    constraints: Constraints
    confidence = 0.6

    def match_rate(self, odds: Floats) -> float:
        return match_rate(odds, len(self.pairs.renumbered()[0]))

    def labels(self, odds: Floats) -> PseudoLabels:
        """Pairs within a cluster are matches, and those that lenient clustering still keeps apart are not.

        A pair that scores low by itself is what the matcher learns most from, and most easily wrong: a vague record
        can bridge two entities. So it counts as a match only within a tight cluster.
        """
        clusterings = in_parallel(self._entities, [odds - cut for cut in (_TIGHT, _USUAL, _LENIENT)])
        tight, usual, lenient = map(self.pairs.within, clusterings)
        matches = tight | (usual & (odds > _LENIENT))
        others = ~matches & ~(lenient & (odds > _LENIENT))
        return PseudoLabels.of((np.flatnonzero(matches), True, 1.0), (np.flatnonzero(others), False, 1.0))

    def prior_shift(self, odds: Floats, fitted_to: PseudoLabels) -> float:
        """None is needed, since the labels hold matches and non-matches in their true proportion."""
        return 0.0

    def caution(self, odds: Floats) -> float:
        """None is needed, since the match rate already falls where there is little to find."""
        return 0.0

    def _entities(self, odds: Floats) -> Rows:
        return weigh_and_cluster(self.clusterer, self.pairs, probability(odds), self.constraints)[1]
