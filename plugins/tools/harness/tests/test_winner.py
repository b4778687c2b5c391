import re

import pytest
from attrs import evolve

from barm_core import Plan, SourcePlan, Step
from barm_harness.cost import Cost
from barm_harness.report import Findings
from barm_harness.rows import Row, Section

START = Plan(
    attributes=(),
    sources=(SourcePlan({}),),
    comparisons=(),
    blockers=(Step("key"),),
    record_matcher=Step("logistic"),
    trainer=Step("selftaught"),
    clusterer=Step("average_link"),
)


def findings(f1, seconds, **changes):
    def row(name, verdict, f1, seconds, plan):
        return Row(name, figures={"f1": f1}, cost=Cost(seconds, 1), verdict=verdict, against="slow", plan=plan)

    rows = [
        row("slow", "best", 0.95, 10, evolve(START, record_matcher=Step("boosted"))),
        row("quick", "tie", f1, seconds, evolve(START, **changes)),
        row("starting plan", "worse", 0.8, 1, START),
    ]
    return Findings("", "", "", {}, "", [], {"plans": Section("plans", "", "", ("", "", ""), "F1", (), rows, [])})


@pytest.mark.parametrize(("f1", "seconds", "winner"), [(0.949, 2, "quick"), (0.949, 9, "slow"), (0.93, 2, "slow")])
def test_of_two_that_tie_the_clearly_faster_wins(f1, seconds, winner):
    assert findings(f1, seconds).winner.name == winner


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"record_matcher": Step("svm", {"cost": 10})}, "scores with svm .* add --matcher svm:cost=10 to your run"),
        ({"blockers": (Step("topk"), Step("key"))}, "add --blocker topk --blocker key to your run"),
        ({"clusterer": Step("assignment")}, "entities with assignment. .* --plan best.toml"),
    ],
)
def test_the_conclusion_says_what_to_type(changes, advice):
    assert re.search(advice, findings(0.95, 1, **changes).conclusion)
