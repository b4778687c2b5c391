"""Uncertainty sampling by entity: a question is worth the chance that the run is wrong, times the pairs at stake.

The work is done in numpy, since a long call in Polars would hold up a page that shares its threads.
"""

from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from attrs import evolve, frozen
from numpy.typing import NDArray

import barm_core as barm
from barm_core import Floats, Mask, Rows

from .answers import Answers
from .ranking import pair_keys

_TIGHT = 0.9  # the threshold at which an entity falls into its parts
_AGAIN = 0.5  # what is left of a question's worth for each better one about the same entity, whose answer may settle it
_MOST = 2000  # questions that are kept

Places = NDArray[np.intp]  # among the compared pairs


@frozen(eq=False, slots=False)
class UncertaintySampling:
    """`answered` marks the compared pairs that have a label, and `askable` those that may still be put."""

    resolution: barm.ResolutionMatrix
    clusterer: barm.Clusterer
    constraints: barm.Constraints
    answered: Mask
    askable: Mask

    @classmethod
    def of(
        cls, resolution: barm.ResolutionMatrix, clusterer: barm.Step, constraints: barm.Constraints, answers: Answers
    ) -> Self:
        pairs = pl.DataFrame({"low": resolution.compared.left, "high": resolution.compared.right})
        plugin = barm.load("clusterer", clusterer.plugin, **clusterer.options)
        return cls(resolution, plugin, constraints, answers.cover(pairs), ~answers.settle(pairs))

    def questions(self) -> pl.DataFrame:
        """The rows `low` and `high` of each, best first."""
        pairs, scores, inside = self.resolution.compared, self.resolution.scores, self.resolution.matched
        tight = self.clusterer.cluster(pairs[inside], scores[inside], evolve(self.constraints, threshold=_TIGHT))
        worth = np.zeros(len(pairs))
        for places, found in [self._joins(), self._splits(tight), self._splits(np.arange(len(tight), dtype=np.int32))]:
            np.maximum.at(worth, places, found)
        best = np.flatnonzero(worth)
        best = best[np.argsort(-worth[best], kind="stable")[:_MOST]]
        ends = np.column_stack([pairs.left[best], pairs.right[best]])
        about = pl.DataFrame({"entity": self.resolution.entities[ends].ravel()})
        turns = about.select(pl.int_range(pl.len()).over("entity")).to_numpy().reshape(-1, 2).max(axis=1)
        return pl.DataFrame(
            ends[np.argsort(-worth[best] * _AGAIN**turns, kind="stable")], ["low", "high"], orient="row"
        )

    def _joins(self) -> tuple[Places, Floats]:
        """For each two neighbouring entities, the pair that asks whether they are one, and its worth."""
        pairs, entities = self.resolution.compared, self.resolution.entities
        across = np.flatnonzero(~self.resolution.matched)
        links = pair_keys(entities[pairs.left[across]], entities[pairs.right[across]])
        asking, total, count, is_open = self._one_of_each(across, links, self.resolution.scores[across])
        one, other = entities[pairs.left[asking]], entities[pairs.right[asking]]
        rows, records = np.bincount(entities), self._records(entities)
        # A few pairs between two large entities are thin evidence.
        chance = total / np.maximum(count, np.minimum(rows[one], rows[other]))
        return asking, is_open * chance.clip(max=0.5) * self._between(records[one], records[other])

    def _splits(self, parts: Rows) -> tuple[Places, Floats]:
        """For each part that is at most half of its entity, the pair that asks whether it belongs, and its worth."""
        pairs, entities, rows = self.resolution.compared, self.resolution.entities, np.bincount(parts)
        cut = np.flatnonzero(self.resolution.matched & (parts[pairs.left] != parts[pairs.right]))
        own = parts[np.concatenate([pairs.left[cut], pairs.right[cut]])]
        lesser = 2 * rows[own] <= np.bincount(entities)[entities[own]]
        cut, own, other = np.tile(cut, 2)[lesser], own[lesser], np.roll(own, len(cut))[lesser]
        asking, total, count, is_open = self._one_of_each(cut, own, rows[other])
        part = np.unique(own)
        records, whole = self._records(parts)[part], self._records(entities)[entities[part]]
        return asking, is_open * (1 - total / count).clip(max=0.5) * self._between(records, whole - records)

    def _one_of_each(
        self, places: Places, groups: NDArray[Any], fit: NDArray[Any]
    ) -> tuple[Places, Floats, Places, Mask]:
        """By group of pairs: the typical pair that fits best, their total score, their count, and whether to ask."""
        _, group, count = np.unique(groups, return_inverse=True, return_counts=True)
        fit = fit * self._typical[places]
        best, asking = np.zeros(len(count)), np.zeros(len(count), np.intp)
        np.maximum.at(best, group, fit)
        np.maximum.at(asking, group[fit == best[group]], places[fit == best[group]])
        is_open = (best > 0) & (np.bincount(group, self.answered[places]) == 0)
        return asking, np.bincount(group, self.resolution.scores[places]).astype(np.float64), count, is_open

    @cached_property
    def _typical(self) -> Floats:
        """How well a pair's rows stand for their entities. An answer on a stray member says nothing of the others."""
        pairs, inside = self.resolution.compared, self.resolution.matched
        ends, rows = np.concatenate([pairs.left[inside], pairs.right[inside]]), len(pairs.table)
        partners, total = (np.bincount(ends, each, rows) for each in (None, np.tile(self.resolution.scores[inside], 2)))
        firmness = np.where(partners, (total + 0.01) / (partners + 0.5), 1)
        typical: Floats = firmness[pairs.left] * firmness[pairs.right] * self.askable
        return typical

    def _records(self, groups: Rows) -> Floats:
        """How many records each group has on the left and on the right."""
        table = self.resolution.compared.table
        return np.column_stack([np.bincount(groups[side], table.counts[side], len(table)) for side in table.sides])

    def _between(self, one: Floats, other: Floats) -> Floats:
        """The pairs across two groups with these records. A deduplication counts each twice."""
        pairs: Floats = (one * other[:, ::-1]).sum(axis=1)
        return pairs
