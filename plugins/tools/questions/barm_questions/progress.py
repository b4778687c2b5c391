"""What the answers have changed, and whether more are likely to help."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

import barm_core as barm
from barm_core import Rows

RECENT = 20  # answers by which the use of more is judged


class Changes(NamedTuple):
    """The pairs of input rows that the answers have joined and have parted."""

    joined: int
    parted: int

    @classmethod
    def between(cls, table: barm.Table, before: Rows, after: Rows) -> Self:
        """From each row's entity without the answers and with them."""
        _, both = np.unique(before.astype(np.int64) << 32 | after, return_inverse=True)
        kept = _pairs_within(table, both)
        return cls(_pairs_within(table, after) - kept, _pairs_within(table, before) - kept)

    def __str__(self) -> str:
        if not any(self):
            return "Your answers have not changed the result."
        added = f"{self.joined:,} match{'es' * (self.joined != 1)}"
        return f"Your answers have added {added} and removed {self.parted:,}."


class Advice(NamedTuple):
    """A stopping rule. The learner asks about its likeliest errors first, so later ones are rarer still."""

    enough: bool
    text: str

    @classmethod
    def after(cls, corrections: Sequence[bool]) -> Self:
        """From whether each answer to the learner contradicted the run of its time."""
        recent = corrections[-RECENT:]
        if not recent:
            return cls(False, f"After {RECENT} answers you will see here whether more are likely to help.")
        count = sum(recent)
        found = f"Of your last {len(recent)} answers, {count or 'none'} corrected the run"
        if len(recent) < RECENT:
            return cls(False, f"Answers that corrected the run: {count} of {len(recent)}. It is too early to stop.")
        if count > 1:
            return cls(False, f"{found}, so more are likely to help.")
        return cls(True, f"{found}, so more are unlikely to change much. You can finish now.")


def _pairs_within(table: barm.Table, groups: np.ndarray) -> int:
    left, right = (np.bincount(groups[side], table.counts[side], len(table)) for side in table.sides)
    return int(left @ right if table.linking else left @ (left - 1) / 2)
