"""A winning plan in words: its plugins, and the options that choose it."""

import shlex

from attrs import evolve

from barm_core import Plan, Step

from .participants import settings
from .rows import Row

_BY_PLAN = "add --save-plan best.toml here, and give your run --plan best.toml"


def how_to_use(winner: Row, start: Row | None) -> str:
    if not (plan := winner.plan):
        return ""
    blockers = " and ".join(step.name for step in plan.blockers)
    plugins = (
        f"It blocks with {blockers}, scores with {plan.record_matcher.name} trained by {plan.trainer.name}, "
        f"and forms entities with {plan.clusterer.name}."
    )
    if winner is start:
        return f"{plugins} It is the plan that you began with, so there is nothing to change."
    options = _options(plan, start.plan) if start and start.plan else []
    return f"{plugins} To use it, {f'add {shlex.join(options)} to your run' if options else _BY_PLAN}."


def _options(plan: Plan, start: Plan) -> list[str]:
    """Those that turn the starting plan into this one, or none if options cannot."""
    if evolve(start, blockers=plan.blockers, feedback=plan.feedback, record_matcher=plan.record_matcher) != plan:
        return []
    changed = [("--blocker", step) for step in plan.blockers if plan.blockers != start.blockers]
    changed += [("--feedback", plan.feedback or Step("none"))] * (plan.feedback != start.feedback)
    changed += [("--matcher", plan.record_matcher)] * (plan.record_matcher != start.record_matcher)
    words = [(flag, f"{step.name}:{settings(step.options)}" if step.options else step.name) for flag, step in changed]
    can_be_typed = all(Step.parse(text) == step for (_, text), (_, step) in zip(words, changed, strict=True))
    return [word for option in words for word in option] if can_be_typed else []
