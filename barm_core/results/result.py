"""What a run gives back: the tables that users take away, and the matrices behind them."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve, frozen

from ..basics.storage import Location
from ..contracts.constraints import Constraints
from ..contracts.matrices import BlockingMatrix, MatchingMatrix, PositioningMatrix, ResolutionMatrix
from ..contracts.plan import Plan
from ..contracts.table import Table
from ..flow.compare import Comparer
from ..flow.model import Model
from ..flow.options import Options
from ..flow.run import Run
from ..io.inputs import Input
from ..io.outputs import check_outputs
from ..io.sources import write
from ..plugins import registry
from .layout import side_by_side, with_entities
from .listing import list_members, list_unmatched, scored_matches
from .row_scores import RowScores


@frozen(eq=False, slots=False, repr=False)
class Result:
    inputs: tuple[Input, ...]
    _run: Run
    options: Options
    renamed: pl.DataFrame | None = None  # a plugin's `cluster` for each input row, and any further columns
    remarks: tuple[str, ...] = ()  # a plugin's lines for the summary

    @cached_property
    def pairs(self) -> Any:
        """The matches: `left_id`, `right_id`, `score`, `review`, then both records side by side."""
        if self._frames:
            return self._frames.pairs(self._side_by_side(), self._listed, self.inputs, self.plan, self.table.linking)
        return self.inputs[0].hand_back(self._side_by_side())

    @cached_property
    def entities(self) -> Any:
        """Every input row, in order, with its `cluster`, `score` and `review`."""
        if self._frames:
            return self._frames.entities(self._with_entities(), self.inputs, self.written.width)
        return self.inputs[0].hand_back(self._with_entities())

    @cached_property
    def summary(self) -> str:
        told = registry.hooks().barm_summary(result=self) or f"{len(self.members):,} records, with no plugin to sum up."
        return "\n".join([told, *self.remarks])

    @cached_property
    def model(self) -> Model:
        largest = int(np.bincount(self.resolution.entities).max(initial=0))
        return evolve(self._run.model, origins=tuple(given.location for given in self.inputs), largest_entity=largest)

    @property
    def plan(self) -> Plan:
        return self._run.model.plan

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
        return self.comparer.matching(self.positioning)

    @property
    def resolution(self) -> ResolutionMatrix:
        return self._run.resolution

    @cached_property
    def row_scores(self) -> RowScores:
        return RowScores.of(self._run)

    @cached_property
    def members(self) -> pl.DataFrame:
        """The `cluster`, `score` and `review` of each input row, always in Polars."""
        flags = registry.hooks().barm_flag_rows(result=self)
        return list_members(self._run, self.row_scores, _or_none(flags, len(self.table)))

    @property
    def written(self) -> pl.DataFrame:
        """`members` as users get them. Its clusters always count from 1, and these may be `renamed`."""
        return self.members if self.renamed is None else self.members.with_columns(self.renamed)

    @cached_property
    def matches(self) -> pl.DataFrame:
        """Each pair of input rows within an entity, as `PositioningMatrix.by_id` lists them, always in Polars."""
        pairs, scores = scored_matches(self._run, self.row_scores)
        flags = registry.hooks().barm_flag_matches(result=self, pairs=pairs, scores=scores)
        return pairs.by_id(score=scores.round(4), review=_or_none(flags, len(pairs)))

    @property
    def comparer(self) -> Comparer:
        """Compares any pairs as the run did, with its statistics and rivals."""
        return self._run.comparer

    @property
    def constraints(self) -> Constraints:
        """The threshold, the labels and each source's duplicate odds, as they stood at the end."""
        return self._run.constraints

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> Any:
        review = registry.hooks().barm_review(result=self)
        return review and review._repr_html_()

    def with_resolution(self, resolution: ResolutionMatrix) -> "Result":
        """The same run, with other entities."""
        return evolve(self, run=evolve(self._run, resolution=resolution))

    def write(self, location: Location) -> None:
        """Write what the command would: the pairs of a link, or the entities of a deduplication."""
        self.check_output(location)
        write(self._side_by_side() if self.table.linking else self._with_entities(), location, **self.options.writing)

    def check_output(self, location: Location | None) -> None:
        """Refuse a location that would replace a table, the labels or a blocking matrix of this run."""
        read = [*(given.location for given in self.inputs), self.options.labels, *self.options.blocks]
        check_outputs([location], [path for path in read if isinstance(path, str | PathLike)])

    def explain(self, one: object, other: object) -> Any:
        """Why the records with these two ids match, or do not. Print it, or show it in a notebook."""
        return self._review().explain(one, other)

    def report(self, path: Location) -> None:
        """Describe the run in one HTML file."""
        self._review().report(path)

    def merged(
        self, rules: Mapping[str, str] | None = None, *, default: str = "common", output: Location | None = None
    ) -> Any:
        """One row per entity, by a rule per column, such as `common`, `longest`, `any` or `newest:COLUMN`."""
        return self._review().merged(rules, default, output)

    def _review(self) -> Any:
        return registry.answer("barm_review", result=self)

    @property
    def _frames(self) -> Any:
        """The adapter that lays results out from the user's own frames, if every table came as one."""
        are_adapted = all(given.original is not None for given in self.inputs)
        return are_adapted and registry.answer("barm_frames", library=self.inputs[0].library)

    @cached_property
    def _listed(self) -> pl.DataFrame:
        pairs = self.matches
        if self.options.keep and self.table.linking:
            sides = ["left", "right"] if self.options.keep == "all" else ["left"]
            kept = [list_unmatched(self.table, self.members, pairs, side) for side in sides]
            pairs = pl.concat([pairs, *kept], how="diagonal").sort("left_member", "right_member", nulls_last=True)
        return pairs

    def _side_by_side(self) -> pl.DataFrame:
        return side_by_side(self._listed, self.inputs, self.plan, self.table.linking)

    def _with_entities(self) -> pl.DataFrame:
        return with_entities(self.written, self.inputs)


def _or_none(flags: pl.Series | None, length: int) -> pl.Series:
    return pl.repeat(None, length, dtype=pl.String, eager=True) if flags is None else flags
