"""What a run gives back: the tables that users take away, and the matrices behind them."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve, frozen

from . import layout
from .answers import Answers
from .arrays import log_odds
from .inputs import Input, write
from .labels import rows_of
from .matrices import BlockingMatrix, MatchingMatrix, PositioningMatrix, ResolutionMatrix
from .model import Model
from .options import Options
from .plan import Plan
from .storage import Location, check_outputs
from .summary import summarise
from .table import Table


@frozen(eq=False, slots=False, repr=False)
class Result:
    _inputs: tuple[Input, ...]
    _answers: Answers
    _options: Options

    @cached_property
    def pairs(self) -> Any:
        """The matches: `left_id`, `right_id`, `score`, `review`, then both records side by side."""
        if not self._from_pandas:
            return self._inputs[0].hand_back(self._side_by_side())
        from . import pandas_frames

        return pandas_frames.pairs(self._side_by_side(), self._listed, self._inputs, self.plan, self.table.linking)

    @cached_property
    def entities(self) -> Any:
        """Every input row, in order, with its `cluster`, `score` and `review`."""
        if not self._from_pandas:
            return self._inputs[0].hand_back(self._with_entities())
        from . import pandas_frames

        return pandas_frames.entities(self._with_entities(), self._inputs)

    @cached_property
    def summary(self) -> str:
        return summarise(self._inputs, self._answers)

    @property
    def model(self) -> Model:
        return self._answers.model

    @property
    def plan(self) -> Plan:
        return self.model.plan

    @property
    def table(self) -> Table:
        return self.blocking.table

    @property
    def blocking(self) -> BlockingMatrix:
        return self.resolution.compared

    @property
    def positioning(self) -> PositioningMatrix:
        return self.blocking[:]

    @cached_property
    def matching(self) -> MatchingMatrix:
        """M is streamed during a run, so asking for it compares the pairs again."""
        return self._answers.comparer.matching(self.positioning)

    @property
    def resolution(self) -> ResolutionMatrix:
        return self._answers.resolution

    def __repr__(self) -> str:
        return self.summary

    def write(self, location: Location) -> None:
        """Write what the command would: the pairs of a link, or the entities of a deduplication."""
        check_outputs([location], [given.location for given in self._inputs])
        write(self._side_by_side() if self.table.linking else self._with_entities(), location, **self._options.writing)

    def explain(self, one: object, other: object) -> Any:
        """For two ids, each comparison's `similarity`, and its `evidence`: the log odds lost if it were missing."""
        names, count = [given.name for given in self._inputs], len(self.plan.comparisons)
        left, right = (rows_of(self.table, names, pl.Series([str(id_)]), side) for side, id_ in enumerate([one, other]))
        repeated = (np.repeat(end(left, right), count + 1) for end in (np.minimum, np.maximum))
        matching = self._answers.comparer.matching(PositioningMatrix(self.table, *repeated))
        without_each = np.where(np.eye(count + 1, count, dtype=bool), np.nan, matching.values)
        odds = log_odds(self.model.score(evolve(matching, values=without_each)))
        records = self.table.take(left), self.table.take(right)
        explained = {
            "comparison": [column.name for column in matching.columns],
            "left": [records[0].text(*column.attributes).item() for column in matching.columns],
            "right": [records[1].text(*column.attributes).item() for column in matching.columns],
            "similarity": pl.Series(matching.values[-1], nan_to_null=True),
            "evidence": odds[-1] - odds[:-1],
        }
        return self._inputs[0].hand_back(pl.DataFrame(explained))

    @property
    def _from_pandas(self) -> bool:
        return all(given.original is not None for given in self._inputs)

    @cached_property
    def _listed(self) -> pl.DataFrame:
        pairs = self._answers.matches
        if self._options.keep and self.table.linking:
            kept = map(self._answers.unmatched, ["left", "right"] if self._options.keep == "all" else ["left"])
            pairs = pl.concat([pairs, *kept], how="diagonal").sort("left_member", "right_member", nulls_last=True)
        return pairs

    def _side_by_side(self) -> pl.DataFrame:
        return layout.side_by_side(self._listed, self._inputs, self.plan, self.table.linking)

    def _with_entities(self) -> pl.DataFrame:
        return layout.with_entities(self._answers.members, self._inputs)
