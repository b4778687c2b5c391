"""A name against its initials."""

import numpy as np
from attrs import frozen

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table

_LETTERS = 15  # as many equally likely initials as would coincide as often as real ones do
_USUAL = 0.1  # the share of acronyms whose full name is in the table


@frozen
class SameInitials:
    """If one name is the other's initials, the chance that this is no coincidence in a table of this size.

    Missing for any other pair.
    """

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column, found = textkit.values(table, attributes), textkit.acronyms(table, attributes)
        written = found.written.take(column.codes)
        chances = 1 / (1 + column.counts(statistics).total / (_USUAL * float(_LETTERS) ** found.lengths))

        def compare(left: Rows, right: Rows) -> Scores:
            scores = np.full(len(left), np.nan, np.float32)
            for short, long in ((written.take(left), right), (written.take(right), left)):
                asked = np.flatnonzero(short >= 0)
                made = found.made.take(column.codes.take(long.take(asked)), axis=0)
                fitting = asked[(made == short[asked, None]).any(axis=1)]
                scores[fitting] = chances.take(short.take(fitting))
            return scores

        return compare
