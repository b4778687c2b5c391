"""A run's entities, to browse, and the labels that split or merge them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np
import polars as pl
from attrs import frozen

import barm_core as barm
from barm_questions import Answers, Dataset

Verdicts = list[tuple[tuple[int, int], str]]

MOST_RECORDS = 500  # in an entity that is shown whole, split or merged
ORDERS = {"weakest": "Weakest first", "missed": "Near misses first", "largest": "Largest first"}


@frozen(eq=False, slots=False)
class Entities:
    """Discarded records are left out, and a pair with an answer scores 1 or 0."""

    resolution: barm.ResolutionMatrix
    answers: Answers

    def listed(self, order: str, rows: barm.Rows | None = None) -> pl.DataFrame:
        """Each `entity`, or each that has one of the rows: its `size`, its `weakest` score and its best `rival`."""
        entities = self._entities
        if rows is not None:
            entities = entities.filter(pl.col("entity").is_in(self.resolution.entities[rows]))
        elif order != "missed":
            entities = entities.filter(pl.col("size") > 1)
        first = {"weakest": pl.col("weakest"), "missed": -pl.col("rival"), "largest": -pl.col("size")}[order]
        return entities.sort(first, "entity", nulls_last=True)

    def members(self, row: int) -> pl.DataFrame:
        """Each `row` in this row's entity, with its mean `score` there and its best `partner`, the best first."""
        members = self._rows.filter(entity=self.resolution.entities[row])
        return members.sort(-pl.col("score"), "row", nulls_last=True)

    def neighbours(self, row: int) -> pl.DataFrame:
        """Each other `entity` that this row's was compared with, by their best pair: `low`, `high` and `score`."""
        pairs, entities = self.resolution.compared, self.resolution.entities
        inside = entities == entities[row]
        across = np.flatnonzero((inside[pairs.left] != inside[pairs.right]) & ~np.isnan(self._scores))
        low, high = pairs.left[across], pairs.right[across]
        other = entities[np.where(inside[low], high, low)]
        found = pl.DataFrame({"entity": other, "low": low, "high": high, "score": self._scores[across]})
        return found.sort(-pl.col("score"), "low", "high").unique("entity", keep="first", maintain_order=True)

    @cached_property
    def _scores(self) -> barm.Floats:
        pairs, answers = self.resolution.compared, self.answers
        decided = pl.concat([answers.given, answers.inferred]).filter(pl.col("verdict") != "uncertain")
        scores = np.append(self.resolution.scores, np.nan)  # the last is for the pairs that were not compared
        scores[pairs.find(barm.PositioningMatrix(pairs.table, decided["low"], decided["high"]))] = (
            decided["verdict"] == "match"
        )
        return np.where(answers.discarded[pairs.left] | answers.discarded[pairs.right], np.nan, scores[:-1])

    @cached_property
    def _rows(self) -> pl.DataFrame:
        pairs, inside = self.resolution.compared, self.resolution.matched
        ends = pl.DataFrame({"row": np.r_[pairs.left, pairs.right], "partner": np.r_[pairs.right, pairs.left]})
        ends = ends.with_columns(score=np.tile(self._scores, 2), inside=np.tile(inside, 2)).drop_nans("score")
        within = (
            ends.filter("inside").sort("score", "partner").group_by("row").agg(pl.mean("score"), pl.last("partner"))
        )
        rivals = ends.remove("inside").group_by("row").agg(rival=pl.max("score"))
        rows = pl.DataFrame({"row": np.arange(len(pairs.table), dtype=np.int32), "entity": self.resolution.entities})
        return rows.filter(~self.answers.discarded).join(within, "row", "left").join(rivals, "row", "left")

    @cached_property
    def _entities(self) -> pl.DataFrame:
        by_entity = self._rows.group_by("entity")
        return by_entity.agg(size=pl.len().cast(pl.Int32), weakest=pl.min("score"), rival=pl.max("rival"))


def search(dataset: Dataset, words: str) -> barm.Rows:
    """The rows whose record, as the input has it, holds each of the words."""

    def lines() -> pl.Series:
        if dataset.corpus:
            return dataset.job.inputs[0].text("text").str.to_lowercase()
        tables = (pl.DataFrame(map(given.text, given.frame.columns)) for given in dataset.job.inputs)
        whole = pl.concat_str(
            pl.col(pl.String), pl.col(pl.List(pl.String)).list.join(" "), separator=" ", ignore_nulls=True
        )
        return pl.concat(table.select(line=whole.str.to_lowercase()) for table in tables)["line"]

    found = dataset.table.members.with_columns(line=dataset.table.view("review: lines to search", lines))
    for word in words.lower().split():
        found = found.filter(pl.col("line").str.contains(word, literal=True))
    return found["row"].to_numpy()


def split(table: barm.Table, rows: Sequence[int], chosen: Sequence[int]) -> Verdicts:
    """Every pair across the split is a non-match: with fewer, another record could join the two parts again."""
    rest = [row for row in _few(rows) if row not in chosen]
    if not chosen or not rest:
        raise barm.BarmError("tick the records that do not belong, and leave at least one unticked")
    return _verdicts(table, list(product(chosen, rest)), "non-match")


def merge(answers: Answers, rows: Sequence[int]) -> Verdicts:
    """The fewest matches that join these rows, and one in place of each earlier answer that kept two of them apart."""
    table, rows = answers.table, sorted(_few(rows))
    lefts = [row for row in rows if not table.source[row]] if table.linking else rows[:1]
    rights = rows[len(lefts) :]
    apart = answers.given.filter(pl.col("low").is_in(rows), pl.col("high").is_in(rows), verdict="non-match")
    pairs = [*product(lefts[:1], rights), *product(lefts, rights[:1]), *apart.select("low", "high").rows()]
    return _verdicts(table, pairs, "match")


def _few(rows: Sequence[int]) -> Sequence[int]:
    if len(rows) > MOST_RECORDS:
        raise barm.BarmError(f"{len(rows):,} records are too many to split or merge; the most is {MOST_RECORDS}")
    return rows


def _verdicts(table: barm.Table, pairs: list[tuple[int, int]], verdict: str) -> Verdicts:
    labelled = barm.BlockingMatrix.from_pairs(table, [one for one, _ in pairs], [other for _, other in pairs])
    if not len(labelled):
        raise barm.BarmError("a link's labels pair a left record with a right one; choose records of both tables")
    return [(pair, verdict) for pair in zip(labelled.left.tolist(), labelled.right.tolist(), strict=True)]
