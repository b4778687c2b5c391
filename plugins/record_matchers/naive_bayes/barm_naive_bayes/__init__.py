"""Naive Bayes as WEKA has it, which is what the BARM paper compares with."""

import numpy as np
from attrs import asdict, define, field, frozen

from barm_core import Floats, Mask, MatchingMatrix, Scores, State, probability

MOST_STEPS = 4096
LEAST_MASS = 1e-75
SURE = 20.0  # log odds


@frozen(eq=False)
class _Evidence:
    """A column's log likelihood ratio at each multiple of `precision`, from the `first` on."""

    precision: float
    first: float
    ratios: Floats

    def of(self, scores: Scores) -> Floats:
        steps = np.rint(np.divide(scores, self.precision, dtype=np.float64)) - self.first
        places = np.fmin(steps.clip(0, len(self.ratios) - 1), len(self.ratios))  # NaN goes one past the end
        ratios: Floats = np.append(self.ratios, 0.0).take(places.astype(np.intp))
        return ratios


@define
class NaiveBayes:
    """Each class has a normal distribution per column. A missing score is left out."""

    _prior: float = field(init=False, default=0.0, repr=False)
    _columns: list[_Evidence] = field(init=False, factory=list, repr=False)

    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        self._prior = float(np.log((weights[labels].sum() + 1) / (weights[~labels].sum() + 1)))
        self._columns = [_learn(scores, labels, weights) for scores in matching.values.T]

    def predict(self, matching: MatchingMatrix) -> Floats:
        odds = np.full(len(matching), self._prior)
        for evidence, scores in zip(self._columns, matching.values.T, strict=True):
            odds += evidence.of(scores)
        # Odds in the hundreds are usual. As probabilities they would all be 1, and rivals would tie.
        sure = odds.clip(-SURE, SURE)
        return probability(sure + np.arcsinh(odds - sure))

    def dump(self) -> State:
        return {"prior": self._prior, "columns": [asdict(evidence) for evidence in self._columns]}

    def restore(self, state: State) -> None:
        self._prior, self._columns = state["prior"], [_Evidence(**evidence) for evidence in state["columns"]]


def _learn(scores: Scores, labels: Mask, weights: Floats) -> _Evidence:
    known = ~np.isnan(scores) & (weights > 0)
    scores, labels, weights = scores[known], labels[known], weights[known]
    distinct = np.unique(scores).astype(float)
    if len(distinct) < 2 or labels.all() or not labels.any():
        return _Evidence(1.0, 0.0, np.zeros(1))
    precision = float(distinct[-1] - distinct[0]) / min(len(distinct) - 1, MOST_STEPS)
    steps = np.rint(scores.astype(float) / precision)
    grid = np.arange(steps.min(), steps.max() + 1, dtype=float)
    matches, others = (_masses(grid, steps[chosen], weights[chosen]) for chosen in (labels, ~labels))
    return _Evidence(precision, float(grid[0]), np.log(matches / others))


def _masses(grid: Floats, steps: Floats, weights: Floats) -> Floats:
    """How much of the steps' normal distribution lies within half a step of each point."""
    from scipy.special import ndtr  # scoring does not need it

    mean = np.average(steps, weights=weights)
    deviation = max(np.sqrt(np.average((steps - mean) ** 2, weights=weights)), 1 / 6)
    lower_tail = -np.abs(grid - mean)  # where the difference keeps its digits
    masses: Floats = ndtr((lower_tail + 0.5) / deviation) - ndtr((lower_tail - 0.5) / deviation)
    return np.maximum(masses, LEAST_MASS)
