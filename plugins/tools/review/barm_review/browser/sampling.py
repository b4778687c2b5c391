"""Which pairs an audit asks about: a random sample, stratified by the run's verdict and its score."""

import numpy as np
from numpy.typing import NDArray

from barm_core import Floats, Mask

# Each stratum's verdict, its lowest score, and a guess at its share of errors. A wrong guess only widens the intervals.
STRATA = {
    "matched, score 0.99 or more": (True, 0.99, 0.05),
    "matched, score 0.8 to 0.99": (True, 0.8, 0.15),
    "matched, score under 0.8": (True, 0.0, 0.5),
    "apart, score 0.1 or more": (False, 0.1, 0.15),
    "apart, score 0.01 to 0.1": (False, 0.01, 0.03),
    "apart, score under 0.01": (False, 0.0, 0.01),
}
MATCHED, _LOWEST, _ERRORS = map(np.array, zip(*STRATA.values(), strict=True))
_LEAST_SHARE = 0.03

Numbers = NDArray[np.intp]


def stratify(matched: Mask, scores: Floats) -> Numbers:
    """Each pair's place in `STRATA`."""
    return np.select(
        [(matched == verdict) & (scores >= lowest) for verdict, lowest in zip(MATCHED, _LOWEST, strict=True)],
        list(range(len(STRATA))),
    )


def draw(strata: Numbers, size: int, seed: int) -> Numbers:
    """The pairs to ask about, in order. Wherever the list is cut, what comes before is a stratified random sample.

    Precision and recall each get half of it, shared out in Neyman's way. The strata take turns at irregular steps, so
    that a pair's place in the list tells nothing of it.
    """
    spread = np.bincount(strata, minlength=len(STRATA)) * np.sqrt(_ERRORS)
    of_its_half = np.where(MATCHED, spread[MATCHED].sum(), spread[~MATCHED].sum())
    shares = np.maximum(spread / np.maximum(2 * of_its_half, 1e-9), _LEAST_SHARE)
    chosen, turns = [], []
    for stratum, random in enumerate(np.random.default_rng(seed).spawn(len(STRATA))):
        chosen.append(random.permutation(np.flatnonzero(strata == stratum))[:size])
        turns.append((np.arange(len(chosen[-1])) + random.random(len(chosen[-1]))) / shares[stratum])
    return np.concatenate(chosen)[np.argsort(np.concatenate(turns))[:size]]
