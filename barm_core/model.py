"""What a run learnt, to be reused on new data."""

from typing import TYPE_CHECKING, Self

import numpy as np
from attrs import asdict, field, frozen, validators

from . import registry
from .agreeing import disagreeing
from .arrays import Floats, log_odds, probability
from .errors import ContractError, blame
from .matrices import MatchingMatrix
from .plan import Plan
from .statistics import Statistics
from .storage import Location, load_archive, save_archive
from .structuring import structure

if TYPE_CHECKING:
    from .protocols import RecordMatcher

_IDENTIFYING = 8.0  # log odds of prior agreement


@frozen
class Calibration:
    """A trainer's word on how to read the record matcher.

    A pair's log odds are `trust` parts the matcher's and the rest the priors', plus `shift`, times `scale`. With
    no trust, the matcher was never fitted.

    `duplicate_odds` is as in `Constraints`, with nothing left to infer.
    """

    duplicate_odds: tuple[float, ...]
    trust: float = field(default=1.0, validator=[validators.ge(0), validators.le(1)])
    shift: float = 0.0
    scale: float = 1.0
    unearned: float = 0.0  # log odds that a pair loses as far as it lacks comparisons that could identify it
    tilt: tuple[tuple[float, float], ...] = ()  # per column of M, more log odds for its agreement and for its conflict

    def log_odds(self, matching: MatchingMatrix, matcher: "RecordMatcher") -> Floats:
        odds = np.full(len(matching), self.shift)
        for column, scores, (gain, loss) in zip(matching.columns, matching.values.T, self.tilt, strict=False):
            agreement, conflict = column.evidence(scores)
            odds += gain * agreement + loss * conflict
        if self.unearned:
            known = ~np.isnan(matching.values) @ np.array([column.prior.agreement for column in matching.columns])
            odds -= self.unearned * np.maximum(1 - known / _IDENTIFYING, 0)
        if self.trust < 1:
            odds += (1 - self.trust) * matching.prior_log_odds()
        if self.trust > 0 and len(matching):
            chances = np.asarray(matcher.predict(matching), np.float64)
            if chances.shape != odds.shape or not np.all((chances >= 0) & (chances <= 1)):
                raise ContractError("each pair needs one probability from 0 to 1")
            odds += self.trust * log_odds(chances)
        odds *= self.scale
        return odds


@frozen(eq=False)
class Model:
    plan: Plan
    statistics: Statistics
    matcher: "RecordMatcher"
    calibration: Calibration

    def score(self, matching: MatchingMatrix) -> Floats:
        """The probability that each pair matches."""
        with blame("record matcher", self.plan.record_matcher.plugin):
            scores = probability(self.calibration.log_odds(matching, self.matcher))
        scores[disagreeing(matching.positions)] = 0
        return scores

    def save(self, path: Location) -> None:
        content = {
            "plan": self.plan.to_toml(),
            "statistics": self.statistics.dump(),
            "matcher": self.matcher.dump() if self.calibration.trust else None,
            "calibration": asdict(self.calibration),
        }
        save_archive(path, "model", content)

    @classmethod
    def load(cls, path: Location) -> Self:
        saved = load_archive(path, "model")
        plan = Plan.from_toml(saved["plan"], str(path))
        matcher = registry.load("record matcher", plan.record_matcher.plugin, **plan.record_matcher.options)
        if saved["matcher"] is not None:
            with blame("record matcher", plan.record_matcher.plugin):
                matcher.restore(saved["matcher"])
        return cls(
            plan,
            Statistics.restore(saved["statistics"]),
            matcher,
            structure(saved["calibration"], Calibration, str(path)),
        )
