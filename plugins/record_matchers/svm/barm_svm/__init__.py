"""A linear support vector machine, set up as WEKA's SMO is, with probabilities by Platt's method."""

import warnings

import numpy as np
from attrs import asdict, define, field, frozen, validators

from barm_core import Floats, Mask, MatchingMatrix, Scores, State, probability

MOST_FOR_SMO = 4000  # pairs: its time grows with their square


@frozen(eq=False)
class _Plane:
    """The margin in terms of the scores as they come, with what stands in for a missing one."""

    weights: Floats
    bias: float
    fillers: Floats

    def margins(self, values: Scores) -> Floats:
        margins = np.full(len(values), self.bias)
        for scores, weight, filler in zip(values.T, self.weights, self.fillers, strict=True):
            margins += weight * np.where(np.isnan(scores), filler, scores)
        return margins


@define
class SVM:
    """`cost` is the C of the hinge loss.

    A missing score is put `midway` between the two classes' means, or at the `mean` of all pairs as in WEKA.
    """

    cost: float = field(default=1.0, validator=[validators.ge(1e-6), validators.le(1000)])
    missing: str = field(default="midway", validator=validators.in_(["midway", "mean"]))
    _plane: _Plane = field(init=False, factory=lambda: _Plane(np.empty(0), 0.0, np.empty(0)), repr=False)
    _sigmoid: tuple[float, float] = field(init=False, default=(0.0, 0.0), repr=False)

    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        kept = weights > 0
        values, labels, weights = matching.values.T.compress(kept, axis=1).T, labels[kept], weights[kept]
        fillers = np.array([self._filler(scores, labels, weights) for scores in values.T], float)
        centred = np.where(np.isnan(values), 0, values - fillers)
        ranges = np.ptp(centred, axis=0)
        used = ranges > 0
        slopes, bias = np.zeros(len(used)), 0.0
        if used.any():
            slopes[used], bias = _separate(centred[:, used] / ranges[used], labels, weights, self.cost)
            slopes[used] /= ranges[used]
        self._plane = _Plane(slopes, bias - float(slopes @ fillers), fillers)
        self._sigmoid = _platt(self._plane.margins(values), labels, weights)

    def margins(self, matching: MatchingMatrix) -> Floats:
        """The machine's own output, before it is made a probability: positive on the side of the matches."""
        return self._plane.margins(matching.values)

    def predict(self, matching: MatchingMatrix) -> Floats:
        slope, offset = self._sigmoid
        return probability(slope * self.margins(matching) + offset)

    def dump(self) -> State:
        return {"plane": asdict(self._plane), "sigmoid": list(self._sigmoid)}

    def restore(self, state: State) -> None:
        self._plane, self._sigmoid = _Plane(**state["plane"]), tuple(state["sigmoid"])

    def _filler(self, scores: Scores, labels: Mask, weights: Floats) -> float:
        known = ~np.isnan(scores)
        groups = [known] if self.missing == "mean" else [known & labels, known & ~labels]
        means = [np.average(scores[group], weights=weights[group]) for group in groups if group.any()]
        # Rounded as scores are, so that a constant column stays exactly constant.
        return float(np.float32(np.mean(means))) if means else 0.0


def _separate(features: Floats, labels: Mask, weights: Floats, cost: float) -> tuple[Floats, float]:
    # Slow to import, and scoring never needs it.
    from sklearn.exceptions import ConvergenceWarning  # type: ignore[import-untyped]
    from sklearn.svm import SVC, LinearSVC  # type: ignore[import-untyped]

    if len(labels) <= MOST_FOR_SMO:
        machine = SVC(kernel="linear", C=cost, max_iter=1_000_000)
    else:  # this solver also penalises the bias, which is lost in the loss of so many pairs
        machine = LinearSVC(loss="hinge", C=cost, tol=0.03, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the last steps change next to nothing
        machine.fit(features, labels, sample_weight=weights)
    return machine.coef_[0], float(machine.intercept_[0])


def _platt(margins: Floats, labels: Mask, weights: Floats) -> tuple[float, float]:
    """The slope and offset of the log odds. Targets stop short of 0 and 1, so separable classes give finite ones."""
    from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]

    matches, others = weights[labels].sum(), weights[~labels].sum()
    targets = np.where(labels, (matches + 1) / (matches + 2), 1 / (others + 2))
    if np.ptp(margins) < 1e-9:
        return 0.0, float(np.log(weights @ targets) - np.log(weights @ (1 - targets)))
    shares = 1e4 * np.concatenate([weights * targets, weights * (1 - targets)])  # which all but lifts the penalty
    sigmoid = LogisticRegression(tol=1e-7)
    sigmoid.fit(np.tile(margins, 2)[:, None], np.repeat([True, False], len(margins)), sample_weight=shares)
    return float(sigmoid.coef_[0, 0]), float(sigmoid.intercept_[0])
