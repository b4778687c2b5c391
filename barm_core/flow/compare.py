"""Value matching: from pairs to rows of M, the matching matrix, a chunk at a time."""

import functools
from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen

from ..basics.arrays import Floats
from ..basics.errors import blame
from ..basics.parallel import in_chunks, in_parallel
from ..contracts.constraints import Constraints
from ..contracts.matrices import BlockingMatrix, Column, MatchingMatrix, PositioningMatrix
from ..contracts.plan import Comparison, Plan
from ..contracts.statistics import Statistics
from ..contracts.table import Table
from ..plugins import registry
from ..plugins.capabilities import bounds_of
from ..plugins.protocols import Compare
from .margins import Rivals
from .model import Model


@frozen(eq=False, slots=False)
class Comparer:
    """Applies a plan's value matchers to one table."""

    table: Table
    plan: Plan
    statistics: Statistics = field(factory=Statistics)
    rivals: dict[int, Rivals] = field(factory=dict)  # by the place of each comparison that asks for a margin
    constraints: Constraints = field(factory=Constraints)

    def among(self, candidates: BlockingMatrix) -> Self:
        """A comparer that takes margins over these candidates. No other step needs all of a record's pairs."""
        rivals, scores = {}, {}
        for place, step in enumerate(self.plan.comparisons):
            if step.margin:
                if (first := self._first_alike[place]) not in scores:
                    alone = evolve(self, plan=evolve(self.plan, comparisons=(evolve(step, margin=None),)), rivals={})
                    scores[first] = alone.matching(candidates).values[:, 0]
                rivals[place] = Rivals.among(candidates, scores[first], step.margin, self.constraints)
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
    def _first_alike(self) -> list[int]:
        """Comparisons that differ only in their prior or margin share the scores of the first of them."""
        measures = [(step.plugin, step.attributes, step.options) for step in self.plan.comparisons]
        return [measures.index(measure) for measure in measures]

    @functools.cached_property
    def _matchers(self) -> list[Any]:
        return [registry.load("value matcher", step.plugin, **step.options) for step in self.plan.comparisons]

    @functools.cached_property
    def _columns(self) -> tuple[Column, ...]:
        return tuple(map(self._describe, self.plan.comparisons, self._matchers))

    def _describe(self, step: Comparison, matcher: Any) -> Column:
        kinds = {self.table.attribute(name).kind for name in step.attributes}
        low, high = bounds_of(matcher)
        variant = [f"{option} {value}" for option, value in step.options.items() if not isinstance(value, list | dict)]
        if step.margin:
            whose = "" if step.margin.side == "both" else f"{step.margin.side} "
            variant.append(f"{whose}margin" + f" among {step.margin.among}" * (step.margin.among != "candidates"))
        bounds = (low - max(high, step.margin.floor), high - low) if step.margin else (low, high)
        kind = kinds.pop() if len(kinds) == 1 else "record"
        return Column(step.name, step.attributes, kind, step.prior, bounds, ", ".join(variant))

    @functools.cached_property
    def _compares(self) -> dict[int, Compare]:
        steps, matchers = self.plan.comparisons, self._matchers

        def prepare(place: int) -> Compare:
            with blame("value matcher", steps[place].plugin):
                compare: Compare = matchers[place].prepare(self.table, steps[place].attributes, self.statistics)
                return compare

        places = sorted(set(self._first_alike))
        return dict(zip(places, in_parallel(prepare, places), strict=True))

    def _chunk(self, compares: dict[int, Compare], pairs: PositioningMatrix, part: slice) -> MatchingMatrix:
        chunk, steps = pairs[part], self.plan.comparisons
        values = np.empty((len(chunk), len(steps)), np.float32, order="F")
        for place, (column, first) in enumerate(zip(self._columns, self._first_alike, strict=True)):
            if place == first:
                with blame("value matcher", steps[place].plugin):
                    values[:, place] = column.checked(compares[place](chunk.left, chunk.right), len(chunk))
            else:
                values[:, place] = values[:, first]
        for place, rivals in self.rivals.items():
            if margin := steps[place].margin:
                values[:, place] = rivals.margins(chunk, values[:, place], margin, self.constraints)
        registry.progress("Comparing pairs", part.stop, len(pairs))
        return MatchingMatrix(values, self._columns, chunk, self.plan.base_log_odds)
