"""Pairs to rows of the matching matrix, a chunk at a time."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from attrs import field, frozen

from . import registry
from .arrays import Floats
from .errors import blame
from .matrices import Column, MatchingMatrix, PositioningMatrix
from .model import Model
from .parallel import in_parallel, slices, thread_count
from .plan import Comparison, Plan
from .protocols import Compare
from .statistics import Statistics
from .table import Table

CHUNK = 50_000  # pairs: small enough for a chunk of M to stay in the processor's cache


def run_partitions(work: Callable[[Any], Any], partitions: Sequence[Any]) -> list[Any]:
    outcomes: list[Any] | None = registry.hooks().barm_run_partitions(work=work, partitions=partitions)
    return list(map(work, partitions)) if outcomes is None else outcomes


@frozen(eq=False, slots=False)
class Comparer:
    """Applies a plan's value matchers to one table. With several partitions, each sees only the rows it needs."""

    table: Table
    plan: Plan
    statistics: Statistics = field(factory=Statistics)
    partitions: int = 1

    @classmethod
    def counting(cls, table: Table, plan: Plan, partitions: int, model: Model | None) -> "Comparer":
        """A comparer with statistics over all rows: counted per partition, merged, and guided by a model's."""
        statistics = Statistics()
        if partitions > 1:
            rows = np.arange(len(table), dtype=np.int32)
            parts = [cls(table.take(rows[part]), plan) for part in slices(len(table), partitions)]
            statistics = functools.reduce(operator.add, run_partitions(cls._count, parts))
        return cls(table, plan, statistics.guided_by(model.statistics) if model else statistics, partitions)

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
        return tuple(
            Column(step.plugin, step.attributes, self._kind(step), step.prior, getattr(matcher, "bounds", (0.0, 1.0)))
            for step, matcher in zip(self.plan.comparisons, self._matchers, strict=True)
        )

    def _kind(self, step: Comparison) -> str:
        kinds = {self.table.attribute(name).kind for name in step.attributes}
        return kinds.pop() if len(kinds) == 1 else "record"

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
                    values[:, place] = column.checked(compare(chunk.left, chunk.right), len(chunk))
            registry.progress("Comparing pairs", part.stop, len(pairs))
            return use(MatchingMatrix(values, columns, chunk, self.plan.base_log_odds))

        threads = thread_count() if len(pairs) > 1000 else 1
        return in_parallel(compare_chunk, slices(len(pairs), threads * (len(pairs) // (threads * CHUNK) + 1)))

    def _partition(self, pairs: PositioningMatrix) -> tuple["Comparer", PositioningMatrix]:
        rows, places = np.unique(np.concatenate([pairs.left, pairs.right]), return_inverse=True)
        table = self.table.take(rows)
        return Comparer(table, self.plan, self.statistics), PositioningMatrix(table, *np.split(places, 2))


def _transposed(matching: MatchingMatrix) -> np.ndarray:
    return matching.values.T


def _run_partition(part: tuple[Comparer, PositioningMatrix, Callable[[MatchingMatrix], Any]]) -> list[Any]:
    comparer, pairs, use = part
    return comparer._each_chunk(pairs, use)
