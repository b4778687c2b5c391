"""A logistic model that starts from the columns' priors and moves only as far as the labels carry it."""

import numpy as np
from attrs import define, field, validators

from barm_core import Floats, Mask, MatchingMatrix, State, probability


@define
class Logistic:
    """Each column has a weight for agreement and one for conflict, neither negative. A missing score adds nothing.

    `stiffness` is how strongly the weights are drawn to their priors.
    """

    stiffness: float = field(default=1.0, validator=validators.gt(0))
    _weights: Floats = field(init=False, factory=lambda: np.empty(0), repr=False)

    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        priors = [weight for column in matching.columns for weight in (column.prior.agreement, column.prior.conflict)]
        start = np.array([matching.base_log_odds, *priors])
        self._weights = _newton(_evidence(matching), labels, weights, start, self.stiffness)

    def predict(self, matching: MatchingMatrix) -> Floats:
        odds = np.full(len(matching), self._weights[0])
        for column, scores, (gain, loss) in zip(
            matching.columns, matching.values.T, self._weights[1:].reshape(-1, 2).tolist(), strict=True
        ):
            agreement, conflict = column.evidence(scores)
            odds += gain * agreement - loss * conflict
        return probability(odds)

    def dump(self) -> State:
        return {"weights": self._weights}

    def restore(self, state: State) -> None:
        self._weights = np.asarray(state["weights"])


def _evidence(matching: MatchingMatrix) -> Floats:
    """A row per weight: the constant, then each column's agreement and its negated conflict."""
    evidence = np.ones((1 + 2 * len(matching.columns), len(matching)))
    for place, (column, scores) in enumerate(zip(matching.columns, matching.values.T, strict=True)):
        evidence[1 + 2 * place], evidence[2 + 2 * place] = column.evidence(scores)
    evidence[2::2] *= -1
    return evidence


def _newton(evidence: Floats, labels: Mask, counts: Floats, start: Floats, stiffness: float) -> Floats:
    """Minimise the log loss plus the pull of the priors, by projected Newton steps."""
    floor = np.append(-np.inf, np.zeros(len(start) - 1))
    signs = np.where(labels, -1.0, 1.0)

    def loss(weights: Floats, odds: Floats) -> float:
        wrong = signs * odds
        surprise = np.maximum(wrong, 0) + np.log1p(np.exp(-np.abs(wrong)))
        return float(counts @ surprise + stiffness / 2 * np.sum((weights - start) ** 2))

    weights, odds = start, start @ evidence
    current = loss(weights, odds)
    for _ in range(50):
        chances = probability(odds)
        slope = evidence @ (counts * (chances - labels)) + stiffness * (weights - start)
        free = (weights > floor) | (slope < 0)
        spread = counts * chances * (1 - chances)
        unsure = spread > 1e-4 * spread.max()  # the other pairs add next to no curvature
        scaled = evidence.compress(unsure, axis=1)[free] * np.sqrt(spread[unsure])
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(scaled @ scaled.T + stiffness * np.eye(len(scaled)), slope[free])
        for length in 0.5 ** np.arange(20):
            trial = np.maximum(weights - length * step, floor)
            odds = trial @ evidence
            if (lower := loss(trial, odds)) < current:
                break
        else:
            break
        weights, gain, current = trial, current - lower, lower
        if gain < 1e-4 * current:
            break
    return weights
