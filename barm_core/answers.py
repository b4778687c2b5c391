"""From the table's rows back to the user's: each row's cluster, and each match, with a score and a review."""

from functools import cached_property

import numpy as np
import polars as pl
from attrs import frozen

from .arrays import Floats
from .comparing import Comparer
from .labels import Constraints
from .matrices import PositioningMatrix, ResolutionMatrix
from .model import Model
from .parallel import in_chunks
from .standing import Standing


@frozen(eq=False, slots=False)
class Answers:
    comparer: Comparer
    model: Model
    resolution: ResolutionMatrix
    constraints: Constraints

    @cached_property
    def members(self) -> pl.DataFrame:
        """Each input row's cluster, numbered from 1 in order of appearance, with its score and review."""
        standing, table = self._standing, self.comparer.table
        row = table.members["row"].to_numpy()

        def judged(part: slice) -> pl.DataFrame:
            score, best, rival = (values.take(row[part]) for values in (standing.score, standing.best, standing.rival))
            review = standing.review(score, Standing(score, best, rival, standing.threshold).torn, rival)
            return pl.DataFrame({"score": pl.Series(score, nan_to_null=True).round(4), "review": review})

        member, entity = np.arange(len(row), dtype=np.int32), self.resolution.entities.take(row)
        first = np.full(len(table), len(row), np.int32)
        np.minimum.at(first, entity, member)
        head = np.where(np.isnan(standing.score).take(row), member, first.take(entity))
        cluster = pl.Series("cluster", np.cumsum(head == member).take(head))
        return pl.concat(in_chunks(judged, len(row))).insert_column(0, cluster)

    @cached_property
    def matches(self) -> pl.DataFrame:
        """Each pair of input rows within an entity, as `PositioningMatrix.by_id` lists them."""
        standing, table, pairs = self._standing, self.comparer.table, self.resolution.matches
        places = self.resolution.compared.find(pairs)
        scores = np.append(self._scores, np.nan)[places]
        scores[places < 0] = self.comparer.score(pairs[places < 0], self.model)
        left, right, torn = pairs.left, pairs.right, standing.torn
        if table.linking:
            # Identical records are equally good partners, unless duplicates are the rule in their source.
            torn = torn | ((table.counts > 1) & (np.array(self.constraints.duplicate_odds) < 1)[table.source])
        else:
            copied = np.flatnonzero((table.counts > 1) & ~np.isnan(standing.score))
            left, right = np.append(left, copied), np.append(right, copied)
            scores = np.append(scores, standing.best[copied])
        review = standing.review(scores, torn[left] | torn[right], np.zeros(len(scores)))
        return PositioningMatrix(table, left, right).by_id(score=scores.round(4), review=review)

    def unmatched(self, side: str) -> pl.DataFrame:
        """The rows on the `left` or `right` of a link that are in no match, in the shape of `matches`."""
        rows = self.comparer.table.members.with_row_index("member").with_columns(self.members["review"])
        matched = self.matches[f"{side}_member"].implode()
        alone = rows.filter(~pl.col("member").is_in(matched), source=int(side == "right"))
        return alone.select("review", pl.col("id", "member").name.prefix(f"{side}_"))

    @cached_property
    def _scores(self) -> Floats:
        if not self.constraints.labelled:
            return self.resolution.scores
        verdicts = self.constraints.verdicts(self.resolution.compared)
        return np.where(np.isnan(verdicts), self.resolution.scores, verdicts)

    @cached_property
    def _standing(self) -> Standing:
        # Identical records with gaps are one entity only if they hold enough to match themselves. Without gaps, the
        # table offers nothing that could tell them apart.
        table, threshold = self.comparer.table, self.constraints.threshold
        copied, own = np.flatnonzero(table.counts > 1).astype(np.int32), np.full(len(table), np.nan)
        own[copied] = self.comparer.score(PositioningMatrix(table, copied, copied), self.model)
        gaps = np.any([table.coded(name).take(copied).column.is_null() for name in table.chosen()], axis=0)
        own[copied[gaps & (own[copied] < threshold)]] = np.nan
        return Standing.of(self.resolution, self._scores, own, threshold)
