"""Questions that test what a run is sure of. Uncertainty sampling alone never finds a confident mistake.

Most are chosen by a plain trigram cosine, which shares none of the model's assumptions.
"""

from typing import Self

import numpy as np
import polars as pl
from attrs import frozen

import barm_core as barm
from barm_core import Floats, Mask

from .dataset import Dataset
from .pool import Pool

LOOK_ALIKE, SURE_MATCH, UNCOMPARED, VETOED = "look-alike", "sure match", "uncompared", "vetoed"

_SAMPLED = 20_000  # of the candidates, and of the other pairs
_KEPT = 200  # questions of each kind
_SURE = 0.9
_WINDOW = 2  # rows that follow each one in alphabetical order
_JITTER = 0.15  # of similarity, so that the questions are not all about one oddity
_ALIKE = 0.5  # the least similarity of a look-alike
_VETO = 4.0  # the log odds from which one conflict counts as a veto


@frozen(eq=False)
class Probes:
    """A sample of pairs, each with its `similarity`: the greater of its names' and its whole records'.

    Each also has its `prior` log odds, and the `veto`: the most that one conflict takes from those.
    """

    pairs: barm.BlockingMatrix
    similarity: Floats
    prior: Floats
    veto: Floats

    @classmethod
    def of(cls, dataset: Dataset, candidates: barm.BlockingMatrix, comparer: barm.Comparer) -> Self:
        table, random = dataset.table, np.random.default_rng(0)
        naming = dataset.job.plan.naming or dataset.compared[:1]
        views = {naming, dataset.compared} - {()}
        neighbours = [_alphabetical_neighbours(table, naming) - candidates] if naming else []
        samples = [each[np.sort(random.permutation(len(each))[:_SAMPLED])] for each in (candidates, *neighbours)]
        pairs = barm.BlockingMatrix.union(*(barm.BlockingMatrix(table, each.left, each.right) for each in samples))
        rows, left, right = pairs.renumbered()
        sampled, cosine, similarity = (
            table.take(rows),
            barm.load("value matcher", "trigram_tfidf"),
            np.zeros(len(pairs)),
        )
        for view in views:
            similarity = np.fmax(similarity, cosine.prepare(sampled, view, barm.Statistics())(left, right))
        matching = comparer.matching(pairs)
        return cls(pairs, similarity, matching.prior_log_odds(), _heaviest_conflict(matching))

    def questions(self, resolution: barm.ResolutionMatrix) -> dict[str, Pool]:
        """Rejected look-alikes, the least alike sure matches, uncompared look-alikes, and matches but for a veto."""
        places, entities = resolution.compared.find(self.pairs), resolution.entities
        scores = np.append(resolution.scores, np.nan)[places]
        together = entities[self.pairs.left] == entities[self.pairs.right]
        order = self.similarity + _JITTER * np.random.default_rng(0).random(len(places))
        alike = ~together & (self.similarity >= _ALIKE)
        # In a link, a record that has a partner tells little of the veto: it may rightly want no other.
        is_free = (np.bincount(entities)[entities] == 1) | (not self.pairs.table.linking)
        apart = ~together & is_free[self.pairs.left] & is_free[self.pairs.right]
        unvetoed = self.prior + self.veto
        return {
            LOOK_ALIKE: self._first(alike & (scores < 1 - _SURE), -order, entities),
            SURE_MATCH: self._first(together & (scores > _SURE), order, entities),
            UNCOMPARED: self._first(alike & (places < 0), -self.prior, entities),
            VETOED: self._first(
                apart & (self.veto > _VETO) & (unvetoed > 0) & (scores < 1 - _SURE), -unvetoed, entities
            ),
        }

    def _first(self, chosen: Mask, order: Floats, entities: barm.Rows) -> Pool:
        """One question about each entity comes before a second about any."""
        pairs = self.pairs[np.flatnonzero(chosen)[np.argsort(order[chosen], kind="stable")[: 10 * _KEPT]]]
        ends = pl.DataFrame({"entity": entities[np.column_stack([pairs.left, pairs.right]).ravel()]})
        turns = ends.select(pl.int_range(pl.len()).over("entity")).to_numpy().reshape(-1, 2).min(axis=1)
        pairs = pairs[np.argsort(turns, kind="stable")[:_KEPT]]
        return Pool(pl.DataFrame({"low": pairs.left, "high": pairs.right}))


def _heaviest_conflict(matching: barm.MatchingMatrix) -> Floats:
    heaviest = np.zeros(len(matching))
    for column, scores in zip(matching.columns, matching.values.T, strict=True):
        heaviest = np.maximum(heaviest, column.prior.conflict * column.evidence(scores)[1])
    return heaviest


def _alphabetical_neighbours(table: barm.Table, attributes: tuple[str, ...]) -> barm.BlockingMatrix:
    """Sorted-neighbourhood blocking, which misses other pairs than the plan's blockers do."""
    order = table.text(*attributes).str.to_lowercase().arg_sort().to_numpy()
    steps = range(1, _WINDOW + 1)
    one, other = np.concatenate([order[:-step] for step in steps]), np.concatenate([order[step:] for step in steps])
    return barm.BlockingMatrix.from_pairs(table, one, other)
