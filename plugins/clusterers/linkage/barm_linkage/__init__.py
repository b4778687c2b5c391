"""Scored pairs to entities."""

from typing import ClassVar

import numpy as np
from attrs import evolve, frozen

from barm_core import BarmError, Constraints, Floats, PositioningMatrix, Rows

from .assignment import assign
from .contest import CONTENDER, contested
from .joining import with_joins
from .merging import agglomerate

_ALREADY_CHARGED = 10  # the contest has made duplicates pay, so only the rarest still count against a pair


@frozen
class AverageLink:
    """Joins two entities while the mean score of the compared pairs between them reaches the threshold.

    In a link, a record's candidates first compete for it. A source free of duplicates gives each entity one record.
    """

    promising: ClassVar[float] = CONTENDER

    def weigh(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Floats:
        return contested(pairs, scores, constraints) if pairs.table.linking else scores

    def cluster(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
        if pairs.table.linking:
            odds = tuple(min(_ALREADY_CHARGED * odds, 1.0) for odds in constraints.duplicate_odds)
            constraints = evolve(constraints, duplicate_odds=odds)
        scores = with_joins(pairs, scores, constraints)
        return _named_by_first_row(agglomerate(pairs, scores, constraints, by_best_pair=False))


@frozen
class Components:
    """Joins whatever a chain of pairs at the threshold connects. One wrong pair fuses two entities."""

    def cluster(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
        return _named_by_first_row(agglomerate(pairs, scores, constraints, by_best_pair=True))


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
