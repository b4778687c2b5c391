"""Pairs to rows of the matching matrix, a chunk at a time."""

import functools
from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen

from . import registry
from .arrays import Floats
from .errors import blame
from .matrices import BlockingMatrix, Column, MatchingMatrix, PositioningMatrix
from .model import Model
from .parallel import in_chunks, in_parallel
from .plan import Comparison, Plan
from .protocols import Compare
from .rivals import Rivals
from .statistics import Statistics
from .table import Table


@frozen(eq=False, slots=False)
class Comparer:
    """Applies a plan's value matchers to one table."""

    table: Table
    plan: Plan
    statistics: Statistics = field(factory=Statistics)
    rivals: dict[int, Rivals] = field(factory=dict)  # by the place of each comparison that asks for a margin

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
        values, compares = np.empty((len(pairs), len(self._columns)), np.float32, order="F"), self._compares
        in_chunks(lambda part: np.copyto(values[part], self._chunk(compares, pairs, part).values), len(pairs))
        return MatchingMatrix(values, self._columns, pairs, self.plan.base_log_odds)

    def score(self, pairs: PositioningMatrix, model: Model) -> Floats:
        """The pairs' scores, with M streamed and never held whole."""
        scores, compares = np.empty(len(pairs)), self._compares
        in_chunks(lambda part: np.copyto(scores[part], model.score(self._chunk(compares, pairs, part))), len(pairs))
        return scores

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

    def _chunk(self, compares: list[Compare], pairs: PositioningMatrix, part: slice) -> MatchingMatrix:
        chunk = pairs[part]
        values = np.empty((len(chunk), len(compares)), np.float32, order="F")
        for place, (column, compare) in enumerate(zip(self._columns, compares, strict=True)):
            with blame("value matcher", column.measure):
                scores = column.checked(compare(chunk.left, chunk.right), len(chunk))
            rivals = self.rivals.get(place)
            values[:, place] = rivals.margins(chunk.left, chunk.right, scores) if rivals else scores
        registry.progress("Comparing pairs", part.stop, len(pairs))
        return MatchingMatrix(values, self._columns, chunk, self.plan.base_log_odds)
