"""Scored pairs to entities."""

from typing import ClassVar

import numpy as np
from attrs import evolve, field, frozen, validators

from barm_core import BarmError, Constraints, Floats, PositioningMatrix, Rows

from .assignment import assign
from .contest import CONTENDER, contested
from .joining import with_joins
from .merging import BY_BEST_PAIR, agglomerate


@frozen
class AverageLink:
    """Joins two entities while the mean score of the compared pairs between them reaches the threshold.

    In a link, a record's candidates first compete for it. A source free of duplicates gives each entity one record.

    The default plan sets all the options, whose own defaults are those of plans of format 1:

    - Unless `charge_once`, a source whose duplicate odds are under a tenth pays again when entities are joined.
    - If few pairs between two large entities were compared, their odds are scaled by that share to `coverage_power`.
    - A slip is seldom made twice. In deduplication, the odds of two rows that each stand for several identical records
      are divided by the smaller count to `copies_power`.
    """

    charge_once: bool = False
    coverage_power: float = field(default=0.7, validator=validators.ge(0))
    copies_power: float = field(default=0.0, validator=validators.ge(0))
    promising: ClassVar[float] = CONTENDER

    def weigh(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Floats:
        return contested(pairs, scores, constraints) if pairs.table.linking else scores

    def cluster(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
        if pairs.table.linking:  # `weigh` has charged for duplicates, which leaves a ban on them to enforce
            odds = (float(each > 0) if self.charge_once else min(10 * each, 1.0) for each in constraints.duplicate_odds)
            constraints = evolve(constraints, duplicate_odds=tuple(odds))
        elif self.copies_power and (pairs.table.counts > 1).any():
            copies = np.minimum(pairs.table.counts.take(pairs.left), pairs.table.counts.take(pairs.right))
            scores = scores / (scores + (1 - scores) * copies**self.copies_power)
        scores = with_joins(pairs, scores, constraints, self.coverage_power)
        return _named_by_first_row(agglomerate(pairs, scores, constraints, self.coverage_power))


@frozen
class Components:
    """Joins whatever a chain of pairs at the threshold connects. One wrong pair fuses two entities."""

    def cluster(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
        return _named_by_first_row(agglomerate(pairs, scores, constraints, BY_BEST_PAIR))


@frozen
class Assignment:
    """Links each record at most once, so that the matches' log odds above the threshold have the highest sum."""

    deduplicates: ClassVar[bool] = False

    def cluster(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
        if not pairs.table.linking:
            raise BarmError(
                "the clusterer 'assignment' pairs the records of two tables one to one, so it cannot deduplicate; "
                "use `barm link`, or choose 'average_link'"
            )
        return _named_by_first_row(assign(pairs, scores, constraints))


def _named_by_first_row(entities: Rows) -> Rows:
    firsts = np.full(len(entities), len(entities), np.int32)
    np.minimum.at(firsts, entities, np.arange(len(entities), dtype=np.int32))
    return firsts[entities]
