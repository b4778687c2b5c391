"""What turns a function of two texts into a value matcher."""

import abc
from collections.abc import Callable

import numpy as np
from attrs import frozen

from ..basics.arrays import Rows, Scores
from ..contracts.statistics import Statistics
from ..contracts.table import Table
from .protocols import Compare


class Measure(abc.ABC):
    """The short way to write a value matcher. `score` is called once per distinct pair of texts in a chunk."""

    @abc.abstractmethod
    def score(self, one: str, other: str) -> float | None:
        """How alike two texts are, from 0 to 1, or None if there is no telling. Neither is ever missing."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = table.text(*attributes)
        texts = column.drop_nulls().unique().sort().to_list()
        codes = column.rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1

        def compare(left: Rows, right: Rows) -> Scores:
            known = (codes[left] >= 0) & (codes[right] >= 0)
            pairs, places = np.unique((codes[left] << 32 | codes[right])[known], return_inverse=True)
            distinct = [self.score(texts[pair >> 32], texts[pair & 0xFFFFFFFF]) for pair in pairs.tolist()]
            scores = np.full(len(left), np.nan, np.float32)
            scores[known] = np.array(distinct, np.float32)[places]
            return scores

        return compare


@frozen
class Function(Measure):
    function: Callable[[str, str], float | None]

    def score(self, one: str, other: str) -> float | None:
        return self.function(one, other)
