"""The experiments of the BARM paper, and whether its claims hold."""

import polars as pl
from attrs import evolve, frozen

from barm_core import BarmError

from ..bootstrap import Difference
from ..participants import Participants
from ..rows import Row, Section
from ..runner import Runner
from . import blockers, matchers, measures

_THRESHOLDS = [0, 0.025, 0.05, 0.1, 0.15]
_RIVALS = ["c45", "svm", "naive_bayes"]
_ALL, _CSVML, _EDITS = "CSVML on all columns", "CSVML on title and author", "edit distance on title and author"


@frozen
class Check:
    """One comparison behind one of the paper's claims. It holds if the difference is `better`."""

    claim: str
    comparison: str
    difference: Difference | None

    @property
    def outcome(self) -> str:
        verdict = self.difference.verdict if self.difference else ""
        return {"better": "holds", "tie": "tie", "worse": "reversed"}.get(verdict, "not measured")


def participants() -> Participants:
    named = {
        "blocker": "span",
        "value matcher": [matchers.EDIT_DISTANCE, "title", "author_list", "person_name"],
        "record matcher": ["bayesnet", *_RIVALS],
    }
    return evolve(Participants.of(named), sweeps={"span": {"threshold": _THRESHOLDS}})


def run(runner: Runner) -> tuple[list[Section], pl.DataFrame | None, list[Check]]:
    """The runner must start from the paper's preset."""
    keys = blockers.keys(runner.plan)
    two = [step for key in keys for step in runner.plan.comparisons if step.attributes == (key,)]
    if len(two) < 2:
        raise BarmError("the paper's experiments need two columns, such as a title and an author; leave out --paper")
    edits = [evolve(step, plugin=matchers.EDIT_DISTANCE.plugin) for step in two]
    sets = {_ALL: runner.plan.comparisons, _CSVML: two, _EDITS: edits}
    blocked, measured = blockers.run(runner), measures.run(runner, keys)
    matched, matrix = matchers.run(runner, sets)

    def span(threshold: float, on: list[str]) -> Row | None:
        return blocked.row("span", blockers.setting({"threshold": threshold}, on), "span")

    composite, csvml = "Composite blocking beats simple", "CSVML beats edit distance"
    checks = [_check(composite, f"RMB, against {key} alone", span(0, keys), span(0, [key])) for key in keys]
    for step, column in zip(two, keys, strict=True):
        pair = (measured.row(name, group=column) for name in (step.plugin, matchers.EDIT_DISTANCE.plugin))
        checks.append(_check(csvml, f"HM on {column}", *pair))
    for name in ["bayesnet", *_RIVALS]:
        checks.append(_check(csvml, f"F1 of {name}", matched.row(name, _CSVML), matched.row(name, _EDITS)))
    for name in _RIVALS:
        pair = (matched.row(each, _ALL) for each in ("bayesnet", name))
        checks.append(_check("The Bayesian network is best", f"F1, against {name}", *pair))
    return [blocked, measured, matched], matrix, checks


def _check(claim: str, comparison: str, ours: Row | None, theirs: Row | None) -> Check:
    known = ours and theirs and ours.score and theirs.score and ours.score - theirs.score
    return Check(claim, comparison, known or None)
