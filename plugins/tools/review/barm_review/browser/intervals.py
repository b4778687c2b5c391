"""Precision and recall from a stratified sample, with intervals that hold when errors are rare.

The usual interval, from the sample's variance, has no width when the sample shows no error. Here each bound supposes
one more answer against it, in the stratum where that would matter most, as Fay and Feuer do for weighted rates. With
one stratum, that is the exact interval for sampling without replacement.
"""

from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import Floats, Mask

Counts = NDArray[np.int64]

CONFIDENCE = 0.95
_DRAWS = 20_000


class Estimate(NamedTuple):
    """`value` is None while the answers do not give one."""

    value: float | None
    low: float
    high: float


@frozen(eq=False)
class Strata:
    """For each stratum: whether the run `matched` its `pairs`, and how many of its sample got each answer."""

    matched: Mask
    pairs: Counts
    match: Counts
    non_match: Counts
    uncertain: Counts

    def estimates(self, draws: int = _DRAWS) -> dict[str, Estimate]:
        """`precision` and `recall`. The same answers always give the same figures."""
        random, tail = np.random.default_rng(0), (1 - CONFIDENCE) / 2
        # A stratum with only uncertain answers is left out of the estimate, as each uncertain answer is.
        counted = (self.match + self.non_match > 0) | (self.uncertain == 0)
        found, fewest_found, most_found = self._true_matches(self.matched, counted, random, draws)
        missed, fewest_missed, most_missed = self._true_matches(~self.matched, counted, random, draws)

        def share(value: float, total: float, lows: Floats, highs: Floats) -> Estimate:
            low = np.quantile(np.nan_to_num(lows, nan=0), tail, method="lower")
            high = np.quantile(np.nan_to_num(highs, nan=1), 1 - tail, method="higher")
            return Estimate(value / total if total > 0 and not np.isnan(value) else None, float(low), float(high))

        claimed = float(self.pairs[self.matched].sum())
        with np.errstate(invalid="ignore"):
            recalls = fewest_found / (fewest_found + most_missed), most_found / (most_found + fewest_missed)
            return {
                "precision": share(
                    found, float(self.pairs[self.matched & counted].sum()), fewest_found / claimed, most_found / claimed
                ),
                "recall": share(found, found + missed, *recalls),
            }

    def _true_matches(
        self, chosen: Mask, counted: Mask, random: np.random.Generator, draws: int
    ) -> tuple[float, Floats, Floats]:
        """Their estimated number in these strata, and draws for each bound, where the uncertain count against it."""
        pairs, yes, no, unsure = (each[chosen] for each in (self.pairs, self.match, self.non_match, self.uncertain))
        with np.errstate(invalid="ignore"):
            estimate = float(np.sum(pairs * yes / (yes + no), where=counted[chosen]))
        fewest = pairs.sum() - _at_most(pairs, no + unsure, yes, random, draws)
        return estimate, fewest, _at_most(pairs, yes + unsure, no, random, draws)


def _at_most(pairs: Counts, hits: Counts, misses: Counts, random: np.random.Generator, draws: int) -> Floats:
    """Draws of the hits among all the pairs, whose upper quantiles are upper bounds."""
    seen = hits + misses
    unseen, supposed = pairs - seen, hits + (seen == 0)
    if len(pairs):
        supposed[np.argmax(unseen * misses / np.maximum(seen * (seen + 1), 1))] += 1
    for_, against = (random.standard_gamma(count, (draws, len(pairs))) for count in (supposed, misses))
    totals: Floats = (hits + random.binomial(unseen, for_ / (for_ + against))).sum(axis=1, dtype=float)
    return totals
