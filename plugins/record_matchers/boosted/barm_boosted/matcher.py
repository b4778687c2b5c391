"""The record matcher: a logistic model, and boosted trees that correct its errors."""

import numpy as np
from attrs import define, field, validators

from barm_core import Floats, Mask, MatchingMatrix, Scores, State, log_odds, probability
from barm_logistic import Logistic

from .forest import Forest
from .words import Words

_BASE_SHARE = 0.5  # of the logistic model's log odds. With all of them, its sure mistakes take many trees to undo.


@define
class Boosted:
    """Boosted trees over the columns of M and the records' words. It needs hundreds of labels.

    Each of the `trees` is `depth` splits deep, and takes the share `rate` of the step that it proposes.
    """

    trees: int = field(default=800, validator=validators.gt(0))
    depth: int = field(default=6, validator=validators.gt(0))
    rate: float = field(default=0.03, validator=[validators.gt(0), validators.le(1)])
    _linear: Logistic = field(init=False, factory=Logistic, repr=False)
    _words: Words = field(init=False, repr=False)
    _forest: Forest = field(init=False, repr=False)

    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        self._linear.fit(matching, labels, weights)
        start = self._start(matching)
        self._words, by_words = Words.learn(matching.positions, labels, weights, start)
        values = _features(matching, start, by_words)
        self._forest = Forest.grow(values, labels, weights, start, self.trees, self.depth, self.rate)

    def predict(self, matching: MatchingMatrix) -> Floats:
        start = self._start(matching)
        values = _features(matching, start, self._words.score(matching.positions))
        return probability(start + self._forest.log_odds(values))

    def dump(self) -> State:
        return {"linear": self._linear.dump(), "words": self._words._asdict(), "forest": self._forest._asdict()}

    def restore(self, state: State) -> None:
        self._linear.restore(state["linear"])
        self._words, self._forest = Words(**state["words"]), Forest(**state["forest"])

    def _start(self, matching: MatchingMatrix) -> Floats:
        return _BASE_SHARE * log_odds(self._linear.predict(matching))


def _features(matching: MatchingMatrix, *scores: Floats) -> Scores:
    return np.column_stack([matching.values, *(score.astype(np.float32) for score in scores)])
