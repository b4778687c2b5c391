"""A scikit-learn classifier as a record matcher."""

import copy
import inspect
from typing import Any

import numpy as np
from attrs import define, field
from threadpoolctl import threadpool_limits

from barm_core import Floats, Mask, MatchingMatrix, probability

_SURE = 6.0  # log odds


@define
class Classifier:
    """Fits a copy of the estimator, as `fitted`. Only its methods are used, so scikit-learn is never imported."""

    estimator: Any
    fitted: Any = field(init=False, default=None)
    _steepness: float = field(init=False, default=1.0)

    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        self.fitted = fitted = copy.deepcopy(self.estimator)
        unseeded = [name for name, value in fitted.get_params().items() if "random_state" in name and value is None]
        fitted.set_params(**dict.fromkeys(unseeded, 0))
        features = _features(matching)
        if "sample_weight" in inspect.signature(fitted.fit).parameters:
            fitted.fit(features, labels.astype(int), sample_weight=weights)
        else:
            repeats = np.zeros(len(labels), int)
            for chosen in (labels, ~labels):  # each pair as often as it weighs, with fractions carried to the next
                repeats[chosen] = np.diff(np.ceil(np.cumsum(weights[chosen])), prepend=0)
            fitted.fit(features.repeat(repeats, axis=0), labels.astype(int).repeat(repeats))
        if not hasattr(fitted, "predict_proba") and hasattr(fitted, "decision_function"):
            # A margin has no scale of its own, so the average pair's is taken for a sure answer.
            self._steepness = _SURE / (np.average(abs(fitted.decision_function(features)), weights=weights) or 1)

    def predict(self, matching: MatchingMatrix) -> Floats:
        features = _features(matching)
        if not len(features):
            return np.empty(0)
        with threadpool_limits(1, "openmp"):  # chunks already run on every core
            if hasattr(self.fitted, "predict_proba"):
                return np.asarray(self.fitted.predict_proba(features)[:, 1], np.float64).clip(0, 1)
            if hasattr(self.fitted, "decision_function"):
                return probability(self._steepness * self.fitted.decision_function(features))
            return np.asarray(self.fitted.predict(features), np.float64)


def _features(matching: MatchingMatrix) -> Floats:
    """Many classifiers refuse NaN and some negatives: missing becomes neutral, and scores count from their bound."""
    neutral, low = np.array([[column.prior.neutral, column.bounds[0]] for column in matching.columns], np.float32).T
    filled = np.where(np.isnan(matching.values), neutral, matching.values)
    return np.asarray(filled - np.where(np.isfinite(low), low, 0), np.float64)
