"""Whole plans, end to end and without labels, so that what blocking loses counts against them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from barm_core import Rows

from ..calibration import calibration
from ..participants import plugins_of, presets
from ..rows import Chart, Heading, Row, Section, Series, ranked
from ..runner import Runner, row_for, with_progress
from ..trials import Resolved
from . import matchers
from .blockers import STARTING_PLAN, contenders

_STAGES = {
    "blocker": "blockers",
    "feedback": "feedback",
    "measures": "comparisons",
    "record matcher": "record_matcher",
    "trainer": "trainer",
    "clusterer": "clusterer",
}
_B_CUBED = (
    Heading("b3_precision", "B³ P", minor=True),
    Heading("b3_recall", "B³ R", minor=True),
    Heading("b3_f1", "B³ F1"),
)
_CALIBRATION = Heading("calibration_error", "Off by"), Heading("right_at_90", "At 0.9", ".0%", minor=True)
_METHOD = (
    "Each plan is the starting plan with one stage changed, or a whole recipe. It runs without labels, and its pairs "
    "are all those within its entities. The winner is chosen on the truth that scores it, which flatters a near win. "
    "Off by is the calibration error of the pairs scored 0.1 or more, and At 0.9 the share right at that score."
)


def run(runner: Runner, sets: matchers.MeasureSets) -> Section:
    rows = [_row(runner, row) for row in with_progress("Whole plans", _entries(runner, sets))]
    if len(gains := _gains(rows)) > 1:
        plan = evolve(runner.plan, **{_STAGES[row.name]: getattr(row.plan, _STAGES[row.name]) for row in gains})
        rows.append(_row(runner, Row("combined", ", ".join(f"{row.name} {row.setting}" for row in gains), plan=plan)))
    sample = runner.truth.kind == "sample"
    method = _METHOD + (
        " Only labelled pairs count, so there is no B-cubed." if sample else " B³ is B-cubed, per record."
    )
    headings = matchers.HEADINGS + (() if sample else _B_CUBED) + _CALIBRATION
    return Section("plans", "Whole plans", method, ("Plan", "With", ""), "F1", headings, ranked(rows), [_chart(rows)])


def _entries(runner: Runner, sets: matchers.MeasureSets) -> list[Row]:
    start, steps, (blockers, feedbacks) = runner.plan, runner.participants.steps, contenders(runner)
    changes: dict[str, Mapping[str, Any]] = {
        "blocker": {name: (step,) for name, step in blockers.items()},
        "feedback": {"none": None, **feedbacks},
        "measures": {name: tuple(comparisons) for name, comparisons in sets.items()},
        **{kind: steps[kind] for kind in ("record matcher", "trainer")},
        "clusterer": {name: step for name, step in steps["clusterer"].items() if runner.suits(step)},
    }
    rows = [Row(STARTING_PLAN, plan=start)]
    rows += [Row(name, plan=plan) for name, plan in presets(runner.inferred).items() if plan != start]
    rows += [Row(name, plan=plan) for name, plan in list(runner.participants.plans.items())[1:]]
    for stage, choices in changes.items():
        changed = {name: evolve(start, **{_STAGES[stage]: new}) for name, new in choices.items()}
        rows += [Row(stage, name, plan=plan) for name, plan in changed.items() if plan != start]
    return rows


def _row(runner: Runner, row: Row) -> Row:
    assert row.plan
    return row_for(runner.resolve(row.plan), evolve(row, plugins=plugins_of(row.plan)), partial(_figures, runner))


def _figures(runner: Runner, row: Row, resolved: Resolved) -> Row:
    truth, row = runner.truth, scored(runner, row, resolved.entities)
    known, matches = truth.judge(*resolved.likely)
    figures = row.figures | calibration(resolved.scores[known], matches[known])
    if truth.kind != "sample":
        *sums, records = truth.b_cubed(resolved.entities)
        precision, recall = (truth.bootstrap.ratio(total, records) for total in sums)
        figures |= {"b3_precision": precision.value, "b3_recall": recall.value}
        figures["b3_f1"] = precision.harmonic_mean(recall).value
    return evolve(row, figures=figures)


def scored(runner: Runner, row: Row, entities: Rows) -> Row:
    """The row with the pairwise figures of these entities."""
    truth = runner.truth
    right, joined = truth.agreement(entities)
    precision, recall = truth.bootstrap.ratio(right, joined), truth.bootstrap.ratio(right, truth.matches)
    f1 = precision.harmonic_mean(recall)
    return evolve(row, figures={"precision": precision.value, "recall": recall.value, "f1": f1.value}, score=f1)


def _gains(rows: Sequence[Row]) -> list[Row]:
    """For each stage, its best change, if that beat the starting plan."""
    start = rows[0].figures.get("f1", 0)
    better = sorted((row for row in rows if row.figures.get("f1", 0) > start), key=lambda row: -row.figures["f1"])
    return [row for stage in _STAGES if (row := next((row for row in better if row.name == stage), None))]


def _chart(rows: Sequence[Row]) -> Chart:
    """A plan that lost badly would squeeze the others into one line, so it is left to the table."""
    scored = [row for row in rows if row.score]
    best, usual = np.percentile([row.figures["f1"] for row in scored] or [0], [100, 25])
    shown = [row for row in scored if row.figures["f1"] >= usual - max(2 * (best - usual), 0.03) or row is rows[0]]
    series = []
    for name in dict.fromkeys(row.name for row in shown):
        own = [(row.cost.seconds, row.figures["f1"], row.setting) for row in shown if row.name == name and row.cost]
        x, y, labels = zip(*own, strict=True)
        labels = labels if name != "combined" else (name,)  # its setting is too long for a label
        series.append(Series(name, x, y, "baseline" if name == STARTING_PLAN else "points", labels))
    caption = "Up and to the left is better. The colour says which stage was changed."
    if hidden := [row.label for row in scored if row not in shown]:
        caption += f" Below the chart: {', '.join(hidden)}."
    return Chart("Accuracy against time", caption, "Seconds", "Pairwise F1", series, log_x=True)
