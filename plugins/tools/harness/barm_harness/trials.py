"""What the worker runs. Each rehearses on a few rows first, so that its time leaves out importing and compiling."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from attrs import evolve, frozen
from threadpoolctl import threadpool_limits

import barm_core as barm
from barm_core import BlockingMatrix, Floats, Job, Mask, MatchingMatrix, Plan, Rows, Step

from .calibration import LOWEST
from .folds import Folds

_FEW = 100
_rehearsed: set[str] = set()


@frozen
class Traits:
    """What the harness must know of a blocker. Asking imports it, so that is a trial too."""

    feeds_back: bool
    takes_attributes: bool
    sweep: dict[str, list[Any]]


@frozen(eq=False)
class Resolved:
    """The pairs `compared`, each input row's entity, and the `likely` pairs of input rows with their `scores`."""

    compared: BlockingMatrix | None
    entities: Rows
    likely: tuple[Rows, Rows]
    scores: Floats

    @classmethod
    def of(cls, result: barm.Result) -> Self:
        scores, named = result.resolution.scores, first_members(result.table)
        likely = result.blocking[scores >= LOWEST]
        return cls(
            result.blocking, entities(result), (named[likely.left], named[likely.right]), scores[scores >= LOWEST]
        )


def traits(step: Step, job: Job) -> Callable[[], Traits]:
    blocker = barm.load("blocker", step.plugin, **step.options)
    declared = blocker.sweep if isinstance(blocker, barm.SweepableBlocker) else {}
    sweep = {option: list(values) for option, values in declared.items()}
    return lambda: Traits(not hasattr(blocker, "block"), hasattr(blocker, "attributes"), sweep)


def deduplicates(step: Step, job: Job) -> Callable[[], bool]:
    clusterer = barm.load("clusterer", step.plugin, **step.options)
    return lambda: not isinstance(clusterer, barm.LinkOnlyClusterer) or clusterer.deduplicates


def block(plan: Plan, job: Job) -> Callable[[], BlockingMatrix]:
    _rehearse(job.following(plan), Job.block, *(f"blocker {step.name}" for step in plan.blockers))
    return job.following(plan).block


def compare(plan: Plan, pairs: BlockingMatrix, job: Job) -> Callable[[], MatchingMatrix]:
    def on_a_few(small: Job) -> None:
        rows = np.arange(len(small.table))
        small.compare(BlockingMatrix.from_pairs(small.table, rows, rows[::-1]))

    _rehearse(job.following(plan), on_a_few, *(f"measure {step.name}" for step in plan.comparisons))
    return functools.partial(job.following(plan).compare, pairs)


def resolve(plan: Plan, candidates: BlockingMatrix, job: Job) -> Callable[[], Resolved]:
    """The flow from B onwards, without labels."""

    def on_a_few(small: Job) -> None:
        small.run(BlockingMatrix.from_pairs(small.table, *np.triu_indices(len(small.table))))

    steps: list[Any] = [*plan.comparisons, plan.record_matcher, plan.trainer, plan.clusterer, plan.feedback]
    _rehearse(job.following(plan), on_a_few, *(f"plan {step.name}" for step in steps if step))
    return lambda: Resolved.of(with_polars(job).following(plan).run(candidates))


def resolve_afresh(plan: Plan, job: Job) -> Callable[[], Resolved]:
    """A plan with other columns than the starting plan's needs a table of its own."""
    frames = [given.frame for given in job.inputs]
    own = Job.of(*frames, linking=job.table.linking, plan=plan, id=job.options.id)
    _rehearse(own, Job.run, repr(plan))
    return lambda: evolve(Resolved.of(own.run()), compared=None)


def cross_validate(step: Step, matching: MatchingMatrix, labels: Mask, folds: Folds, job: Job) -> Callable[[], Floats]:
    """Each pair's probability, from the fold that tests it."""

    def fitted(chosen: Any) -> barm.RecordMatcher:
        matcher: barm.RecordMatcher = barm.load("record matcher", step.plugin, **step.options)
        matcher.fit(matching[chosen], labels[chosen], folds.weights[chosen])
        return matcher

    def work() -> Floats:
        chances = np.zeros(len(matching))
        with threadpool_limits(1):  # as in the flow: sums split over threads round differently
            for trained, tested in folds:
                chances[tested] = fitted(trained).predict(matching[tested])
        if not np.all((chances >= 0) & (chances <= 1)):
            raise barm.PluginError(f"the record matcher {step.name!r} must give each pair a probability from 0 to 1")
        return chances

    few = np.append(np.flatnonzero(labels)[:_FEW], np.flatnonzero(~labels)[:_FEW])
    _rehearse(job, lambda _: fitted(few).predict(matching[few]), f"record matcher {step.name}")
    return work


def with_polars(job: Job) -> Job:
    """The job, with results in Polars whatever the user's frames were."""
    return evolve(job, inputs=tuple(evolve(given, library="polars") for given in job.inputs))


def first_members(table: barm.Table) -> Rows:
    """For each row of the table, the input row that has its first id."""
    members = table.members.with_row_index("member").sort("row", "id").unique("row", keep="first", maintain_order=True)
    return members["member"].to_numpy().astype(np.int32)


def entities(result: barm.Result) -> Rows:
    """`cluster` is found by its place, since its name gives way to the user's columns."""
    clusters: Rows = result.entities[:, -3].rank("dense").to_numpy()
    return clusters


def _rehearse(job: Job, act: Callable[[Job], object], *plugins: str) -> None:
    if not _rehearsed.issuperset(plugins):
        _rehearsed.update(plugins)
        rows = np.arange(0, len(job.table), len(job.table) // _FEW + 1, dtype=np.int32)
        with contextlib.suppress(Exception):  # the trial itself will tell
            act(evolve(job, table=job.table.take(rows)))
