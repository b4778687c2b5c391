"""What a run gives back: the tables that users take away, and the matrices behind them."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve, frozen

from . import inputs as io
from .arrays import Floats, log_odds
from .comparing import Comparer
from .labels import Constraints, rows_of
from .matrices import BlockingMatrix, MatchingMatrix, PositioningMatrix, ResolutionMatrix
from .model import Model
from .plan import Plan
from .standing import Standing
from .storage import Location
from .summary import summarise
from .table import Table


@frozen(eq=False, slots=False, repr=False)
class Result:
    inputs: tuple[io.Input, ...]
    _comparer: Comparer
    model: Model
    resolution: ResolutionMatrix
    constraints: Constraints
    _keep: str | None = None

    @property
    def plan(self) -> Plan:
        return self.model.plan

    @property
    def table(self) -> Table:
        return self._comparer.table

    @property
    def blocking(self) -> BlockingMatrix:
        return self.resolution.compared

    @property
    def positioning(self) -> PositioningMatrix:
        return self.blocking[:]

    @cached_property
    def matching(self) -> MatchingMatrix:
        """M is streamed during a run, so asking for it compares the pairs again."""
        return self._comparer.matching(self.positioning)

    @cached_property
    def pairs(self) -> Any:
        """The matches: `left_id`, `right_id`, `score`, `review`, then both records side by side."""
        return self.inputs[0].hand_back(self._side_by_side())

    @cached_property
    def entities(self) -> Any:
        """Every input row, in order, with its `cluster`, `score` and `review`."""
        return self.inputs[0].hand_back(self._with_entities())

    @cached_property
    def summary(self) -> str:
        matches = self._matches.drop_nulls(["left_id", "right_id"]) if self.table.linking else None
        return summarise(self.inputs, self.plan, self.constraints, len(self.blocking), self._members, matches)

    def __repr__(self) -> str:
        return self.summary

    def write(self, location: Location) -> None:
        """Write what the command would: the pairs of a link, or the entities of a deduplication."""
        io.write(self._side_by_side() if self.table.linking else self._with_entities(), location)

    def explain(self, one: object, other: object) -> pl.DataFrame:
        """For two ids, each comparison's score, and its `evidence`: the log odds lost if it were missing."""
        names = [given.name for given in self.inputs]
        rows = [rows_of(self.table, names, pl.Series([str(id_)]), side)[0] for side, id_ in enumerate([one, other])]
        count = len(self.plan.comparisons)
        matching = self._comparer.matching(
            PositioningMatrix(self.table, [min(rows)] * (count + 1), [max(rows)] * (count + 1))
        )
        without_each = np.where(np.eye(count + 1, count, dtype=bool), np.nan, matching.values)
        odds = log_odds(self.model.score(evolve(matching, values=without_each)))
        pair = self.table.take(np.unique(rows))
        shown = [pair.text(*column.attributes) for column in matching.columns]
        return pl.DataFrame(
            {
                "comparison": [column.name for column in matching.columns],
                "left": [values[int(rows[0] > rows[1])] for values in shown],
                "right": [values[int(rows[1] > rows[0])] for values in shown],
                "similarity": pl.Series(matching.values[-1], nan_to_null=True),
                "evidence": odds[-1] - odds[:-1],
            }
        )

    @cached_property
    def _scores(self) -> Floats:
        verdicts = self.constraints.verdicts(self.blocking)
        return np.where(np.isnan(verdicts), self.resolution.scores, verdicts)

    @cached_property
    def _own_scores(self) -> Floats:
        """Identical records are one entity only if they hold enough to match, so each is scored against itself."""
        own = np.full(len(self.table), np.nan)
        copied = np.flatnonzero(self.table.counts > 1)
        own[copied] = self._comparer.score(PositioningMatrix(self.table, copied, copied), self.model)
        return np.where(own >= self.plan.threshold, own, np.nan)

    @cached_property
    def _standing(self) -> Standing:
        return Standing.of(self.resolution, self._scores, self._own_scores, self.plan.threshold)

    @cached_property
    def _members(self) -> pl.DataFrame:
        """Each input row's cluster, numbered from 1 in order of appearance, with its score and review."""
        standing, row = self._standing, self.table.members["row"].to_numpy()
        member, first = np.arange(len(row)), np.full(len(self.table), len(row))
        entity = self.resolution.entities[row]
        np.minimum.at(first, entity, member)
        head = np.where(np.isnan(standing.score[row]), member, first[entity])
        return pl.DataFrame(
            {
                "cluster": np.cumsum(head == member)[head],
                "score": pl.Series(standing.score[row], nan_to_null=True).round(4),
                "review": standing.review(standing.score, standing.torn, standing.rival).gather(row),
            }
        )

    @cached_property
    def _matches(self) -> pl.DataFrame:
        standing, pairs = self._standing, self.resolution.matches
        places = self.blocking.find(pairs)
        scores = np.append(self._scores, np.nan)[places]
        scores[places < 0] = self._comparer.score(pairs[places < 0], self.model)
        left, right = pairs.left, pairs.right
        if not self.table.linking:
            copied = np.flatnonzero((self.table.counts > 1) & ~np.isnan(standing.score))
            left, right = np.append(left, copied), np.append(right, copied)
            scores = np.append(scores, np.fmax(self._own_scores, standing.best)[copied])
        torn = standing.torn | (self.table.counts > 1) & self.table.linking
        review = standing.review(scores, torn[left] | torn[right], np.zeros(len(scores)))
        return PositioningMatrix(self.table, left, right).by_id(score=scores.round(4), review=review)

    def _unmatched(self, side: str, source: int) -> pl.DataFrame:
        members = (
            self.table.members.with_row_index("member").with_columns(self._members["review"]).filter(source=source)
        )
        alone = members.filter(~pl.col("member").is_in(self._matches[f"{side}_member"].implode()))
        return alone.select("review", pl.col("id", "member").name.prefix(f"{side}_"))

    def _side_by_side(self) -> pl.DataFrame:
        pairs = self._matches
        if self.table.linking and self._keep:
            kept = [
                self._unmatched(side, source)
                for source, side in enumerate(["left", "right"][: 1 + (self._keep == "all")])
            ]
            pairs = pl.concat([pairs, *kept], how="diagonal").sort("left_member", "right_member", nulls_last=True)
        answer = pairs.select("left_id", "right_id", "score", "review")
        bodies = [
            given.frame.drop(source.id or []) for given, source in zip(self.inputs, self.plan.sources, strict=True)
        ]
        for number, side in enumerate(["left", "right"]):
            body, start = (
                (bodies[number], number * self.inputs[0].frame.height)
                if self.table.linking
                else (self._stacked(bodies), 0)
            )
            records = body.select(pl.all().gather(pairs[f"{side}_member"] - start).name.prefix(f"{side}_"))
            answer = answer.hstack(
                records.rename(lambda name, taken=answer.columns: f"{name}_" if name in taken else name)
            )  # type: ignore[misc]
        return answer

    def _with_entities(self) -> pl.DataFrame:
        records = self._stacked([given.frame for given in self.inputs])
        return records.hstack([column.rename(_free_name(column.name, records)) for column in self._members])

    def _stacked(self, frames: list[pl.DataFrame]) -> pl.DataFrame:
        """Several sources' rows under one header, after a column that names each row's source."""
        if len(frames) == 1:
            return frames[0]
        records = pl.concat(frames, how="diagonal_relaxed")
        names = pl.Series([given.name for given in self.inputs]).gather(self.table.members["source"])
        return pl.DataFrame([names.rename(_free_name("source", records)), *records])


def _free_name(name: str, frame: pl.DataFrame) -> str:
    taken = {column.lower() for column in frame.columns}
    while name in taken:
        name = f"barm_{name}"
    return name
