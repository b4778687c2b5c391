"""Labels from clusters, where a record may have any number of duplicates."""

import numpy as np
from attrs import frozen

from barm_core import Clusterer, Constraints, Floats, Mask, PositioningMatrix, in_parallel, probability

from .lesson import Lesson

_TIGHT, _USUAL, _LENIENT = 4.0, -0.5, -1.5  # the log odds at which clusters are cut
_CUTS = np.arange(-8, 6, 0.25)  # the log odds among which the priors' cut is sought
_ENOUGH_MATCHES = 50  # to show a valley
_MOST_DUPLICATES = 4.5  # per record: a short list of candidates cannot show more


@frozen(eq=False)
class FromClusters:
    pairs: PositioningMatrix
    clusterer: Clusterer
    constraints: Constraints

    def start(self, odds: Floats) -> float:
        """How far to move the priors, which rank pairs well but cannot know where this table's matches end."""
        counts, edges = np.histogram(odds.clip(-20, 20), bins=400, range=(-20, 20))
        levels = (edges[:-1] + edges[1:]) / 2
        valley = _valley(levels, counts)
        return (
            _density(levels, counts, len(np.union1d(self.pairs.left, self.pairs.right))) if valley is None else -valley
        )

    def lesson(self, odds: Floats) -> Lesson:
        """Pairs within a cluster are matches, and those that lenient clustering still keeps apart are not.

        A pair that scores low by itself is what the matcher learns most from, and most easily wrong: a vague record
        can bridge two entities. So it counts as a match only within a very tight cluster.
        """
        tight, usual, lenient = in_parallel(self._together, [odds - cut for cut in (_TIGHT, _USUAL, _LENIENT)])
        matches = tight | (usual & (odds > _LENIENT))
        others = ~matches & ~(lenient & (odds > _LENIENT))
        return Lesson.of((np.flatnonzero(matches), True, 1.0), (np.flatnonzero(others), False, 1.0))

    def correction(self, odds: Floats, taught: Lesson) -> float:
        """None is needed, since the lesson holds matches and non-matches in their true proportion."""
        return 0.0

    def _together(self, odds: Floats) -> Mask:
        entities = self.clusterer.cluster(self.pairs, probability(odds), self.constraints)
        return np.equal(entities[self.pairs.left], entities[self.pairs.right])


def _valley(levels: Floats, counts: Floats) -> float | None:
    """The cut that leaves the smallest share of its matches in doubt, if there is a clear dip between two crowds."""
    chances = probability(levels - _CUTS[:, None])
    matches = chances @ counts
    doubt = (chances * (1 - chances)) @ counts / np.maximum(matches, 1e-9)
    dips = (doubt < np.roll(doubt, 1)) & (doubt <= np.roll(doubt, -1))
    dips &= (np.maximum.accumulate(doubt) > 1.15 * doubt) & (matches >= _ENOUGH_MATCHES)
    dips[-1] = False
    return float(_CUTS[dips][doubt[dips].argmin()]) if dips.any() else None


def _density(levels: Floats, counts: Floats, rows: int) -> float:
    """The priors expect one duplicate per record, so the odds rise with the number that they find."""
    shift = 0.0
    for _ in range(20):
        duplicates = (2 * probability(levels + shift) @ counts + 20) / (rows + 20)
        shift = float(np.log(np.clip(duplicates, 1, _MOST_DUPLICATES)))
    return shift
