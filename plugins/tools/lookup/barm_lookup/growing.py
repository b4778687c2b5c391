"""A frame that rows are added to, a few at a time."""

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import Rows

_RECENT = 2000  # rows from which the recent ones join the rest


@frozen(eq=False)
class Growing:
    """Gathering from a frame in many chunks is slow, and so is copying a large one for each new row."""

    settled: pl.DataFrame
    recent: pl.DataFrame

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Growing":
        return cls(frame.rechunk(), frame.clear())

    def __len__(self) -> int:
        return self.settled.height + self.recent.height

    @property
    def whole(self) -> pl.DataFrame:
        return pl.concat([self.settled, self.recent], how="vertical_relaxed")

    def adding(self, rows: pl.DataFrame) -> "Growing":
        grown = Growing(self.settled, pl.concat([self.recent, rows], how="vertical_relaxed", rechunk=True))
        return self.of(grown.whole) if grown.recent.height > _RECENT else grown

    def take(self, rows: Rows) -> pl.DataFrame:
        is_recent = rows >= self.settled.height
        if not is_recent.any():
            return self.settled[rows]
        parts = [self.settled[rows[~is_recent]], self.recent[rows[is_recent] - self.settled.height]]
        return pl.concat(parts, how="vertical_relaxed")[np.argsort(np.argsort(is_recent, kind="stable"))]
