"""Each record's first and second choice among its candidates."""

from typing import Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import Floats, Rows

Places = NDArray[np.intp]


@frozen(eq=False)
class Ranking:
    """For each pair, the places of the best pair and the runner-up of its row on one side. -1 if there is none."""

    best: Places
    second: Places

    @classmethod
    def among(cls, rows: Rows, odds: Floats) -> Self:
        def top(odds: Floats) -> Places:
            count = rows.max(initial=0) + 1
            highest, place = np.full(count, -np.inf), np.full(count, -1)
            np.maximum.at(highest, rows, odds)
            winners = np.flatnonzero((odds == highest[rows]) & (odds > -np.inf))
            np.maximum.at(place, rows[winners], winners)
            return place[rows]

        best = top(odds)
        return cls(best, top(np.where(best == np.arange(len(odds)), -np.inf, odds)))

    @property
    def is_best(self) -> NDArray[np.bool_]:
        return np.equal(self.best, np.arange(len(self.best)))
