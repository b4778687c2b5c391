"""What is known to match, by input row. Identical rows share a row of the table, and may still be different things."""

from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from attrs import astuple, frozen
from numpy.typing import NDArray

import barm_core as barm
from barm_core import Floats, Mask, Rows

from .bootstrap import LOTS, Bootstrap

Keys = NDArray[np.int64]


@frozen(eq=False)
class Pairs:
    """Pairs of input rows whose truth is known. `place` says which of a matrix's pairs each came from."""

    left: Rows
    right: Rows
    matches: Mask
    place: Rows

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(self.left[chosen], self.right[chosen], self.matches[chosen], self.place[chosen])

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(astuple(part, recurse=False) for part in parts), strict=True)))


@frozen(eq=False, slots=False)
class Truth:
    """`entities` has the true entity of each input row, or -1 for one that a file of clusters leaves out.

    `listed` holds the pairs that the file names, where only those count: the matches of a link, or a sample.
    """

    table: barm.Table
    kind: Literal["matches", "clusters", "sample"]
    entities: Rows
    listed: Pairs | None
    seed: int

    @cached_property
    def rows(self) -> Rows:
        """Each input row's row of the table."""
        return self.table.members["row"].to_numpy()

    @cached_property
    def lots(self) -> Rows:
        """Each input row's lot. Whole entities are dealt out in turn, by size and then by chance."""
        rows = self.table.members.with_columns(entity=self.entities).sort("row", "id")  # whatever the input's order
        sizes = rows.group_by("entity", maintain_order=True).len()
        order = np.lexsort([np.random.default_rng(self.seed).permutation(len(sizes)), sizes["len"].to_numpy()])
        lots = np.zeros(self.entities.max() + 2, np.int32)
        lots[sizes["entity"].to_numpy()[order]] = np.arange(len(order)) % LOTS
        return lots[self.entities]

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(int(self.lots.max()) + 1, self.seed)

    @cached_property
    def matches(self) -> Floats:
        """How many true pairs each lot holds."""
        return self.tally(self.listed, self.listed.matches) if self.listed else self._pairs_within(self.entities)

    @property
    def possible(self) -> int:
        """How many pairs of input rows there are."""
        rows, left = len(self.rows), int((self.table.members["source"] == 0).sum())
        return left * (rows - left) if self.table.linking else rows * (rows - 1) // 2

    def tally(self, pairs: Pairs, amounts: Floats | Mask) -> Floats:
        """The amounts summed per lot. A pair of two entities gives half to each."""
        left, right = (np.bincount(self.lots[end], amounts, self.bootstrap.lots) for end in (pairs.left, pairs.right))
        return np.add(left, right) / 2

    def among(self, positions: barm.PositioningMatrix) -> Pairs:
        """The pairs of input rows that these stand for, where their truth is known."""
        found = positions.by_id(place=np.arange(len(positions))).sort("place", "left_id", "right_id")
        ends = found["left_member"].to_numpy(), found["right_member"].to_numpy()
        left, right = np.minimum(*ends), np.maximum(*ends)
        known, matches = self.judge(left, right)
        return Pairs(left, right, matches, found["place"].to_numpy())[known]

    def judge(self, one: Rows, other: Rows) -> tuple[Mask, Mask]:
        """For pairs of input rows: whether their truth is known, and whether they match."""
        known = (self.entities[one] >= 0) & (self.entities[other] >= 0)
        if not self.listed:
            return known, self.entities[one] == self.entities[other]
        keys, listed = _keys(np.minimum(one, other), np.maximum(one, other)), _keys(self.listed.left, self.listed.right)
        places = np.searchsorted(listed, keys).clip(max=len(listed) - 1)
        is_listed = listed[places] == keys
        return is_listed if self.kind == "sample" else known, is_listed & self.listed.matches[places]

    def count(self, positions: barm.PositioningMatrix) -> int:
        """How many pairs of input rows these stand for. A row against itself stands for those of its copies."""
        left, right = (self.table.counts[end].astype(np.int64) for end in (positions.left, positions.right))
        return int(np.where(positions.left == positions.right, left * (left - 1) // 2, left * right).sum())

    def kept(self, positions: barm.PositioningMatrix) -> Floats:
        """How many of each lot's true pairs are among these."""
        entity = np.full(len(self.table), -1, np.int32)
        entity[self.rows] = self.entities
        mixed = np.bincount(self.rows, entity[self.rows] != self.entities, len(entity)) > 0
        left, right = positions.left, positions.right
        pairs = self.among(positions[(entity[left] == entity[right]) | mixed[left] | mixed[right]])
        return self.tally(pairs, pairs.matches)

    def agreement(self, found: Rows) -> tuple[Floats, Floats]:
        """Given each input row's entity, the pairs per lot that are rightly joined, and all those that are joined."""
        right = self._pairs_within(_keys(found, self.entities + 1))
        if self.listed:
            joined = found[self.listed.left] == found[self.listed.right]
            right = self.tally(self.listed, joined & self.listed.matches)
            if self.kind == "sample":
                return right, self.tally(self.listed, joined)
        return right, self._pairs_within(found)

    def b_cubed(self, found: Rows) -> tuple[Floats, Floats, Floats]:
        """Per lot: the sum of its records' precisions, the sum of their recalls, and how many they are."""
        known = self.entities >= 0
        true, found = self.entities[known], found[known]
        shared = _sizes(_keys(found, true))
        precision, recall, records = (
            np.bincount(self.lots[known], amounts, self.bootstrap.lots).astype(np.float64)
            for amounts in (shared / _sizes(found), shared / _sizes(true), np.ones(len(true)))
        )
        return precision, recall, records

    def _pairs_within(self, groups: Rows | Keys) -> Floats:
        known = self.entities >= 0
        groups, source = groups[known], self.table.members["source"].to_numpy()[known]
        groups = np.unique(groups, return_inverse=True)[1]
        partners = _sizes(groups) - (_sizes(_keys(groups, source)) if self.table.linking else 1)
        return np.bincount(self.lots[known], partners / 2, self.bootstrap.lots).astype(np.float64)


def _keys(one: NDArray[Any], other: NDArray[Any]) -> Keys:
    keys: Keys = one.astype(np.int64) << 32 | other
    return keys


def _sizes(groups: NDArray[Any]) -> Keys:
    """For each item, how many are in its group."""
    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return sizes[places]
