"""Pseudo-labels from clusters, where a record may have any number of duplicates."""

import numpy as np
from attrs import frozen

from barm_core import (
    Clusterer,
    Constraints,
    Floats,
    Mask,
    PositioningMatrix,
    Rows,
    in_parallel,
    probability,
    weigh_and_cluster,
)

from .match_rate import match_rate
from .pseudo_labels import PseudoLabels
from .ranking import Ranking

_TIGHT, _USUAL, _LENIENT = 2.0, 0.0, -1.0  # the log odds at which clusters are cut
_STRAY, _DWARFED = -4.0, 3  # the log odds and the ratio of sizes from which a group may be another's stray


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
        others = ~matches & ~(lenient & (odds > _LENIENT)) & ~self._strays(clusterings[1], odds)
        return PseudoLabels.of((np.flatnonzero(matches), True, 1.0), (np.flatnonzero(others), False, 1.0))

    def prior_shift(self, odds: Floats, fitted_to: PseudoLabels) -> float:
        """None is needed, since the labels hold matches and non-matches in their true proportion."""
        return 0.0

    def caution(self, odds: Floats) -> float:
        """None is needed, since the match rate already falls where there is little to find."""
        return 0.0

    def _entities(self, odds: Floats) -> Rows:
        return weigh_and_cluster(self.clusterer, self.pairs, probability(odds), self.constraints)[1]

    def _strays(self, entities: Rows, odds: Floats) -> Mask:
        """The pairs between a small group and the much larger entity that is its nearest: no sure non-matches."""
        sizes, one, other = np.bincount(entities), entities[self.pairs.left], entities[self.pairs.right]
        small, large = np.where(sizes[one] > sizes[other], [other, one], [one, other])
        apart = np.where((one != other) & (odds > _STRAY), odds, -np.inf)
        nearest = Ranking.among(small, apart).best
        strays: Mask = (nearest >= 0) & (large[nearest] == large) & (sizes[large] >= _DWARFED * sizes[small])
        return strays
