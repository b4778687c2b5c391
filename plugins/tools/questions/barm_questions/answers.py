"""What the labeller has said, what follows from it by transitivity, and where it contradicts itself."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl
from attrs import evolve, field, frozen
from scipy.sparse import coo_array, csgraph

import barm_core as barm
from barm_core import Mask

from .dataset import Dataset
from .ranking import Keys, pair_keys

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PAIR = ["low", "high"]


@frozen(eq=False, slots=False)
class Answers:
    """`given` has the rows `low` and `high` and the `verdict` of each answer that involves no `discarded` row.

    `asked` has the keys of those that a learner asked for.
    """

    table: barm.Table
    given: pl.DataFrame
    discarded: Mask
    transitive: bool = True
    asked: Keys = field(factory=lambda: np.empty(0, np.int64))

    @classmethod
    def of(cls, labels: barm.Labels, dataset: Dataset, transitive: bool = True) -> Self:
        table, discarded = dataset.table, np.zeros(len(dataset.table), bool)
        discarded[labels.discarded_rows(table, dataset.sources)] = True
        located = labels.by_row(table, dataset.sources)
        given = located.select(pl.col(_PAIR).cast(pl.Int32), "verdict")
        low, high = given["low"].to_numpy(), given["high"].to_numpy()
        given = given.filter((low < high) & ~discarded[low] & ~discarded[high]).unique(maintain_order=True)
        return cls(table, given, discarded, transitive, _keys(located.filter(origin="asked")))

    def settle(self, pairs: pl.DataFrame) -> Mask:
        """Which of these pairs need no asking."""
        low, high = pairs["low"].to_numpy(), pairs["high"].to_numpy()
        discarded: Mask = self.discarded[low] | self.discarded[high]
        return discarded | self.cover(pairs)

    def cover(self, pairs: pl.DataFrame) -> Mask:
        """Which of these pairs have a label, given or inferred."""
        return np.isin(_keys(pairs), self._known)

    def was_asked(self, pair: tuple[int, int]) -> bool:
        return bool(np.isin(pair_keys(*np.array(pair)[:, None]), self.asked)[0])

    def constraining(self, constraints: barm.Constraints) -> barm.Constraints:
        """With the given matches and non-matches as their labels."""
        decided = self.given.filter(pl.col("verdict") != "uncertain")
        labelled = barm.PositioningMatrix(self.table, decided["low"], decided["high"])
        labels = (decided["verdict"] == "match").cast(float).to_numpy()
        return evolve(constraints, labelled=labelled, labels=labels, asked=np.isin(_keys(decided), self.asked))

    @cached_property
    def inferred(self) -> pl.DataFrame:
        """Like `given`. A match's match is a match, and a match's non-match a non-match.

        Nothing follows from two non-matches, from an uncertain pair, or within reach of a contradiction.
        """
        if not self.transitive:
            return self.given.clear()
        torn = self._groups[self.contradictions["low"].to_numpy()]
        decided = self.given.filter(pl.col("verdict") != "uncertain")
        rows = np.union1d(decided["low"], decided["high"])
        members = pl.DataFrame({"row": rows, "group": self._groups[rows]}).filter(~np.isin(self._groups[rows], torn))
        one, other = (self._groups[decided[end].to_numpy()] for end in _PAIR)
        links = decided.select("verdict", group=np.minimum(one, other), other=np.maximum(one, other)).unique()
        pairs = links.join(members, on="group").join(members, left_on="other", right_on="group")
        pairs = pairs.select(
            "verdict", low=pl.min_horizontal("row", "row_right"), high=pl.max_horizontal("row", "row_right")
        )
        left, right = self.table.sides
        pairs = pairs.filter(pl.col("low") < pl.col("high"), pl.col("low") < left.stop, pl.col("high") >= right.start)
        return pairs.select(self.given.columns).unique().join(self.given, on=_PAIR, how="anti").sort(_PAIR)

    @cached_property
    def contradictions(self) -> pl.DataFrame:
        """The non-matches whose two rows a chain of matches joins."""
        apart = self.given.filter(verdict="non-match")
        return apart.filter(self._groups[apart["low"].to_numpy()] == self._groups[apart["high"].to_numpy()])

    def chain(self, one: int, other: int) -> list[int]:
        """The shortest chain of matches between the two rows of a contradiction."""
        _, towards_other = csgraph.breadth_first_order(self._matches, other, directed=False)
        rows = [one]
        while rows[-1] != other:
            rows.append(int(towards_other[rows[-1]]))
        return rows

    @cached_property
    def _matches(self) -> "csr_array[np.float64]":
        matches, size = self.given.filter(verdict="match"), len(self.table)
        ends = matches["low"].to_numpy(), matches["high"].to_numpy()
        return coo_array((np.ones(matches.height), ends), shape=(size, size)).tocsr()

    @cached_property
    def _groups(self) -> barm.Rows:
        return csgraph.connected_components(self._matches, directed=False)[1].astype(np.int32)

    @cached_property
    def _known(self) -> Keys:
        return _keys(pl.concat([self.given, self.inferred]))


def _keys(pairs: pl.DataFrame) -> Keys:
    return pair_keys(pairs["low"].to_numpy(), pairs["high"].to_numpy())
