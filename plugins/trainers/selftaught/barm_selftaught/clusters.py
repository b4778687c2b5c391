"""Labels from clusters, where a record may have any number of duplicates."""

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

from .caution import caution
from .choices import Choices
from .lesson import Lesson

_TIGHT, _USUAL, _LENIENT = 4.0, 0.0, -1.5  # the log odds at which clusters are cut
_CUTS = np.arange(-14, 6, 0.25)  # the log odds among which the priors' cut is sought
_LOWEST_CUT = -8  # those below it only show the valley's far slope
_STRAY, _DWARFED = -4.0, 3  # the log odds and the ratio of sizes from which a group may be another's stray
_ENOUGH_MATCHES = 50  # to show a valley
_MOST_DUPLICATES = 8  # per record: a short list of candidates cannot show more


@frozen(eq=False)
class FromClusters:
    pairs: PositioningMatrix
    clusterer: Clusterer
    constraints: Constraints
    scale = 0.6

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
        clusterings = in_parallel(self._entities, [odds - cut for cut in (_TIGHT, _USUAL, _LENIENT)])
        tight, usual, lenient = (entities[self.pairs.left] == entities[self.pairs.right] for entities in clusterings)
        matches = tight | (usual & (odds > _LENIENT))
        others = ~matches & ~(lenient & (odds > _LENIENT)) & ~self._strays(clusterings[1], odds)
        return Lesson.of((np.flatnonzero(matches), True, 1.0), (np.flatnonzero(others), False, 1.0))

    def correction(self, odds: Floats, taught: Lesson) -> float:
        """None is needed, since the lesson holds matches and non-matches in their true proportion."""
        return 0.0

    def caution(self, odds: Floats) -> float:
        best = np.full(len(self.pairs.table), -np.inf)
        np.maximum.at(best, self.pairs.left, odds)
        np.maximum.at(best, self.pairs.right, odds)
        return caution(best, fewest_sure=0.7)

    def _entities(self, odds: Floats) -> Rows:
        return weigh_and_cluster(self.clusterer, self.pairs, probability(odds), self.constraints)[1]

    def _strays(self, entities: Rows, odds: Floats) -> Mask:
        """The pairs between a small group and the much larger entity that is its nearest: no sure non-matches."""
        sizes, one, other = np.bincount(entities), entities[self.pairs.left], entities[self.pairs.right]
        small, large = np.where(sizes[one] > sizes[other], [other, one], [one, other])
        apart = np.where((one != other) & (odds > _STRAY), odds, -np.inf)
        nearest = Choices.among(small, apart).best
        strays: Mask = (nearest >= 0) & (large[nearest] == large) & (sizes[large] >= _DWARFED * sizes[small])
        return strays


def _valley(levels: Floats, counts: Floats) -> float | None:
    """The cut that leaves the smallest share of its matches in doubt, if there is a clear dip between two crowds.

    Look-alikes, such as namesakes, make a crowd too. So the priors must half believe some of what lies above the cut,
    and of two dips the one nearer to their own cut is preferred.
    """
    chances = probability(levels - _CUTS[:, None])
    matches = chances @ counts
    doubt = (chances * (1 - chances)) @ counts / np.maximum(matches, 1e-9)
    dips = (doubt < np.roll(doubt, 1)) & (doubt <= np.roll(doubt, -1))
    dips &= (np.maximum.accumulate(doubt) > 1.15 * doubt) & (matches >= _ENOUGH_MATCHES) & (_CUTS >= _LOWEST_CUT)
    dips &= counts[levels > -1].sum() > matches / 10
    dips[-1] = False
    return float(_CUTS[dips][(doubt + 0.01 * np.abs(_CUTS))[dips].argmin()]) if dips.any() else None


def _density(levels: Floats, counts: Floats, rows: int) -> float:
    """The priors expect one duplicate per record, so the odds rise with the number that they find."""
    shift = 0.0
    for _ in range(20):
        duplicates = (2 * probability(levels + shift) @ counts + 20) / (rows + 20)
        shift = float(np.log(np.clip(duplicates, 1, _MOST_DUPLICATES)))
    return shift
