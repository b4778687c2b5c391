"""Where a table's matches end. The priors rank pairs well, but suppose one duplicate per record."""

import numpy as np

from barm_core import Floats, probability

_CUTS = np.arange(-8, 6, 0.25)  # the log odds among which a valley is sought
_DEPTH = 1.15  # how much higher the doubt must have been below a valley
_FEWEST_MATCHES, _LEAST_SHARE = 50, 0.05  # above a valley: in all, and per record
_BELIEVED = 0.1  # the share of those that the priors must half believe
_DUPLICATES = 0.1, 8  # per record, the fewest and the most that a short list of candidates can show
_PSEUDO_COUNT = 20  # records with one duplicate each, which keep a small table near the priors


def match_rate(odds: Floats, records: int) -> float:
    """The log odds to add to the priors: enough to cut between two crowds of pairs, or else the log duplicate rate."""
    counts, edges = np.histogram(odds.clip(-20, 20), bins=400, range=(-20, 20))
    levels = (edges[:-1] + edges[1:]) / 2
    rate = _log_duplicate_rate(levels, counts, records)
    if rate == np.log(_DUPLICATES[1]):  # a record's candidates are all its duplicates, so there is no second crowd
        return rate
    valley = _valley(levels, counts, max(_FEWEST_MATCHES, _LEAST_SHARE * records))
    return rate if valley is None else -valley


def _valley(levels: Floats, counts: Floats, fewest: float) -> float | None:
    """The cut that leaves the smallest share of its matches in doubt, if that is a clear local minimum.

    Look-alikes, such as namesakes, make a crowd too. So the priors must half believe some of what lies above the cut,
    and of two valleys the one nearer to their own cut is preferred.
    """
    chances = probability(levels - _CUTS[:, None])
    matches = chances @ counts
    doubt = (chances * (1 - chances)) @ counts / np.maximum(matches, 1e-9)
    dips = np.append(np.diff(doubt) >= 0, False) & np.append(False, np.diff(doubt) < 0)
    dips &= (np.maximum.accumulate(doubt) > _DEPTH * doubt) & (matches >= fewest)
    dips &= counts[levels > -1].sum() > _BELIEVED * matches
    return float(_CUTS[dips][(doubt + 0.01 * np.abs(_CUTS))[dips].argmin()]) if dips.any() else None


def _log_duplicate_rate(levels: Floats, counts: Floats, records: int) -> float:
    """By expectation maximisation: the odds rise with the duplicates per record that they find, and fall without."""
    rate = 0.0
    for _ in range(20):
        duplicates = (2 * probability(levels + rate) @ counts + _PSEUDO_COUNT) / (records + _PSEUDO_COUNT)
        rate = float(np.log(np.clip(duplicates, *_DUPLICATES)))
    return rate
