"""Margins: a pair's score set against the other candidates of its two records."""

from typing import Self

import numpy as np
from attrs import frozen

from ..basics.arrays import Mask, Scores
from ..contracts.constraints import Constraints
from ..contracts.matrices import PositioningMatrix
from ..contracts.plan import Margin


@frozen(eq=False)
class Rivals:
    """Each row's score with its candidate of the margin's rank, and with the next one down."""

    ranked: Scores
    next_down: Scores

    @classmethod
    def among(cls, pairs: PositioningMatrix, scores: Scores, margin: Margin, constraints: Constraints) -> Self:
        floor = np.float32(margin.floor)
        above = np.flatnonzero((scores > floor) & _compete(pairs, margin, constraints))
        rows = np.concatenate([pairs.left[above], pairs.right[above]])
        # A positive float sorts as its bits do, so one sort puts each row's scores together, in order.
        bits = np.tile((scores[above] - floor).view(np.uint32), 2)
        ordered = np.append(
            np.sort(rows.astype(np.int64) << 32 | bits).astype(np.uint32).view(np.float32), np.float32(0)
        )
        counts = np.bincount(rows, minlength=len(pairs.table))
        ends = np.cumsum(counts)
        return cls(
            *(ordered[np.where(counts >= rank, ends - rank, -1)] + floor for rank in (margin.rank, margin.rank + 1))
        )

    def margins(self, pairs: PositioningMatrix, scores: Scores, margin: Margin, constraints: Constraints) -> Scores:
        """A pair is not its own rival: where it holds the rank or a better one, the next candidate moves up."""
        competing = _compete(pairs, margin, constraints)
        sides = [getattr(pairs, side) for side in ("left", "right") if margin.side in ("both", side)]
        rivals = [
            np.where(competing & (scores >= at - 1e-5), self.next_down[rows], at)
            for rows in sides
            for at in [self.ranked[rows]]
        ]
        best: Scores = np.maximum(rivals[0], rivals[-1])
        if margin.among == "matches":
            best[best <= margin.floor] = np.nan
        return scores - best


def _compete(pairs: PositioningMatrix, margin: Margin, constraints: Constraints) -> Mask | bool:
    if margin.among == "candidates":
        return True
    verdicts = constraints.verdicts(pairs)
    return np.equal(verdicts, 1) if margin.among == "matches" else np.not_equal(verdicts, 0)
