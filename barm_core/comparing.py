"""Pairs to rows of the matching matrix, a chunk at a time."""

import functools
import operator
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen

from . import registry
from .arrays import Floats
from .errors import blame
from .matrices import BlockingMatrix, Column, MatchingMatrix, PositioningMatrix
from .model import Model
from .parallel import in_parallel, run_partitions, slices, thread_count
from .plan import Comparison, Plan
from .protocols import Compare
from .rivals import Rivals
from .statistics import Statistics
from .table import Table

CHUNK = 50_000  # pairs: small enough for a chunk of M to stay in the processor's cache


@frozen(eq=False, slots=False)
class Comparer:
    """Applies a plan's value matchers to one table. With several partitions, each sees only the rows it needs."""

    table: Table
    plan: Plan
    statistics: Statistics = field(factory=Statistics)
    partitions: int = 1
    rivals: dict[int, Rivals] = field(factory=dict)  # by the place of each comparison that asks for a margin

    @classmethod
    def counting(cls, table: Table, plan: Plan, partitions: int, model: Model | None) -> Self:
        """A comparer with statistics over all rows: counted per partition, merged, and guided by a model's."""
        statistics = Statistics()
        if partitions > 1:
            rows = np.arange(len(table), dtype=np.int32)
            parts = [cls(table.take(rows[part]), plan) for part in slices(len(table), partitions)]
            statistics = functools.reduce(operator.add, run_partitions(cls._count, parts))
        return cls(table, plan, statistics.guided_by(model.statistics) if model else statistics, partitions)

    def among(self, candidates: BlockingMatrix) -> Self:
        """A comparer that takes margins over these candidates. No other step needs all of a record's pairs."""
        rivals = {}
        for place, step in enumerate(self.plan.comparisons):
            if step.margin:
                alone = evolve(self, plan=evolve(self.plan, comparisons=(evolve(step, margin=None),)))
                rivals[place] = Rivals.among(candidates, alone.matching(candidates).values[:, 0], step.margin)
        return evolve(self, rivals=rivals)

    def matching(self, pairs: PositioningMatrix) -> MatchingMatrix:
        """The whole of M for these pairs."""
        values = np.concatenate(self._each_chunk(pairs, _transposed), axis=1).T
        return MatchingMatrix(values, self._columns, pairs, self.plan.base_log_odds)

    def score(self, pairs: PositioningMatrix, model: Model) -> Floats:
        """The pairs' scores, with M streamed and never held whole."""
        return np.concatenate(self._each_chunk(pairs, model.score))

    def _count(self) -> Statistics:
        _ = self._compares
        return self.statistics

    @functools.cached_property
    def _matchers(self) -> list[Any]:
        return [registry.load("value matcher", step.plugin, **step.options) for step in self.plan.comparisons]

    @functools.cached_property
    def _columns(self) -> tuple[Column, ...]:
        return tuple(map(self._describe, self.plan.comparisons, self._matchers))

    def _describe(self, step: Comparison, matcher: Any) -> Column:
        kinds = {self.table.attribute(name).kind for name in step.attributes}
        low, high = getattr(matcher, "bounds", (0.0, 1.0))
        variant = [f"{option} {value}" for option, value in step.options.items() if not isinstance(value, list | dict)]
        variant += ["margin"] * bool(step.margin)
        bounds = (low - max(high, step.margin.floor), high - low) if step.margin else (low, high)
        kind = kinds.pop() if len(kinds) == 1 else "record"
        return Column(step.plugin, step.attributes, kind, step.prior, bounds, ", ".join(variant))

    @functools.cached_property
    def _compares(self) -> list[Compare]:
        steps, matchers = self.plan.comparisons, self._matchers

        def prepare(place: int) -> Compare:
            with blame("value matcher", steps[place].plugin):
                compare: Compare = matchers[place].prepare(self.table, steps[place].attributes, self.statistics)
                return compare

        return in_parallel(prepare, range(len(steps)))

    def _each_chunk(self, pairs: PositioningMatrix, use: Callable[[MatchingMatrix], Any]) -> list[Any]:
        if self.partitions > 1:
            parts = [(*self._partition(pairs[part]), use) for part in slices(len(pairs), self.partitions)]
            return [chunk for chunks in run_partitions(_run_partition, parts) for chunk in chunks]
        columns, compares = self._columns, self._compares

        def compare_chunk(part: slice) -> Any:
            chunk = pairs[part]
            values = np.empty((len(chunk), len(columns)), np.float32, order="F")
            for place, (column, compare) in enumerate(zip(columns, compares, strict=True)):
                with blame("value matcher", column.measure):
                    scores = column.checked(compare(chunk.left, chunk.right), len(chunk))
                rivals = self.rivals.get(place)
                values[:, place] = rivals.margins(chunk.left, chunk.right, scores) if rivals else scores
            registry.progress("Comparing pairs", part.stop, len(pairs))
            return use(MatchingMatrix(values, columns, chunk, self.plan.base_log_odds))

        threads = thread_count() if len(pairs) > 1000 else 1
        return in_parallel(compare_chunk, slices(len(pairs), threads * (len(pairs) // (threads * CHUNK) + 1)))

    def _partition(self, pairs: PositioningMatrix) -> tuple["Comparer", PositioningMatrix]:
        rows, places = np.unique(np.concatenate([pairs.left, pairs.right]), return_inverse=True)
        table, rivals = self.table.take(rows), {place: known.take(rows) for place, known in self.rivals.items()}
        return Comparer(table, self.plan, self.statistics, 1, rivals), PositioningMatrix(table, *np.split(places, 2))


def _transposed(matching: MatchingMatrix) -> np.ndarray:
    return matching.values.T


def _run_partition(part: tuple[Comparer, PositioningMatrix, Callable[[MatchingMatrix], Any]]) -> list[Any]:
    comparer, pairs, use = part
    return comparer._each_chunk(pairs, use)
