"""The paper's Tables 5-7: how many matches each blocker keeps, for how many pairs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from attrs import evolve, frozen

from barm_core import BlockingMatrix, Plan, Step

from ..participants import evidence, settings
from ..rows import Chart, Heading, Row, Section, Series
from ..runner import Runner, row_for, with_progress

STARTING_PLAN = "starting plan"
# For a blocker that has no `sweep` of its own.
_SWEEPS: dict[str, dict[str, list[Any]]] = {
    "bigram": {"threshold": [0.9, 0.8, 0.7]},
    "canopy": {"loose": [0.7, 0.5, 0.3]},
    "key": {"largest": [3, 10, 30]},
    "sorted_neighbourhood": {"window": [3, 10, 30]},
    "span": {"threshold": [0, 0.05, 0.15]},
    "topk": {"k": [1, 3, 10]},
}
_HEADINGS = (
    Heading("nmb", "NMB", ",.0f", minor=True),
    Heading("rmb", "RMB"),
    Heading("npo", "NPO", ",.0f"),
    Heading("ppo", "PPO", ".3%"),
)
_METHOD = (
    "NMB is the number of matches among a blocker's pairs, and RMB their share of all matches. NPO is the number of "
    "pairs, and PPO their share of all possible pairs. More pairs buy more matches, so each row is set against the "
    "starting plan's blockers and none is called best."
)


@frozen
class _Entry:
    row: Row
    steps: tuple[Step, ...]
    feedback: Step | None = None
    line: bool = False  # whether it lies on its blocker's line in the chart


def run(runner: Runner) -> Section:
    entries = list(_entries(runner))
    rows = [_row(runner, entry) for entry in with_progress("Blockers", entries)]
    chart = _chart(entries, rows)
    rows = [row.set_against(rows[0], "baseline") if row.score else row for row in rows]
    return Section("blockers", "Blockers", _METHOD, ("Blocker", "Setting", "Blocker"), "RMB", _HEADINGS, rows, [chart])


def keys(plan: Plan) -> list[str]:
    """Simple blockers' keys: what names the thing and one more attribute, as the paper's title and author."""
    names, kinds = evidence(plan), {attribute.name: attribute.kind for attribute in plan.attributes}
    people = [name for name in names if kinds[name] in ("authors", "person_name")]
    compared = [name for comparison in plan.comparisons for name in comparison.attributes]
    return list(dict.fromkeys([*compared[:1], *people, *compared, *names]))[:2]


def setting(options: dict[str, Any], on: list[str]) -> str:
    """A composite's keys are joined by |, as its matrices are."""
    return " ".join(filter(None, [settings(options), f"on {' | '.join(on)}" if on else ""]))


def contenders(runner: Runner) -> tuple[dict[str, Step], dict[str, Step]]:
    """The blockers, broken ones too, and the feedback blockers."""
    steps = runner.participants.steps["blocker"]
    feedbacks = {
        name: step for name, step in steps.items() if (known := runner.traits(step).value) and known.feeds_back
    }
    return {name: step for name, step in steps.items() if name not in feedbacks}, feedbacks


def _entries(runner: Runner) -> Iterator[_Entry]:
    blockers, feedbacks = contenders(runner)
    for name, steps in [(STARTING_PLAN, runner.plan.blockers), *((name, (step,)) for name, step in blockers.items())]:
        own = " | ".join(step.name for step in steps) if name == STARTING_PLAN else "defaults"
        yield _Entry(Row(name, own, name), steps)
        if runner.block(steps).failure:
            continue
        for label, feedback in feedbacks.items():
            yield _Entry(Row(name, f"with {label}", name), steps, feedback)
        if name != STARTING_PLAN and runner.traits(steps[0]).value:
            yield from _swept(runner, name, steps[0])


def _swept(runner: Runner, name: str, step: Step) -> Iterator[_Entry]:
    traits = runner.traits(step).value
    sweep = runner.participants.sweeps.get(step.name) or traits.sweep or _SWEEPS.get(step.name, {})
    changes = [{option: value} for option, values in sweep.items() for value in values]
    simple = keys(runner.inferred) if traits.takes_attributes and "attributes" not in step.options else []
    for change in changes or [{}]:
        options = step.options | change
        if change and not simple:
            yield _Entry(Row(name, setting(change, []), name), (Step(step.plugin, options),), line=True)
        for on in [[key] for key in simple] + [simple] * (len(simple) > 1):
            steps = tuple(Step(step.plugin, options | {"attributes": [key]}) for key in on)
            yield _Entry(Row(name, setting(change, on), name), steps, line=on == simple)


def _row(runner: Runner, entry: _Entry) -> Row:
    plan = evolve(runner.plan, blockers=entry.steps, feedback=entry.feedback)
    steps = [*entry.steps, *filter(None, [entry.feedback])]
    row = evolve(entry.row, plugins=tuple(("blocker", step.name) for step in steps), plan=plan)
    if entry.feedback:
        return row_for(runner.resolve(plan), row, lambda row, value: _figures(runner, row, value.compared))
    return row_for(runner.block(entry.steps), row, partial(_figures, runner))


def _figures(runner: Runner, row: Row, blocking: BlockingMatrix) -> Row:
    truth, pairs = runner.truth, blocking.with_copies()
    kept = truth.kept(pairs)
    recall, count = truth.bootstrap.ratio(kept, truth.matches), truth.count(pairs)
    figures = {"nmb": round(kept.sum()), "rmb": recall.value, "npo": count, "ppo": count / truth.possible}
    return evolve(row, figures=figures, score=recall)


def _chart(entries: list[_Entry], rows: list[Row]) -> Chart:
    series = []
    for name in dict.fromkeys(row.name for row in rows):
        own = [(entry, row) for entry, row in zip(entries, rows, strict=True) if row.name == name and row.score]
        for on_line in (False, True):
            chosen = [row for entry, row in own if entry.line == on_line and not entry.feedback]
            points = sorted((row.figures["npo"], row.figures["rmb"]) for row in chosen if row.figures["npo"])
            if points:
                x, y = zip(*points, strict=True)
                series.append(
                    Series(name, x, y, "baseline" if name == STARTING_PLAN else "line" if on_line else "aside")
                )
    caption = "Up and to the left is better. A line is a composite blocker's sweep; faint marks are its other settings."
    return Chart("Recall against pairs", caption, "Pairs (NPO)", "Matches kept (RMB)", series, log_x=True)
