"""The paper's pool: each measure's best pairs in balance, then each row's nearest under a few good measures."""

from typing import Self

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import BarmError

from .answers import Answers
from .measure_set import MeasureSet
from .options import DEPTH, NEAREST
from .ranking import Ranking

_LOOK_AHEAD = 50_000


@frozen(eq=False)
class Pool:
    """`pairs` has each pair once, in the order of asking: its rows `low` and `high`, and what first proposed it.

    That is a `stage` (best or nearest), a `measure` and the pair's `rank` there.
    """

    pairs: pl.DataFrame

    @classmethod
    def of(cls, measure_set: MeasureSet, depth: int = DEPTH, nearest: int = NEAREST) -> Self:
        """The best pairs come from the `thinned` measures: nobody will label every match in so large a table."""
        if not depth and not nearest:
            raise BarmError("--depth and --nearest are both 0, which leaves nothing to ask; raise one")
        if (thinned := measure_set.thinned()) is measure_set:
            return cls.of_rankings(*measure_set.scan(depth, nearest))
        return cls.of_rankings(thinned.scan(depth)[0], measure_set.scan(0, nearest)[1])

    @classmethod
    def of_rankings(cls, best: dict[str, Ranking], nearest: dict[str, Ranking]) -> Self:
        """The measures take turns, so wherever the labeller stops, all are judged to the same depth."""
        stages = [_in_turn(stage, rankings) for stage, rankings in [("best", best), ("nearest", nearest)] if rankings]
        return cls(pl.concat(stages).unique(["low", "high"], keep="first", maintain_order=True))

    def renumbered(self, rows: pl.Series) -> Self:
        """With each row's new number."""
        one, other = (rows.gather(self.pairs[end]).to_numpy() for end in ("low", "high"))
        return type(self)(self.pairs.with_columns(low=np.minimum(one, other), high=np.maximum(one, other)))

    def __len__(self) -> int:
        return self.pairs.height

    def __call__(self, answers: Answers) -> tuple[int, int] | None:
        """The first pair that the answers leave open."""
        for part in self.pairs.iter_slices(_LOOK_AHEAD):
            if len(still_open := np.flatnonzero(~answers.settle(part))):
                return part["low"][int(still_open[0])], part["high"][int(still_open[0])]
        return None


def _in_turn(stage: str, rankings: dict[str, Ranking]) -> pl.DataFrame:
    parts = [
        pl.DataFrame(
            {"low": np.minimum(pairs.left, pairs.right), "high": np.maximum(pairs.left, pairs.right)}
        ).with_columns(stage=pl.lit(stage), measure=pl.lit(measure), rank=pl.int_range(1, pl.len() + 1))
        for measure, pairs in rankings.items()
    ]
    return pl.concat(parts).sort("rank", maintain_order=True)
