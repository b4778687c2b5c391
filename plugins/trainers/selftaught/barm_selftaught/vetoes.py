"""A conflict vetoes only where the table bears that out."""

import numpy as np
from attrs import evolve

from barm_core import Column, Floats, MatchingMatrix, PositioningMatrix, Scores

_VETO = 8.0  # the log odds from which a conflict counts as one
_SURE = 7.0  # log odds from the other columns, which a shared home alone does not reach
_LOOK_ALIKES = 0.033  # the share of records that may have one, as twins do
_FEW = 20
_ENOUGH = 200  # confirmed records, for a share to be told from chance


def with_tested_vetoes(matching: MatchingMatrix) -> MatchingMatrix:
    """M, with a lighter prior for each veto that more records break than look-alikes can explain.

    Self-training cannot find this out, since it never takes a vetoed pair for a match.
    """
    odds = matching.prior_log_odds()
    matched = _share_matched(matching.positions, odds)
    columns = (
        _softened(column, scores, odds, matching.positions)
        if column.prior.conflict > _VETO
        else _eased(column, matched)
        for column, scores in zip(matching.columns, matching.values.T, strict=True)
    )
    return evolve(matching, columns=tuple(columns))


def _share_matched(pairs: PositioningMatrix, odds: Floats) -> float:
    """Of the records that have candidates; in a link, of the side where it is higher."""
    believed = pairs[odds > 0]
    sides = [(believed.left, pairs.left), (believed.right, pairs.right)]
    if not pairs.table.linking:
        sides = [(np.append(believed.left, believed.right), np.append(pairs.left, pairs.right))]
    return max(len(np.unique(some)) / (len(np.unique(every)) + _FEW) for some, every in sides)


def _eased(column: Column, matched: float) -> Column:
    """A comparison that can only count against a pair is there to catch look-alikes.

    Those are few where most records have a likely match, so its weight is multiplied by (1 - matched share) squared.
    """
    if column.prior.agreement:
        return column
    return evolve(column, prior=evolve(column.prior, conflict=column.prior.conflict * (1 - matched) ** 2))


def _softened(column: Column, scores: Scores, odds: Floats, pairs: PositioningMatrix) -> Column:
    agreement, conflict = column.evidence(scores)
    sure = odds - column.prior.agreement * agreement + column.prior.conflict * conflict > _SURE
    confirmed, vetoed = (
        np.union1d(pairs.left[kind], pairs.right[kind]) for kind in (sure & (agreement > 0), sure & (conflict > 0.5))
    )
    # Having a twin is independent of having a duplicate, so the share is taken among records that have one.
    share = np.isin(confirmed, vetoed).sum() / (len(confirmed) + _ENOUGH)
    if share < 2 * _LOOK_ALIKES:
        return column
    return evolve(column, prior=evolve(column.prior, conflict=float(-np.log(share))))
