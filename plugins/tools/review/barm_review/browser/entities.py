"""A run's entities, to browse."""

from functools import cached_property

import numpy as np
import polars as pl
from attrs import frozen

import barm_core as barm
from barm_questions import Answers

ORDERS = {"weakest": "Weakest first", "missed": "Near misses first", "largest": "Largest first"}


@frozen(eq=False, slots=False)
class Entities:
    """`clusters` has each member's number in the result. A pair with an answer scores 1 or 0."""

    resolution: barm.ResolutionMatrix
    clusters: pl.Series
    answers: Answers

    def listed(self, order: str, hits: pl.DataFrame | None = None) -> pl.DataFrame:
        """Each `cluster` with a `member`, its `size`, its `weakest` score and its best `rival`.

        Given the hits of a search, each that has one, with the best hit as its member and what that was found `by`.
        """
        first = {"weakest": pl.col("weakest"), "missed": -pl.col("rival"), "largest": -pl.col("size")}[order]
        if hits is None:
            entities = self._entities.filter(pl.col("size") > (order != "missed")).with_columns(by=None)
            return entities.sort(first, "cluster", nulls_last=True)
        hits = hits.with_columns(cluster=self.clusters.gather(hits["member"]), rank=pl.col("by").rle_id())
        best = hits.unique("cluster", keep="first").join(self._entities.drop("member"), "cluster")
        return best.sort("rank", first, "cluster", nulls_last=True).drop("rank")

    def members(self, member: int) -> pl.DataFrame:
        """Each `member` of this one's entity, the best first: its `row`, mean `score` and best `partner` row there."""
        members = self._members.filter(cluster=self.clusters[member])
        return members.sort(-pl.col("score"), "row", "member", nulls_last=True)

    def neighbours(self, member: int) -> pl.DataFrame:
        """Each other `cluster` that this one's was compared with, by their best pair: `low`, `high` and `score`."""
        pairs, inside = self.resolution.compared, np.zeros(len(self.resolution.entities), bool)
        inside[self.members(member)["row"]] = True
        across = np.flatnonzero(inside[pairs.left] != inside[pairs.right])
        low, high = pairs.left[across], pairs.right[across]
        found = pl.DataFrame({"row": np.where(inside[low], high, low), "low": low, "high": high})
        found = found.with_columns(score=self._scores[across]).join(
            self._members.select("row", "member", "cluster"), "row"
        )
        best_first = found.sort(-pl.col("score"), "low", "high", "member")
        return best_first.unique("cluster", keep="first", maintain_order=True).drop("row")

    @cached_property
    def _scores(self) -> barm.Floats:
        pairs, answers = self.resolution.compared, self.answers
        decided = pl.concat([answers.given, answers.inferred]).filter(pl.col("verdict") != "uncertain")
        labelled = pairs.find(barm.PositioningMatrix(pairs.table, decided["low"], decided["high"]))
        scores = np.append(self.resolution.scores, np.nan)  # the last is for the pairs that were not compared
        scores[labelled] = decided["verdict"] == "match"
        return scores[:-1]

    @cached_property
    def _members(self) -> pl.DataFrame:
        pairs, inside = self.resolution.compared, self.resolution.matched
        ends = pl.DataFrame({"row": np.r_[pairs.left, pairs.right], "partner": np.r_[pairs.right, pairs.left]})
        ends = ends.with_columns(score=np.tile(self._scores, 2), inside=np.tile(inside, 2))
        within = (
            ends.filter("inside").sort("score", "partner").group_by("row").agg(pl.mean("score"), pl.last("partner"))
        )
        rivals = ends.remove("inside").group_by("row").agg(rival=pl.max("score"))
        members = pairs.table.members.select("row", cluster=self.clusters).with_row_index("member")
        return members.join(within, "row", "left").join(rivals, "row", "left")

    @cached_property
    def _entities(self) -> pl.DataFrame:
        return self._members.group_by("cluster").agg(
            pl.min("member"), size=pl.len().cast(pl.Int32), weakest=pl.min("score"), rival=pl.max("rival")
        )
