"""What the measures of names have in common."""

import abc
from collections.abc import Callable

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import Compare, Rows, Scores, Statistics, Table

from .names import Names, names

Score = Callable[[Rows, Rows], NDArray[np.floating]]


@frozen
class NameMeasure(abc.ABC):
    """`types` names the attribute that says which names are of people and of places.

    Mr and Mrs of one name score 0.
    """

    types: str = ""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        parsed = names(table, attributes, self.types)
        score = self.scorer(parsed, table, statistics)

        def compare(left: Rows, right: Rows) -> Scores:
            present = (parsed.codes[left] >= 0) & (parsed.codes[right] >= 0)
            scores = np.full(len(left), np.nan, np.float32)
            scores[present] = score(left[present], right[present])
            scores[present & (parsed.genders[left] * parsed.genders[right] < 0)] = 0
            return scores

        return compare

    @abc.abstractmethod
    def scorer(self, parsed: Names, table: Table, statistics: Statistics) -> Score:
        """A function of left and right rows, all of which have a name."""
