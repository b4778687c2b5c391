"""The user's labels, set against what a run would have said of the same pairs."""

from typing import Self

import numpy as np
from attrs import evolve, frozen

from barm_core import (
    Clusterer,
    Constraints,
    Floats,
    Mask,
    PositioningMatrix,
    WeighingClusterer,
    components,
    in_parallel,
    log_odds,
    probability,
    weigh_and_cluster,
)

from .ranking import Places

_CUTS = np.arange(-4.0, 4.1)  # the log odds at which the pairs are clustered
_HOPELESS = -5.5  # log odds below which a pair has no say in any other
_FOLDS = 5
_FEW = 5  # labels that agree with the run, as a pseudo-count
_OUTBID = 8.0  # the most log odds that a pair loses to its rivals, since a rival's label may be wrong


@frozen(eq=False)
class Answers:
    """The labelled `places` among the `pairs`, and which of them are `matches`.

    Unless a learner asked for it, a label may have been `picked` for its answer, as in a list of known matches.
    """

    pairs: PositioningMatrix
    clusterer: Clusterer
    places: Places
    matches: Mask
    picked: Mask

    @classmethod
    def among(cls, pairs: PositioningMatrix, clusterer: Clusterer, constraints: Constraints) -> Self:
        verdicts = constraints.verdicts(pairs)
        places = np.flatnonzero(~np.isnan(verdicts))
        asked = constraints.asked if constraints.asked.any() else np.zeros(len(constraints.labels), bool)
        picked = evolve(constraints, labels=np.where(asked, 0.0, 1.0)).verdicts(pairs[places]) == 1
        return cls(pairs, clusterer, places, verdicts[places] == 1, picked)

    def __len__(self) -> int:
        return len(self.places)

    @property
    def mostly_picked(self) -> bool:
        return bool(self.picked.mean() > 0.5)

    def expected(self, odds: Floats, duplicate_odds: tuple[float, ...]) -> Floats:
        """Each labelled pair's log odds without its label, once its rivals or its cluster have had their say."""
        pairs, near = self.pairs, odds > _HOPELESS
        near[self.places] = True
        groups = components(len(pairs.table), pairs.left[near], pairs.right[near])[pairs.left]
        kept = np.flatnonzero(near & np.isin(groups, groups[self.places]))
        own, constraints = np.searchsorted(kept, self.places), Constraints(duplicate_odds=duplicate_odds)
        if not (pairs.table.linking and isinstance(self.clusterer, WeighingClusterer)):
            return _firmness(pairs[kept], odds[kept], self.clusterer, constraints)[own]
        # Cross-fitting: a pair's rivals keep their labels, but for those in its own fold.
        weighed, folds = np.empty(len(self)), np.arange(len(self)) % _FOLDS
        for fold in np.unique(folds):
            rest = folds != fold
            others = evolve(constraints, labelled=pairs[self.places[rest]], labels=1.0 * self.matches[rest])
            weighed[~rest] = self.clusterer.weigh(pairs[kept], probability(odds[kept]), others)[own[~rest]]
        return np.maximum(log_odds(weighed), np.minimum(odds[self.places], 0) - _OUTBID)

    def one_sidedness(self, expected: Floats) -> float:
        """From 0 if the picked labels of doubtful pairs go both ways, to 1 if they all have one answer."""
        doubt = probability(expected) * probability(-expected) * self.picked
        share = (doubt @ self.matches + 0.05) / (doubt.sum() + 0.1)
        return float((2 * share - 1) ** 4)

    def contrariness(self, expected: Floats) -> float:
        """From 0 to 1, how far the picked labels seem to be a list of the run's mistakes, which is no sample.

        A run is seldom wrong about a fifth of the pairs that it is sure of, or half of those where it leans one way.
        """
        wrong, sureness = self.matches != (expected > 0), np.abs(expected)
        sure, leaning = self.picked & (sureness > 2), self.picked & (sureness > 0.5) & (sureness < 4)
        shares = [wrong[kind].sum() / (kind.sum() + _FEW) for kind in (sure, leaning)]
        excess = max(shares[0] / 0.2, shares[1] / 0.5)
        return float(1 - 1 / (1 + excess**8))

    def weights(self, expected: Floats) -> Floats:
        """How far each label speaks for other pairs."""
        return np.where(self.picked, (1 - self.one_sidedness(expected)) ** 2 * (1 - self.contrariness(expected)), 1)


def _firmness(pairs: PositioningMatrix, odds: Floats, clusterer: Clusterer, constraints: Constraints) -> Floats:
    """The cut up to which each pair stays in one entity. Unlike its odds, this knows of its cluster."""

    def together(cut: float) -> Mask:
        return pairs.within(weigh_and_cluster(clusterer, pairs, probability(odds - cut), constraints)[1])

    firmness: Floats = np.sum(in_parallel(together, _CUTS), axis=0) - len(_CUTS) / 2
    # Beyond the cuts, the pair's own odds say how far.
    beyond = np.where(np.abs(firmness) == len(_CUTS) / 2, np.maximum(odds * np.sign(firmness) - np.abs(firmness), 0), 0)
    firmness += np.sign(firmness) * beyond
    return firmness
