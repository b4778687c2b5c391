"""What a few answers are worth: the active learner's questions beside random ones, with the truth as labeller."""

from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
import polars as pl
from attrs import evolve

from barm_core import BlockingMatrix, Job, PositioningMatrix, Rows

from .. import trials
from ..participants import plugins_of
from ..rows import Chart, Heading, Row, Section, Series
from ..runner import Runner, with_progress
from ..truth import Truth
from ..worker import Outcome
from . import matchers, plans

_STEPS = range(0, 101, 10)  # the numbers of answers at which the plan is run
_LISTED = 20, 50, 100
_ACTIVE, _RANDOM = "active learner", "random pairs"
_HEADINGS = *matchers.HEADINGS, Heading("errors_removed", "Errors removed")
_METHOD = (
    f"The truth answers the questions, and the starting plan runs again after every {_STEPS.step}. Random questions "
    "are drawn from its candidates. All pairs are scored, the answered ones too. Errors are 1 less F1."
)


def obstacle(runner: Runner) -> str:
    """Why the experiment cannot run, if it cannot."""
    if not find_spec("barm_questions"):
        return "needs the questions plugin; install plugins/tools/questions"
    return "a sample cannot answer every question; give every match as --truth" * (runner.truth.kind == "sample")


def run(runner: Runner) -> Section:
    start = Row("no answers", plugins=plugins_of(runner.plan))
    ready = Outcome(failure=why) if (why := obstacle(runner)) else runner.block(runner.plan.blockers)
    rows, curves = list[Row](), []
    for name in with_progress("A few answers", [_ACTIVE, _RANDOM]):
        outcome = ready if ready.failure else runner.attempt(start.plugins, _label, name, ready.value, runner.truth)
        if outcome.failure:
            rows.append(evolve(start, name=name, verdict="failed", note=outcome.failure))
            continue
        unaided, *aided = (plans.scored(runner, start, entities) for entities in outcome.value)
        curves.append(Series(name, _STEPS, [row.figures["f1"] for row in (unaided, *aided)], "line"))
        rows += [] if curves[1:] else [evolve(unaided, verdict="baseline")]
        for count, row in zip(_STEPS[1:], aided, strict=True):
            if count in _LISTED:
                rows.append(_against(evolve(row, name=name, setting=f"{count} answers"), unaided))
    chart = Chart(
        "Accuracy against answers", "The steeper, the better.", "Answers", "Pairwise F1", curves, x_counts=True
    )
    return Section("answers", "A few answers", _METHOD, ("Questions", "After", ""), "F1", _HEADINGS, rows, [chart])


def _against(row: Row, unaided: Row) -> Row:
    errors, left = 1 - unaided.figures["f1"], 1 - row.figures["f1"]
    removed = {"errors_removed": 1 - left / errors} if errors else {}
    return evolve(row, figures=row.figures | removed).set_against(unaided, "baseline")


def _label(questions: str, candidates: BlockingMatrix, truth: Truth, job: Job) -> Callable[[], list[Rows]]:
    """A trial, whose value is each input row's entity at each step."""
    from barm_questions import Answers, Dataset, Learner, Pool

    job, pool = trials.with_polars(job), None
    if questions == _RANDOM:
        drawn = candidates[np.random.default_rng(truth.seed).permutation(len(candidates))]
        pool = Pool(pl.DataFrame({"low": drawn.left, "high": drawn.right}))
    learner = Learner(Dataset(job, job.table.chosen()), pool, candidates)

    def work() -> list[Rows]:
        named, found = trials.first_members(job.table), []
        given = pl.DataFrame(schema={"low": pl.Int32, "high": pl.Int32, "verdict": pl.String})
        answers = Answers(job.table, given, discarded=truth.entities[named] < 0)
        for count in _STEPS:
            while answers.given.height < count and (pair := learner(answers)):
                _, matches = truth.judge(named[[pair[0]]], named[[pair[1]]])
                answer = pl.DataFrame([(*pair, "match" if matches[0] else "non-match")], given.schema, orient="row")
                asked = np.append(answers.asked, PositioningMatrix(job.table, [pair[0]], [pair[1]]).keys)
                answers = evolve(answers, given=pl.concat([answers.given, answer]), asked=asked)
            found.append(trials.entities(learner.refit(answers)))
        return found

    return work
