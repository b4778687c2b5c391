"""Scored pairs to entities."""

from typing import ClassVar

import numpy as np
from attrs import frozen

from barm_core import Constraints, Floats, PositioningMatrix, Rows

from .merging import CERTAIN, merge


@frozen
class AverageLink:
    """Joins two entities while the mean score of the compared pairs between them reaches the threshold.

    Where each source is free of duplicates, this is assignment: the best pairs are taken first, each record once.
    """

    _by_best_pair: ClassVar[bool] = False

    def cluster(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
        table, verdicts = pairs.table, constraints.verdicts(pairs)
        scores = np.where(verdicts == 1, CERTAIN, np.where(verdicts == 0, -np.inf, scores))
        # Only sources that limit their duplicates need a tally in each entity.
        odds = np.array(constraints.duplicate_odds, np.float64)
        limited = np.flatnonzero(odds < 1)
        tallies = table.source[:, None] == limited
        entities = np.arange(len(table), dtype=np.int32)
        merge(
            pairs.left, pairs.right, scores, constraints.threshold, self._by_best_pair, tallies, odds[limited], entities
        )
        return entities


@frozen
class Components(AverageLink):
    """Joins whatever a chain of pairs at the threshold connects. One wrong pair fuses two entities."""

    _by_best_pair: ClassVar[bool] = True
