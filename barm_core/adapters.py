"""What turns a function of two texts into a value matcher, and a scikit-learn classifier into a record matcher."""

import abc
import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import define, field, frozen

from .arrays import Floats, Mask, Rows, Scores, probability
from .matrices import MatchingMatrix
from .protocols import Compare
from .statistics import Statistics
from .table import Table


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

    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        self.fitted = fitted = copy.deepcopy(self.estimator)
        unseeded = [name for name, value in fitted.get_params().items() if "random_state" in name and value is None]
        fitted.set_params(**dict.fromkeys(unseeded, 0))
        if "sample_weight" in inspect.signature(fitted.fit).parameters:
            fitted.fit(_features(matching), labels.astype(int), sample_weight=weights)
            return
        repeats = np.zeros(len(labels), int)
        for chosen in (labels, ~labels):  # each pair as often as it weighs, with fractions carried to the next
            repeats[chosen] = np.diff(np.ceil(np.cumsum(weights[chosen])), prepend=0)
        fitted.fit(_features(matching).repeat(repeats, axis=0), labels.astype(int).repeat(repeats))

    def predict(self, matching: MatchingMatrix) -> Floats:
        features = _features(matching)
        if not len(features):
            return np.empty(0)
        if hasattr(self.fitted, "predict_proba"):
            return np.asarray(self.fitted.predict_proba(features)[:, 1], np.float64).clip(0, 1)
        if hasattr(self.fitted, "decision_function"):
            return probability(self.fitted.decision_function(features))
        return np.asarray(self.fitted.predict(features), np.float64)


def _features(matching: MatchingMatrix) -> Floats:
    """Many classifiers refuse NaN, so a missing score becomes the one that says nothing."""
    neutral = np.array([column.prior.neutral for column in matching.columns], np.float64)
    return np.where(np.isnan(matching.values), neutral, matching.values)
