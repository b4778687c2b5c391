"""Many measures over all pairs, or over a blocker's, of which only the best are ever held."""

import logging
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

import barm_core as barm
from barm_core import BarmError, Compare, Mask, Rows, Scores, Step

from .catalogue import CONTEXT, FAMILY, GOOD
from .dataset import Dataset
from .ranking import Best, Nearest, Ranking

BATCH = 250_000  # scores that a thread holds at once
# Work is counted in pairs of characters, since an alignment's grows with the product of the two lengths.
MOST_PAIRS, MOST_WORK = 10_000_000, 2_000_000_000  # for comparing all pairs
WORTH_WAITING = 500_000_000
_LONGEST = 1000  # characters that a measure reads

Batch = tuple[Rows, Rows, Scores]


@frozen(eq=False, slots=False)
class MeasureSet:
    """`measures` and `good` are value matchers, as `NAME[:K=V,...]`. Only the rows that are `kept` take part."""

    dataset: Dataset
    measures: tuple[str, ...]
    good: tuple[str, ...]
    kept: Mask
    candidates: barm.PositioningMatrix | None = None
    _statistics: barm.Statistics = field(factory=barm.Statistics, init=False)

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        measure: Sequence[str] = (),
        good: Sequence[str] = (),
        all_pairs: bool | None = None,
        without: Mask | None = None,
    ) -> Self:
        """By default the whole catalogue, over all pairs unless they are too many."""
        if not dataset.compared:
            raise BarmError("there is no column to compare; name one with --column")
        kept = np.ones(len(dataset.table), bool) if without is None else ~without
        measures = tuple(dict.fromkeys(measure or _catalogue(dataset)))
        measure_set = cls(dataset, measures, tuple(good or (measures[: len(GOOD)] if measure else GOOD)), kept)
        _ = measure_set._matchers  # a mistyped name should not wait for the blockers
        if all_pairs is None:
            few = len(measure_set) <= MOST_PAIRS and _across(dataset.table, measure_set._lengths * kept) <= MOST_WORK
            all_pairs = few and not dataset.job.options.blocker
        if all_pairs:
            return measure_set
        pairs = dataset.job.block()
        return evolve(measure_set, candidates=pairs[kept[pairs.left] & kept[pairs.right]])

    @property
    def all_pairs(self) -> bool:
        return self.candidates is None

    def thinned(self) -> Self:
        """With an even share of the blockers' pairs, if they are more work than someone should wait for."""
        if not (pairs := self.candidates):
            return self
        stride = math.ceil(self._lengths[pairs.left] @ self._lengths[pairs.right] / WORTH_WAITING)
        return evolve(self, candidates=pairs[::stride]) if stride > 1 else self

    def __len__(self) -> int:
        """How many pairs each measure scores."""
        return _across(self.dataset.table, self.kept) if self.candidates is None else len(self.candidates)

    @staticmethod
    def family(measure: str) -> str:
        name = Step.parse(measure).plugin
        return CONTEXT if name == CONTEXT else FAMILY.get(name, "other")

    def scan(self, depth: int, nearest: int = 0) -> tuple[dict[str, Ranking], dict[str, Ranking]]:
        """Each measure's `depth` best pairs, and for each good measure every row's `nearest`, all best first.

        A pair with a measure's lowest possible score has nothing in common, and is never among them.
        """
        measures = list(dict.fromkeys([*(self.measures if depth else ()), *(self.good if nearest else ())]))
        stage, done = f"Scoring {len(self):,} pairs by {len(measures)} measures", count(1)

        def stream(measure: str) -> tuple[Ranking, Ranking]:
            lowest, _ = barm.bounds_of(self._matchers[measure])
            floor = np.nextafter(np.float32(lowest), np.float32(np.inf))
            best, near = Best(depth, floor), Nearest(nearest, np.full(len(self.kept), floor))
            for batch in self._batches(measure):
                if depth:
                    best.add(*batch)
                if nearest and measure in self.good:
                    near.add(*batch)
            barm.hooks().barm_progress(stage=stage, done=next(done), total=len(measures))
            return best.kept, near.kept

        found = dict(zip(measures, barm.in_parallel(stream, measures), strict=True))
        nearby = {measure: found[measure][1] for measure in self.good if nearest}
        return {measure: found[measure][0] for measure in self.measures if depth}, nearby

    def scores(self, left: Rows, right: Rows) -> Scores:
        """A row per measure of these pairs' scores."""
        rows = barm.in_parallel(lambda measure: self._prepared(measure, "prepare")(left, right), self.measures)
        return np.array(rows, np.float32)

    @cached_property
    def _matchers(self) -> dict[str, Any]:
        steps = {measure: Step.parse(measure) for measure in (*self.measures, *self.good)}
        return {measure: barm.load("value matcher", step.plugin, **step.options) for measure, step in steps.items()}

    @cached_property
    def _lengths(self) -> NDArray[np.int64]:
        return self.dataset.texts.str.len_chars().clip(0, _LONGEST).to_numpy().astype(np.int64)

    def _prepared(self, measure: str, method: str) -> Compare:
        dataset = self.dataset
        attributes = (self.family(measure) == CONTEXT and dataset.contexts) or dataset.compared
        compare: Compare = getattr(self._matchers[measure], method)(dataset.table, attributes, self._statistics)
        return lambda left, right: np.asarray(compare(left, right), np.float32)

    def _batches(self, measure: str) -> Iterator[Batch]:
        if self.candidates is None:
            yield from self._grids(measure)
            return
        compare = self._prepared(measure, "prepare")
        for start in range(0, len(self.candidates), BATCH):
            pairs = self.candidates[start : start + BATCH]
            yield pairs.left, pairs.right, compare(pairs.left, pairs.right)

    def _grids(self, measure: str) -> Iterator[Batch]:
        """A few left rows at a time, against every right row after the first of them."""
        has_kernel = isinstance(self._matchers[measure], barm.AllPairsMatcher)
        compare = self._prepared(measure, "prepare_all_pairs" if has_kernel else "prepare")
        rows = np.arange(len(self.kept), dtype=np.int32)
        lefts, rights = (rows[side][self.kept[side]] for side in self.dataset.table.sides)
        height = max(BATCH // max(len(rights), 1), 1)
        for start in range(0, len(lefts), height):
            left, right = lefts[start : start + height], rights[rights > lefts[start]]
            if len(right):
                pairs = (left, right) if has_kernel else (left.repeat(len(right)), np.tile(right, len(left)))
                scores = compare(*pairs).reshape(len(left), len(right))
                yield left[:, None], right[None, :], np.where(left[:, None] < right, scores, np.nan)


def _catalogue(dataset: Dataset) -> list[str]:
    of_context = [name for name, family in FAMILY.items() if family == CONTEXT]
    if dataset.contexts:
        try:
            barm.load("value matcher", of_context[0])
            return list(FAMILY)
        except barm.PluginError as error:
            logging.getLogger("barm").warning("going on without the measures of context: %s", error)
    return [name for name in FAMILY if name not in of_context]


def _across(table: barm.Table, weights: np.ndarray) -> int:
    """The sum, over all pairs, of the product of the two rows' weights."""
    left, right = (int(weights[side].sum()) for side in table.sides)
    return left * right if table.linking else (left * left - int((weights.astype(np.int64) ** 2).sum())) // 2
