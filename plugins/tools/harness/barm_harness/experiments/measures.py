"""The paper's Table 8: how confidently each value matcher tells matches from non-matches, column by column."""

from functools import partial

import numpy as np
from attrs import evolve

from barm_core import BlockingMatrix, Comparison, MatchingMatrix, Step

from ..participants import evidence
from ..rows import Heading, Row, Section, ranked
from ..runner import Runner, row_for, with_progress
from ..truth import Pairs

MOST_PER_CLASS = 2000
_WELL_COVERED = 0.8  # of the pairs that the column's least choosy measure scores
_HEADINGS = (*(Heading(key, key.upper(), ".3f") for key in ("apc", "anc", "hm")), Heading("scored", "Scored", ".0%"))


def run(runner: Runner, columns: list[str] | None = None) -> Section:
    candidates, called = runner.candidates
    judged = runner.judged
    classes = [runner.sample(judged[judged.matches == label], MOST_PER_CLASS) for label in (True, False)]
    pairs = Pairs.joined(classes)
    places, place = np.unique(pairs.place, return_inverse=True)
    compared = BlockingMatrix(candidates.table, candidates.left[places], candidates.right[places])
    figures = partial(_figures, runner, evolve(pairs, place=place.astype(np.int32)))
    cells = [(name, each) for name in columns or evidence(runner.plan) for each in _contenders(runner, name)]
    rows = []
    for name, (label, step) in with_progress("Value matchers", cells):
        comparison = Comparison(step.plugin, (name,), options=step.options)
        plan = evolve(runner.plan, comparisons=(comparison,))
        row = Row(label, group=name, plugins=(("value matcher", step.name),), plan=plan)
        rows.append(row_for(runner.compare([comparison], compared), row, figures))
    method = (
        f"On {len(classes[0]):,} matches and {len(classes[1]):,} non-matches from {called}. APC is the mean score of "
        "the matches, ANC is 1 less that of the non-matches, and HM is their harmonic mean. "
        "Missing scores are left out."
    )
    labels = "Value matcher", "", "Column"
    return Section("measures", "Value matchers", method, labels, "HM", _HEADINGS, ranked(_without_the_choosy(rows)))


def _contenders(runner: Runner, column: str) -> list[tuple[str, Step]]:
    """The starting plan's own come first, and so win a dead heat."""
    planned = [step.plugin for step in runner.plan.comparisons if step.attributes == (column,)]
    return sorted(runner.participants.steps["value matcher"].items(), key=lambda each: each[1].plugin not in planned)


def _figures(runner: Runner, pairs: Pairs, row: Row, matching: MatchingMatrix) -> Row:
    truth, scores = runner.truth, matching.values[pairs.place, 0].astype(np.float64)
    scored = np.isfinite(scores)
    if not scored.any():
        return evolve(row, figures={"scored": 0.0}, note="gives no score on this column")
    if matching.columns[0].bounds != (0, 1):
        scores = (scores - scores[scored].min()) / (np.ptp(scores[scored]) or 1)
        row = evolve(row, note="rescaled to run from 0 to 1")
    apc, anc = (
        truth.bootstrap.ratio(truth.tally(pairs, np.where(chosen, confidence, 0)), truth.tally(pairs, chosen))
        for confidence, chosen in [(scores, scored & pairs.matches), (1 - scores, scored & ~pairs.matches)]
    )
    hm = apc.harmonic_mean(anc)
    figures = {"apc": apc.value, "anc": anc.value, "hm": hm.value, "scored": float(scored.mean())}
    return evolve(row, figures=figures, score=None if np.isnan(apc.value + anc.value) else hm)


def _without_the_choosy(rows: list[Row]) -> list[Row]:
    """A measure that scores only the easy pairs should not win by it."""
    most = {row.group: 0.0 for row in rows}
    for row in rows:
        most[row.group] = max(most[row.group], row.figures.get("scored", 0))
    return [
        evolve(row, score=None, note="scores too few pairs to be ranked")
        if row.score and row.figures["scored"] < _WELL_COVERED * most[row.group]
        else row
        for row in rows
    ]
