"""How a pair's log odds follow from the priors and from a record matcher."""

from typing import Any, Protocol

import numpy as np
from attrs import evolve, field, frozen, validators

from ..basics.arrays import Floats, log_odds
from ..basics.errors import ContractError
from .matrices import MatchingMatrix

_IDENTIFYING = 8.0  # log odds of prior agreement


class Predictor(Protocol):
    def predict(self, matching: MatchingMatrix) -> Floats: ...


class Correction(Protocol):
    """What a trainer has learnt beside the record matcher. The trainer's `restore` reads its `dump`."""

    def corrected(self, matching: MatchingMatrix, odds: Floats) -> Floats:
        """The pairs' log odds, from those without it. Threads call it at once."""

    def dump(self) -> dict[str, Any]: ...


@frozen
class Calibration:
    """A trainer's word on how to read the record matcher.

    A pair's log odds are `trust` parts the matcher's and the rest the priors', plus `shift`, times `scale`. With
    no trust, the matcher was never fitted.

    A `correction` has the last word. Where there is one, the columns of M that have no prior are for it alone.

    `duplicate_odds` is as in `Constraints`, with nothing left to infer. Only labels may overturn a declared one.
    """

    duplicate_odds: tuple[float, ...]
    trust: float = field(default=1.0, validator=[validators.ge(0), validators.le(1)])
    shift: float = 0.0
    scale: float = 1.0
    unearned: float = 0.0  # log odds that a pair loses as far as it lacks comparisons that could identify it
    tilt: tuple[tuple[float, float], ...] = ()  # per column of M, more log odds for its agreement and for its conflict
    correction: Correction | None = field(default=None, eq=False, repr=False)

    def log_odds(self, matching: MatchingMatrix, matcher: Predictor) -> Floats:
        if self.correction:
            uncorrected = evolve(self, correction=None).log_odds(matching.with_priors(), matcher)
            return self.correction.corrected(matching, uncorrected)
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
