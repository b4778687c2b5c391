"""What each pair is worth, by pooled labels or by the whole truth."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from attrs import frozen
from scipy.sparse import coo_array, csgraph

import barm_core as barm
from barm_core import BarmError, Floats, Mask, Rows
from barm_questions import Answers, Dataset, Ranking

from ..bootstrap import Bootstrap, Figure
from ..truth_files import read_truth

_LOTS = 500  # fewer than elsewhere, since every pair of measures gets an interval


@frozen(eq=False, slots=False)
class Judgements:
    """`listed` gives pairs their worth as a score: 1 for a match, 0 for a non-match, and NaN for one to ignore.

    Any other pair is a non-match. The rows that are `without` take no part.
    """

    listed: Ranking
    without: Mask
    whole: bool
    seed: int

    @classmethod
    def read(cls, data: Any, dataset: Dataset, credit: float | None, seed: int) -> Self:
        """With no `credit`, uncertain pairs are ignored."""
        given = barm.Input.read(data, "the truth")
        whole = "label" not in {name.strip().lower() for name in given.frame.columns}
        pairs, without = _true_pairs(data, dataset) if whole else _labelled_pairs(data, dataset, credit)
        pairs = pairs.unique(["low", "high"]).sort("low", "high")
        listed = Ranking(*(pairs[name].to_numpy() for name in ("low", "high", "worth")))
        if not (listed.scores == 1).any():
            raise BarmError(f"{given.name} holds no match of two different records, so there is nothing to find")
        return cls(listed, without, whole, seed)

    @cached_property
    def wanted(self) -> Ranking:
        """The pairs that there are to find."""
        return self.listed[self.listed.scores > 0]

    @property
    def ignored(self) -> int:
        return int(np.isnan(self.listed.scores).sum())

    def worth(self, pairs: Ranking) -> Floats:
        places = self._places(pairs)
        return np.where(places >= 0, self.listed.scores[places], 0.0)

    def labelled(self, pairs: Ranking) -> Mask:
        return (self._places(pairs) >= 0) | self.whole

    def tally(self, pairs: Ranking, amounts: Floats | Mask | None = None) -> Floats:
        """The amounts, or else the pairs, summed per lot of entities. A pair of two gives half to each."""
        return (self.tally_rows(pairs.left, amounts) + self.tally_rows(pairs.right, amounts)) / 2

    def tally_rows(self, rows: Rows, amounts: Floats | Mask | None = None) -> Floats:
        return np.bincount(self._lots[rows], amounts, self.bootstrap.lots).astype(np.float64)

    def found(self, pairs: Ranking) -> Floats:
        return self.tally(pairs, self.worth(pairs))

    def accuracy(self, pairs: Ranking, wanted: Ranking | None = None) -> dict[str, Figure]:
        """If these pairs were the answer, when all the matches are wanted or only some."""
        found, given = self.found(pairs), self.tally(pairs)
        total = self._total if wanted is None else self.found(wanted)
        ratios = {"precision": (found, given), "recall": (found, total), "f1": (2 * found, given + total)}
        return {name: self.bootstrap.ratio(*parts) for name, parts in ratios.items()}

    def recall(self, pairs: Ranking) -> Figure:
        return self.bootstrap.ratio(self.found(pairs), self._total)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(int(self._lots.max()) + 1, self.seed)

    @cached_property
    def _total(self) -> Floats:
        return self.found(self.wanted)

    @cached_property
    def _lots(self) -> Rows:
        matches, size = self.listed[self.listed.scores == 1], len(self.without)
        graph = coo_array((matches.scores, (matches.left, matches.right)), shape=(size, size))
        count, entities = csgraph.connected_components(graph, directed=False)
        return (np.random.default_rng(self.seed).permutation(count)[entities] % _LOTS).astype(np.int32)

    @cached_property
    def _keys(self) -> np.ndarray:
        return self.listed.keys

    def _places(self, pairs: Ranking) -> np.ndarray:
        places = np.searchsorted(self._keys, keys := pairs.keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[places] == keys, places, -1)


def entities_in(spans: Any, dataset: Dataset) -> pl.DataFrame:
    """From the spans' column `entity`: each spelling's cluster is the entity that it names most often."""
    given = barm.Input.read({} if spans is None else spans, "the spans")
    column = next((name for name in given.frame.columns if name.strip().lower() == "entity"), None)
    if dataset.corpus is None or column is None:
        raise BarmError("ranking needs to know some answers; give --truth, or spans with a column named entity")
    named = dataset.corpus.mentions.select(id="text", cluster=given.text(column)).drop_nulls()
    named = named.filter(pl.col("id").is_in(dataset.ids.implode()))
    return named.group_by("id").agg(pl.col("cluster").mode().min())


def _labelled_pairs(data: Any, dataset: Dataset, credit: float | None) -> tuple[pl.DataFrame, Mask]:
    answers = Answers.of(dataset.fingerprints.followed(barm.Labels.read(data)), dataset, transitive=False)
    # An answer outranks a doubt about the same pair.
    given = answers.given.filter((pl.col("verdict") != "uncertain") | (pl.len().over("low", "high") == 1))
    for low, high, _ in given.filter(pl.len().over("low", "high") > 1).head(1).iter_rows():
        one, other = dataset.ids[low], dataset.ids[high]
        raise BarmError(f"{one!r} and {other!r}, or copies of them, are labelled both ways; keep one label")
    worths = {"match": 1.0, "non-match": 0.0, "uncertain": np.nan if credit is None else credit}
    return given.with_columns(
        worth=pl.col("verdict").replace_strict(worths, return_dtype=pl.Float64)
    ), answers.discarded


def _true_pairs(data: Any, dataset: Dataset) -> tuple[pl.DataFrame, Mask]:
    truth, table = read_truth(data, dataset.job, 0), dataset.table
    if truth.listed:
        one, other = truth.rows[truth.listed.left], truth.rows[truth.listed.right]
    else:
        rows = pl.DataFrame({"row": truth.rows, "entity": truth.entities}).filter(pl.col("entity") >= 0).unique()
        one, other = rows.join(rows, on="entity").select("row", "row_right").to_numpy().T
    pairs = barm.BlockingMatrix.from_pairs(table, one, other)
    unknown = np.bincount(truth.rows, truth.entities >= 0, len(table)) == 0
    return pl.DataFrame({"low": pairs.left, "high": pairs.right}).with_columns(worth=1.0), unknown
