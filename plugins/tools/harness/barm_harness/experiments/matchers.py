"""The paper's Figs. 3 and 4: each record matcher by cross-validation, on each set of measures."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import polars as pl
from attrs import evolve

from barm_core import Comparison, Floats, MatchingMatrix, Step

from .. import trials
from ..folds import Folds
from ..participants import evidence, presets
from ..rows import Chart, Heading, Row, Section, Series, ranked
from ..runner import Runner, row_for, with_progress
from ..truth import Pairs
from ..worker import Outcome
from .blockers import STARTING_PLAN

MOST_PAIRS = 100_000
EDIT_DISTANCE = Step("levenshtein")  # the paper's baseline
HEADINGS = Heading("precision", "Precision"), Heading("recall", "Recall"), Heading("f1", "F1")
MeasureSets = Mapping[str, Sequence[Comparison]]


def measure_sets(runner: Runner, measures: Section | None) -> MeasureSets:
    """The starting plan's comparisons and each preset's, each column's best, and single measures on every column."""
    plans = {STARTING_PLAN: runner.plan, **presets(runner.inferred)}
    sets: dict[str, Sequence[Comparison]] = {name: plan.comparisons for name, plan in plans.items()}
    best = [row.plan for row in measures.rows if row.verdict == "best" and row.plan] if measures else []
    sets["best by HM"] = tuple(plan.comparisons[0] for plan in best)
    for label, step in runner.participants.steps["value matcher"].items():
        if step == EDIT_DISTANCE or label in runner.participants.named["value matcher"]:
            on_each = (Comparison(step.plugin, (name,), options=step.options) for name in evidence(runner.plan))
            sets[f"{label} alone"] = tuple(on_each)
    every = list(sets.values())
    return {name: each for place, (name, each) in enumerate(sets.items()) if each and each not in every[:place]}


def run(runner: Runner, sets: MeasureSets) -> tuple[Section, pl.DataFrame | None]:
    """The section, and the first set's M with its labels and folds."""
    (candidates, called), truth = runner.candidates, runner.truth
    pairs = runner.sample(runner.judged, MOST_PAIRS)
    folds = Folds.of(truth.lots[pairs.left], truth.lots[pairs.right], pairs.matches)
    teachable = len(pairs) and all(0 < pairs.matches[trained].sum() < trained.sum() for trained, _ in folds)
    compared = {name: runner.compare(comparisons, candidates) for name, comparisons in sets.items()}
    rows, curves = [], []
    cells = list(product(sets, runner.participants.steps["record matcher"].items()))
    for name, (label, step) in with_progress("Record matchers", cells):
        plan = evolve(runner.plan, comparisons=tuple(sets[name]), record_matcher=step)
        plugins = ("record matcher", step.name), *(("value matcher", each.name) for each in sets[name])
        outcome = compared[name] if teachable else Outcome(failure="too few matches or non-matches to train on")
        if not outcome.failure:
            matching = outcome.value[pairs.place]
            outcome = runner.attempt(plugins[:1], trials.cross_validate, step, matching, pairs.matches, folds)
        row = Row(label, name, plugins=plugins, plan=plan)
        rows.append(row_for(outcome, row, lambda row, chances: _figures(runner, pairs, row, chances)))
        if name == next(iter(sets)) and not outcome.failure:
            curves.append(_curve(row.name, pairs, outcome.value))
    method = (
        f"10-fold cross-validation on {len(pairs):,} pairs from {called}, {pairs.matches.sum():,} of them matches. No "
        "entity is both trained on and tested. Recall is over these pairs, so it leaves out what blocking lost. "
        "The time is that of all ten folds."
    )
    caption = f"Each matcher at every threshold. Measures: {next(iter(sets), '')}."
    charts = [Chart("Precision against recall", caption, "Recall", "Precision", curves)]
    labels = "Record matcher", "Measures", ""
    section = Section("matchers", "Record matchers", method, labels, "F1", HEADINGS, ranked(rows), charts, crossed=True)
    first = next(iter(compared.values()), Outcome()).value
    return section, None if first is None else _exported(runner, pairs, folds, first[pairs.place])


def _figures(runner: Runner, pairs: Pairs, row: Row, chances: Floats) -> Row:
    truth, said = runner.truth, chances > runner.plan.threshold  # an even chance is a non-match, as in the paper
    right = truth.tally(pairs, said & pairs.matches)
    precision, recall = (truth.bootstrap.ratio(right, truth.tally(pairs, whole)) for whole in (said, pairs.matches))
    f1 = precision.harmonic_mean(recall)
    return evolve(row, figures={"precision": precision.value, "recall": recall.value, "f1": f1.value}, score=f1)


def _curve(name: str, pairs: Pairs, chances: Floats) -> Series:
    order = np.argsort(-chances, kind="stable")
    cuts = np.flatnonzero(np.diff(chances[order], append=-1))  # no threshold parts equal scores
    right = np.cumsum(pairs.matches[order])[cuts]
    return Series(name, right / right[-1], right / (cuts + 1), "curve")


def _exported(runner: Runner, pairs: Pairs, folds: Folds, matching: MatchingMatrix) -> pl.DataFrame:
    ids = runner.job.table.members["id"]
    columns = {
        "left_id": ids.gather(pairs.left),
        "right_id": ids.gather(pairs.right),
        "label": pairs.matches.astype(int),
    }
    columns |= {"fold": folds.tested_in, "left_group": folds.left, "right_group": folds.right}
    for column, scores in zip(matching.columns, matching.values.T, strict=True):
        name = column.name
        while name in columns:
            name += "'"
        columns[name] = pl.Series(scores, nan_to_null=True)
    return pl.DataFrame(columns)
