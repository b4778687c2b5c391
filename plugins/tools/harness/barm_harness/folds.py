"""Ten folds in which no entity is both trained on and tested.

A non-match has two entities, so ten groups of entities would not do: its other half would be in the training set.
Instead the entities form five groups, and a fold holds out two of them. There are ten ways to choose two.
"""

import itertools
from collections.abc import Iterator
from typing import Self

import numpy as np
from attrs import frozen

from barm_core import Floats, Mask, Rows

_GROUPS = 5
HELD_OUT = list(itertools.combinations(range(_GROUPS), 2))


@frozen(eq=False)
class Folds:
    """For each pair: the groups of its two entities, the one fold that tests it, and its weight in training."""

    left: Rows
    right: Rows
    tested_in: Rows
    weights: Floats

    @classmethod
    def of(cls, left_lots: Rows, right_lots: Rows, matches: Mask) -> Self:
        left, right = left_lots % _GROUPS, right_lots % _GROUPS
        # A pair within one group could go to any of four folds. All of an entity's matches go to the same one.
        partner = np.where(left == right, (left + 1 + left_lots // _GROUPS % (_GROUPS - 1)) % _GROUPS, right)
        numbers = np.zeros((_GROUPS, _GROUPS), np.int32)
        for fold, (one, other) in enumerate(HELD_OUT):
            numbers[one, other] = numbers[other, one] = fold
        # Training keeps 3/5 of the matches, but only 3/5 of 3/5 of the non-matches.
        return cls(left, right, numbers[left, partner], np.where(matches, 1, _GROUPS / (_GROUPS - 2)))

    def __iter__(self) -> Iterator[tuple[Mask, Mask]]:
        """The pairs to train on and the pairs to test, for each fold that has any to test."""
        for fold, groups in enumerate(HELD_OUT):
            if (tested := self.tested_in == fold).any():
                yield ~np.isin(self.left, groups) & ~np.isin(self.right, groups), tested
