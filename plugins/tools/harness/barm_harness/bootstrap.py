"""Figures as ratios of sums over entities, so that one resampling of the entities gives paired intervals."""

from functools import cached_property
from typing import Self

import numpy as np
from attrs import frozen

from barm_core import Floats

LOTS = 2000  # entities are dealt into at most this many lots, which keeps the bootstrap's cost fixed
RESAMPLES = 1000
ROUNDING = 1e-6  # scores are single precision, so a smaller difference is none


@frozen(eq=False)
class Figure:
    """A figure on the data as it is, and on each resample. NaN where it is undefined."""

    value: float
    resampled: Floats

    def harmonic_mean(self, other: Self) -> Self:
        """F1 of a precision and a recall, or HM of an APC and an ANC. It is 0 if either is."""
        one, two = np.append(self.resampled, self.value), np.append(other.resampled, other.value)
        with np.errstate(invalid="ignore"):
            means = np.where((one == 0) | (two == 0), 0, 2 * one * two / (one + two))
        return type(self)(float(means[-1]), means[:-1])

    def __sub__(self, other: Self) -> "Difference | None":
        gaps = self.resampled - other.resampled
        if np.isnan(self.value - other.value) or np.isnan(gaps).all():
            return None
        low, high = np.nanpercentile(gaps, [2.5, 97.5]).tolist()
        return Difference(self.value - other.value, low, high)


@frozen
class Difference:
    """With its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        return "better" if self.low > ROUNDING else "worse" if self.high < -ROUNDING else "tie"


@frozen(eq=False, slots=False)
class Bootstrap:
    lots: int
    seed: int

    @cached_property
    def _draws(self) -> Floats:
        """How often each lot is drawn in each resample."""
        draws = np.random.default_rng(self.seed).multinomial(self.lots, np.full(self.lots, 1 / self.lots), RESAMPLES)
        return draws.astype(np.float64)

    def ratio(self, part: Floats, whole: Floats) -> Figure:
        """Takes each lot's share of the numerator and of the denominator."""
        with np.errstate(invalid="ignore", divide="ignore"):
            return Figure(float(part.sum() / whole.sum()), (self._draws @ part) / (self._draws @ whole))
