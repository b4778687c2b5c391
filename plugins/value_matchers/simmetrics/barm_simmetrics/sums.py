"""Several comparisons as one score, so that a plan can take margins of their sum."""

import numpy as np
from attrs import frozen

from barm_core import (
    Column,
    Compare,
    Comparison,
    MatchingMatrix,
    PositioningMatrix,
    Rows,
    Scores,
    Statistics,
    Table,
    bounds_of,
    load,
)


@frozen
class PriorOdds:
    """The log odds that the priors of the comparisons in `parts` give a pair. Missing if all their scores are.

    With no parts, it takes `shared_trigrams` of the attributes.
    """

    parts: tuple[Comparison, ...] = ()
    bounds = (-np.inf, np.inf)

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        columns, compares = [], []
        for part in self.parts or [Comparison("shared_trigrams", attributes)]:
            matcher = load("value matcher", part.plugin, **part.options)
            columns.append(Column(part.name, part.attributes, prior=part.prior, bounds=bounds_of(matcher)))
            compares.append(matcher.prepare(table, part.attributes, statistics))

        def compare(left: Rows, right: Rows) -> Scores:
            values = np.reshape([each(left, right) for each in compares], (len(compares), len(left))).T
            odds = MatchingMatrix(values, tuple(columns), PositioningMatrix(table, left, right)).prior_log_odds()
            return np.where(np.isnan(values).all(axis=1), np.nan, odds).astype(np.float32)

        return compare
