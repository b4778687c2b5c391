"""Where an answer is expected to mend the most pairs: the chance that a run is wrong, times the pairs at stake."""

from typing import Self

import numpy as np
import polars as pl
from attrs import evolve, frozen

import barm_core as barm
from barm_core import Floats, Mask, Rows

from .answers import Answers

_TIGHT = 0.9  # the threshold at which an entity falls into its parts
_AGAIN = 0.5  # what is left of a question's worth for each better one about the same entity, whose answer may settle it
_MOST = 2000  # questions that are kept


@frozen(eq=False, slots=False)
class Doubts:
    """`asked` marks the compared pairs that have an answer, and `askable` those that may still be put."""

    result: barm.Result
    constraints: barm.Constraints
    asked: Mask
    askable: Mask

    @classmethod
    def of(cls, result: barm.Result, constraints: barm.Constraints, answers: Answers) -> Self:
        pairs = pl.DataFrame({"low": result.blocking.left, "high": result.blocking.right})
        constraints = constraints.inferring(result.model.calibration.duplicate_odds)
        return cls(result, constraints, answers.cover(pairs), ~answers.settle(pairs))

    def questions(self) -> pl.DataFrame:
        """The rows `low` and `high` of each, best first."""
        resolution, entities = self.result.resolution, self.result.resolution.entities
        pairs, inside = resolution.compared, resolution.matched
        firmness = _firmness(pairs[inside], resolution.scores[inside])
        frame = pl.DataFrame(
            {"low": pairs.left, "high": pairs.right, "chance": resolution.scores, "asked": self.asked}
            | {"typical": firmness[pairs.left] * firmness[pairs.right] * self.askable}
        )
        step = self.result.plan.clusterer
        clusterer: barm.Clusterer = barm.load("clusterer", step.plugin, **step.options)
        tight = clusterer.cluster(pairs[inside], resolution.scores[inside], evolve(self.constraints, threshold=_TIGHT))
        found = [self._joins(frame.filter(~inside))]
        found += [self._splits(frame.filter(inside), parts) for parts in (tight, np.arange(len(tight), dtype=np.int32))]
        best = pl.concat(found).filter(pl.col("worth") > 0).sort("worth", "low", "high", descending=True)
        best = best.unique(["low", "high"], keep="first", maintain_order=True).head(_MOST)
        about = pl.Series(entities[best.select("low", "high").to_numpy()].ravel())
        turns = about.to_frame().select(pl.int_range(pl.len()).over(about)).to_numpy().reshape(-1, 2).max(axis=1)
        return best.sort(pl.col("worth") * _AGAIN**turns, descending=True, maintain_order=True).select("low", "high")

    def _joins(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """For each two neighbouring entities, whether they are one."""
        entities = self.result.resolution.entities
        ends = entities[pairs["low"]], entities[pairs["high"]]
        pairs = pairs.with_columns(
            one=np.minimum(*ends), other=np.maximum(*ends), fit=pl.col("typical") * pl.col("chance")
        )
        links = _one_pair_each(pairs, "one", "other")
        one, other, rows = links["one"].to_numpy(), links["other"].to_numpy(), np.bincount(entities)
        # As in average link, a few pairs between two large entities are thin evidence.
        chance = links["total"].to_numpy() / np.maximum(links["len"].to_numpy(), np.minimum(rows[one], rows[other]))
        records = self._records(entities)
        return links.select("low", "high", worth=chance.clip(max=0.5) * self._between(records[one], records[other]))

    def _splits(self, pairs: pl.DataFrame, parts: Rows) -> pl.DataFrame:
        """For each part of an entity but a dominant one, whether it belongs with the rest."""
        entities, rows = self.result.resolution.entities, np.bincount(parts)
        low, high = parts[pairs["low"]], parts[pairs["high"]]
        from_each_end = [
            pairs.with_columns(part=own, fit=pl.col("typical") * rows[other]).filter(own != other)
            for own, other in [(low, high), (high, low)]
        ]
        cuts = _one_pair_each(pl.concat(from_each_end), "part")
        part = cuts["part"].to_numpy()
        own, whole = self._records(parts)[part], self._records(entities)[entities[part]]
        at_stake = self._between(own, whole - own) * (2 * rows[part] <= np.bincount(entities)[entities[part]])
        chance = 1 - (cuts["total"] / cuts["len"]).to_numpy()
        return cuts.select("low", "high", worth=chance.clip(max=0.5) * at_stake)

    def _records(self, groups: Rows) -> Floats:
        """How many records each group has on the left and on the right."""
        table = self.result.table
        return np.stack([np.bincount(groups[side], table.counts[side], len(table)) for side in table.sides], axis=1)

    def _between(self, one: Floats, other: Floats) -> Floats:
        """How many pairs there are across two groups with these records."""
        pairs: Floats = (one * other[:, ::-1]).sum(axis=1) / (1 if self.result.table.linking else 2)
        return pairs


def _one_pair_each(pairs: pl.DataFrame, *group: str) -> pl.DataFrame:
    """For each group of pairs with no answer yet: its pair of best `fit`, its `total` chance and its `len`."""
    groups = pairs.group_by(group).agg(
        pl.col("low", "high").get(pl.col("fit").arg_max()),
        pl.len(),
        total=pl.col("chance").cast(pl.Float64).sum(),
        is_open=~pl.col("asked").any() & (pl.col("fit").max() > 0),
    )
    return groups.filter("is_open")


def _firmness(within: barm.PositioningMatrix, scores: Floats) -> Floats:
    """How well each row stands for its entity. An answer about a stray member would say nothing of the others."""
    ends, rows = np.concatenate([within.left, within.right]), len(within.table)
    partners = np.bincount(ends, minlength=rows)
    return np.where(partners, (np.bincount(ends, np.tile(scores, 2), rows) + 0.01) / (partners + 0.5), 1)
