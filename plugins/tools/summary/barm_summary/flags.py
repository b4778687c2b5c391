"""Why a row or a match deserves a look."""

import numpy as np
import polars as pl

from barm_core import Floats, Mask, PositioningMatrix, Result, log_odds

_AS_GOOD = 1.0  # log odds within which two partners count as equally good
_FLAGS = pl.Series(
    [None, "another record fits as well", "weak match", "fits a record that others fit as well or better", "near miss"]
)


def flag_rows(result: Result) -> pl.Series:
    scores, threshold = result.row_scores, result.constraints.threshold
    alone = np.isnan(scores.mean)
    reasons = [~alone & _has_equal_rival(result), _is_weak(scores.mean, threshold)]
    reasons += [alone & (scores.rival >= threshold), alone & (scores.rival > 0)]
    return _FLAGS.gather(np.select(reasons, [1, 2, 3, 4]))


def flag_matches(result: Result, pairs: PositioningMatrix, scores: Floats) -> pl.Series:
    table, constraints, ambiguous = result.table, result.constraints, _has_equal_rival(result)
    if table.linking:  # identical records are equally good partners, unless duplicates are the rule in their source
        ambiguous |= (table.counts > 1) & (np.array(constraints.duplicate_odds) < 1)[table.source]
    reasons = [ambiguous[pairs.left] | ambiguous[pairs.right], _is_weak(scores, constraints.threshold)]
    return _FLAGS.gather(np.select(reasons, [1, 2]))


def _is_weak(scores: Floats, threshold: float) -> Mask:
    return scores < (1 + threshold) / 2


def _has_equal_rival(result: Result) -> Mask:
    best, rival = result.row_scores.best, result.row_scores.rival
    found = rival >= result.constraints.threshold
    found[found] = log_odds(rival[found]) > log_odds(best[found]) - _AS_GOOD
    return found
