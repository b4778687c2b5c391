"""The pairs that one round of self-training takes for matches and non-matches."""

from typing import Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import Floats, Mask, probability

_HALF_TRUST = 20  # examples of the rarer class at which the matcher and the priors have equal say
_FEWEST = 3
_MOST, _LEAST_SURPRISE = 50_000, 0.01


@frozen(eq=False)
class PseudoLabels:
    """Rows of M, each with a label and a weight. A row may appear with both labels."""

    pairs: NDArray[np.intp]
    matches: Mask
    weights: Floats

    @classmethod
    def of(cls, *parts: tuple[NDArray[np.intp], bool, Floats | float]) -> Self:
        """Each part gives some pairs one label."""
        pairs = np.concatenate([pairs for pairs, _, _ in parts])
        labels = np.concatenate([np.full(len(pairs), label) for pairs, label, _ in parts])
        weights = np.concatenate([np.broadcast_to(weights, len(pairs)) for pairs, _, weights in parts])
        kept = (pairs >= 0) & (weights > 0.01)
        return cls(pairs[kept], labels[kept], weights[kept].astype(np.float64))

    def weight(self, label: bool) -> float:
        return float(self.weights[self.matches == label].sum())

    @property
    def trust(self) -> float:
        """How far a matcher fitted to these labels should be believed over the priors."""
        rarer = min(self.weight(True), self.weight(False))
        return rarer / (rarer + _HALF_TRUST) if rarer >= _FEWEST else 0.0

    def overruled(self, verdicts: Floats, weight: float) -> Self:
        """With the user's labels in place of ours."""
        ours = np.isnan(verdicts[self.pairs])
        parts = [
            (self.pairs[chosen], label, self.weights[chosen])
            for label in (True, False)
            for chosen in [ours & (self.matches == label)]
        ]
        return self.of(*parts, *((np.flatnonzero(verdicts == label), label, weight) for label in (True, False)))

    def thinned(self, odds: Floats) -> Self:
        """Many labels are sampled, each as far as it surprises these odds, and the weights grow to make up.

        This is local case-control sampling: what the odds already explain hardly moves a fit.
        """
        if len(self.pairs) <= _MOST:
            return self
        surprise = self.weights * (probability(np.where(self.matches, -1, 1) * odds[self.pairs]) + _LEAST_SURPRISE)
        chances = np.minimum(surprise * _MOST / surprise.sum(), 1)
        kept = np.diff(np.floor(np.cumsum(chances)), prepend=0) > 0
        return type(self)(self.pairs[kept], self.matches[kept], self.weights[kept] / chances[kept])
