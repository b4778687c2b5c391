"""Where a table's matches end. The priors rank pairs well, but cannot know how many duplicates there are."""

import numpy as np

from barm_core import Floats, probability

_DUPLICATES = 1 / 8, 30  # per record, the fewest and the most that a short list of candidates can show
_PSEUDO_COUNT = 20  # records or matches, which keep a small table near the priors
_STEPS = np.arange(-4, 8.1, 0.25)  # the log odds by which the cut may move
_NEAR, _FEWER, _MORE = 3.0, 0.95, 1.4  # a small step, and the factors by which it may change the number of matches
_GAP, _FEWEST, _BELIEVED = 0.2, 50, 0.2  # the most doubt at a gap, the matches above it, and the share already believed


def match_rate(odds: Floats, records: int) -> float:
    """The log odds to add to the priors: the log duplicate rate, and a step to where least is in doubt.

    Look-alikes make a crowd too, with a valley beyond it. So the step may change the number of matches only a little,
    unless the priors find few duplicates, and those few are the top of a crowd with a clear gap below it.
    """
    counts, edges = np.histogram(odds.clip(-20, 20), bins=400, range=(-20, 20))
    levels = (edges[:-1] + edges[1:]) / 2
    rate = _log_duplicate_rate(levels, counts, records)
    if not len(odds):
        return rate
    chances = probability(levels + rate + _STEPS[:, None])
    matches = chances @ counts
    doubt, now = chances * (1 - chances) @ counts / matches, float(matches[_STEPS == 0][0])
    is_gap = (doubt < _GAP) & (np.diff(doubt, append=0) > 0) & (matches >= _FEWEST) & (rate < 0)
    is_gap &= probability(levels) @ counts > _BELIEVED * matches
    allowed = (matches >= _FEWER * now) & ((_STEPS <= _NEAR) & (matches <= _MORE * now) | is_gap)
    best = np.where(allowed, doubt, np.inf).argmin()
    return rate + float(_STEPS[best] * matches[best] / (matches[best] + _PSEUDO_COUNT))


def _log_duplicate_rate(levels: Floats, counts: Floats, records: int) -> float:
    """The log of twice the duplicates per record, by expectation maximisation."""
    rate, factor = 0.0, 2 ** (records / (records + _PSEUDO_COUNT))
    for _ in range(20):
        duplicates = (2 * probability(levels + rate) @ counts + _PSEUDO_COUNT) / (records + _PSEUDO_COUNT)
        rate = float(np.log(factor * np.clip(duplicates, *_DUPLICATES)))
    return rate
