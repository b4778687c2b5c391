"""Why a row or a match deserves a look."""

import numpy as np
import polars as pl

from barm_core import Floats, Mask, PositioningMatrix, Result, log_odds

_AS_GOOD = 1.0  # log odds within which two partners count as equally good
_RARE = 0.25  # duplicate odds
_FLAGS = pl.Series([None, "another record fits as well", "weak match", "near miss"])


def flag_rows(result: Result) -> pl.Series:
    scores, threshold = result.row_scores, result.constraints.threshold
    alone = np.isnan(scores.mean)
    reasons = [~alone & _has_equal_rival(result), _is_weak(scores.mean, threshold)]
    flags, codes = _FLAGS, np.select([*reasons, alone & (scores.rival > 0)], [1, 2, 3]).astype(np.uint32)
    if (is_passed_over := alone & (scores.rival >= threshold)).any():
        rows, fates = _passed_over(result, is_passed_over)
        flags, codes[rows] = pl.concat([flags, fates], rechunk=True), len(flags) + np.arange(len(rows))
    return flags.gather(codes)


def flag_matches(result: Result, pairs: PositioningMatrix, scores: Floats) -> pl.Series:
    table, constraints, ambiguous = result.table, result.constraints, _has_equal_rival(result)
    if table.linking:  # identical records are equally good partners, unless duplicates are common in their source
        ambiguous |= (table.counts > 1) & (np.array(constraints.duplicate_odds) < _RARE)[table.source]
    reasons = [ambiguous[pairs.left] | ambiguous[pairs.right], _is_weak(scores, constraints.threshold)]
    return _FLAGS.gather(np.select(reasons, [1, 2]))


def _passed_over(result: Result, chosen: Mask) -> tuple[pl.Series, pl.Series]:
    """The rows that stand alone in spite of a good candidate, and what became of that candidate."""
    resolution = result.resolution
    best = _best_partners(result, chosen, ~resolution.matched, resolution.pairwise)
    is_candidate = np.zeros(len(chosen), bool)
    is_candidate[best["partner"]] = True
    taken = _best_partners(result, is_candidate, resolution.matched, resolution.scores)
    taken = taken.select(partner="row", instead=_ids(result, taken["partner"]))
    best = best.with_columns(candidate=_ids(result, best["partner"])).join(taken, "partner", "left").sort("row")
    instead = (
        pl.format("was matched to {} instead", "instead")
        if result.table.linking
        else pl.format("was grouped with {} instead", "instead")
    )
    fate = instead.fill_null("fits other records as well")
    return best["row"], best.select(pl.format("best candidate {} {}", "candidate", fate)).to_series()


def _best_partners(result: Result, chosen: Mask, wanted: Mask, scores: Floats) -> pl.DataFrame:
    """Each chosen `row` with its best `partner` among the wanted pairs. Of equals, the id that sorts first."""
    pairs = result.resolution.compared
    places = np.flatnonzero(pairs.passes(lambda left, right: chosen.take(left) | chosen.take(right)) & wanted)
    places = places[(labels := result.constraints.verdicts(pairs[places])) != 0]
    score = np.where(labels[labels != 0] == 1, 1, scores[places])
    row, partner = np.r_[pairs.left[places], pairs.right[places]], np.r_[pairs.right[places], pairs.left[places]]
    ends = pl.DataFrame({"row": row, "partner": partner, "score": np.tile(score, 2).round(6)}).filter(chosen[row])
    ends = ends.with_columns(id=_ids(result, ends["partner"])).sort(-pl.col("score"), "id")
    return ends.unique("row", keep="first").select("row", "partner")


def _ids(result: Result, rows: pl.Series) -> pl.Series:
    """`table.ids` of a few rows. Those of all take a fifth of a large run's memory."""
    members = result.table.members.filter(pl.col("row").is_in(rows.implode())).group_by("row").agg(pl.col("id").min())
    return rows.replace_strict(members["row"], members["id"], return_dtype=pl.String)


def _is_weak(scores: Floats, threshold: float) -> Mask:
    return scores < (1 + threshold) / 2


def _has_equal_rival(result: Result) -> Mask:
    best, rival = result.row_scores.best, result.row_scores.rival
    found = rival >= result.constraints.threshold
    found[found] = log_odds(rival[found]) > log_odds(best[found]) - _AS_GOOD
    return found
