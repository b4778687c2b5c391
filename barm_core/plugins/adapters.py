"""What turns a function of two texts into a value matcher, and a scikit-learn classifier into a record matcher."""

import abc
import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import define, field, frozen
from threadpoolctl import threadpool_limits

from ..basics.arrays import Floats, Mask, Rows, Scores, probability
from ..contracts.matrices import MatchingMatrix
from ..contracts.statistics import Statistics
from ..contracts.table import Table
from .protocols import Compare

_SURE = 6.0  # log odds


class Measure(abc.ABC):
    """The short way to write a value matcher. `score` is called once per distinct pair of texts in a chunk."""

    @abc.abstractmethod
    def score(self, one: str, other: str) -> float | None:
        """How alike two texts are, from 0 to 1, or None if there is no telling. Neither is ever missing."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = table.text(*attributes)
        texts = column.drop_nulls().unique().sort().to_list()
        codes = column.rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1

        def compare(left: Rows, right: Rows) -> Scores:
            known = (codes[left] >= 0) & (codes[right] >= 0)
            pairs, places = np.unique((codes[left] << 32 | codes[right])[known], return_inverse=True)
            distinct = [self.score(texts[pair >> 32], texts[pair & 0xFFFFFFFF]) for pair in pairs.tolist()]
            scores = np.full(len(left), np.nan, np.float32)
            scores[known] = np.array(distinct, np.float32)[places]
            return scores

        return compare


@frozen
class Function(Measure):
    function: Callable[[str, str], float | None]

    def score(self, one: str, other: str) -> float | None:
        return self.function(one, other)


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
