import numpy as np
from attrs import define, field, validators

import barm_core as barm


@define
class YoursMatcher:
    """Weighs each score by how far apart the two classes' means lie. `smoothing` is added to each variance."""

    smoothing: float = field(default=0.01, validator=validators.gt(0))
    _slopes: barm.Floats = field(init=False, factory=lambda: np.empty(0))
    _bias: float = field(init=False, default=0.0)

    def fit(self, matching: barm.MatchingMatrix, labels: barm.Mask, weights: barm.Floats) -> None:
        scores = _filled(matching)
        high, low = (np.average(scores[chosen], axis=0, weights=weights[chosen]) for chosen in (labels, ~labels))
        variances = np.average((scores - np.where(labels[:, None], high, low)) ** 2, axis=0, weights=weights)
        self._slopes = (high - low) / (variances + self.smoothing)
        self._bias = float(np.log(weights[labels].sum() / weights[~labels].sum()) - self._slopes @ (high + low) / 2)

    def predict(self, matching: barm.MatchingMatrix) -> barm.Floats:
        return barm.probability(_filled(matching) @ self._slopes + self._bias)

    def dump(self) -> barm.State:
        return {"slopes": self._slopes, "bias": self._bias}

    def restore(self, state: barm.State) -> None:
        self._slopes, self._bias = state["slopes"], state["bias"]


def _filled(matching: barm.MatchingMatrix) -> barm.Floats:
    """A missing score is no evidence, so it becomes its column's neutral one."""
    return np.where(np.isnan(matching.values), [column.prior.neutral for column in matching.columns], matching.values)
