"""One data set, ready for experiments. A stage that several of them need runs once."""

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from attrs import define, evolve, field

import barm_core as barm
from barm_core import BlockingMatrix, Comparison, Job, Plan, Step

from . import trials
from .cost import Cost
from .participants import Participants, plugins_of
from .rows import Row
from .truth import Pairs, Truth
from .worker import Outcome, Worker

Plugins = tuple[tuple[str, str], ...]
_CHANCE_PARTNERS = 10


@define(eq=False, slots=False)
class Runner:
    """`inferred` is the plan as the planner wrote it, and `job.plan` what can be run of it."""

    job: Job
    inferred: Plan
    truth: Truth
    participants: Participants
    worker: Worker
    _outcomes: list[tuple[object, Outcome]] = field(factory=list, init=False)  # plans cannot be hashed
    _fatal: dict[Plugins, str] = field(factory=dict, init=False)

    @property
    def plan(self) -> Plan:
        return self.job.plan

    def attempt(self, plugins: Plugins, trial: Callable[..., Any], *arguments: Any) -> Outcome:
        """Plugins that hung or crashed are not tried together again."""
        for culprits, failure in self._fatal.items():
            if culprits and set(culprits) <= set(plugins):
                return Outcome(failure=f"skipped, as it earlier {failure}")
        outcome = self.worker.run(partial(trial, *arguments))
        if outcome.fatal:
            self._fatal[plugins] = outcome.failure
        return outcome

    def block(self, steps: Sequence[Step]) -> Outcome:
        """The composite of these blockers, at the cost of them all."""
        parts = [
            self._once((("blocker", step.name),), trials.block, evolve(self.plan, blockers=(step,))) for step in steps
        ]
        return _chained(parts, lambda matrices: functools.reduce(operator.or_, matrices))

    def compare(self, comparisons: Sequence[Comparison], pairs: BlockingMatrix) -> Outcome:
        plugins = tuple(dict.fromkeys(("value matcher", step.name) for step in comparisons))
        return self.attempt(plugins, trials.compare, evolve(self.plan, comparisons=tuple(comparisons)), pairs)

    def resolve(self, plan: Plan) -> Outcome:
        """The whole flow. Its value is `Resolved`."""
        if (plan.attributes, plan.sources) != (self.plan.attributes, self.plan.sources):
            return self._once(plugins_of(plan), trials.resolve_afresh, plan)
        if (blocked := self.block(plan.blockers)).failure:
            return blocked
        resolved = self._once(plugins_of(plan), trials.resolve, plan, blocked.value)
        return _chained([blocked, resolved], operator.itemgetter(1))

    def traits(self, step: Step) -> Outcome:
        return self._once((("blocker", step.name),), trials.traits, step)

    def suits(self, clusterer: Step) -> bool:
        """A clusterer that says it only links has no place in a deduplication."""
        plugins = (("clusterer", clusterer.name),)
        return self.job.table.linking or self._once(plugins, trials.deduplicates, clusterer).value is not False

    @cached_property
    def candidates(self) -> tuple[BlockingMatrix, str]:
        """The pairs on which value matchers and record matchers are judged, and what to call them."""
        truth, table, blocked = self.truth, self.job.table, self.block(self.plan.blockers)
        if truth.kind == "sample" and truth.listed:
            labelled = BlockingMatrix.from_pairs(table, truth.rows[truth.listed.left], truth.rows[truth.listed.right])
            return labelled if blocked.failure else blocked.value | labelled, "the labels"
        if not blocked.failure:
            return blocked.value, "the starting plan's candidates"
        by_entity = truth.rows[np.argsort(truth.entities, kind="stable")]
        anyone = np.random.default_rng(truth.seed).integers(len(table), size=(2, len(table) * _CHANCE_PARTNERS))
        ends = np.concatenate([[by_entity[1:], by_entity[:-1]], anyone], axis=1)
        return BlockingMatrix.from_pairs(table, *ends), "true and random pairs, as the starting plan cannot block"

    @cached_property
    def judged(self) -> Pairs:
        return self.truth.among(self.candidates[0])

    def sample(self, pairs: Pairs, most: int) -> Pairs:
        return pairs[np.sort(np.random.default_rng(self.truth.seed).permutation(len(pairs))[:most])]

    def _once(self, plugins: Plugins, trial: Callable[..., Any], subject: object, *more: Any) -> Outcome:
        for known, outcome in self._outcomes:
            if known == (trial, subject):
                return outcome
        self._outcomes.append(((trial, subject), outcome := self.attempt(plugins, trial, subject, *more)))
        return outcome


def row_for(outcome: Outcome, row: Row, figures: Callable[[Row, Any], Row]) -> Row:
    """The row with the outcome's cost and figures, or else failed."""
    if outcome.failure:
        return evolve(row, verdict="failed", note=outcome.failure)
    return figures(evolve(row, cost=outcome.cost, note="; ".join(outcome.warnings)), outcome.value)


def with_progress(stage: str, items: Sequence[Any]) -> Iterable[Any]:
    for done, item in enumerate(items):
        barm.hooks().barm_progress(stage=stage, done=done, total=len(items))
        yield item


def _chained(parts: Sequence[Outcome], join: Callable[[list[Any]], Any]) -> Outcome:
    if failed := [part for part in parts if part.failure]:
        return failed[0]
    warnings = tuple(dict.fromkeys(warning for part in parts for warning in part.warnings))
    return Outcome(join([part.value for part in parts]), sum((part.cost for part in parts), Cost()), warnings)
