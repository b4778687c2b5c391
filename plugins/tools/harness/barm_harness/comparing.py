"""`compare`: every experiment on every data set."""

import contextlib
import functools
from typing import Any

from attrs import evolve

import barm_core as barm
from barm_core import BarmError, Job

from . import published
from .benchmarks import Benchmark, gather
from .experiments import answers, blockers, matchers, measures, plans
from .experiments import paper as the_paper
from .participants import Participants, runnable, several
from .report import Findings, Report
from .runner import Runner
from .truth import Truth
from .truth_files import read_truth
from .worker import Worker

SECTIONS = ("blockers", "measures", "matchers", "plans", "answers")
_LONGEST = 1_000_000  # seconds


def compare(
    *data: Any,
    truth: Any = None,
    sets: Any = None,
    blocker: Any = None,
    measure: Any = None,
    matcher: Any = None,
    sweep: Any = None,
    plan: Any = None,
    only: Any = None,
    paper: bool = False,
    dedupe: bool = False,
    seed: int = 0,
    timeout: float = 120,
    id: Any = None,
    ignore: Any = None,
    match: Any = None,
    encoding: Any = None,
    sheet: Any = None,
) -> Report:
    """Compare plugins on tables with their `truth`, on folders of sets, or on published `sets`.

    The keywords are the options of `barm compare`. Those that can be repeated there take one value or a list.
    """
    if seed < 0 or not 0 < timeout <= _LONGEST:
        raise BarmError(f"give a seed of 0 or more, and a timeout above 0 and up to {_LONGEST:,} seconds")
    for name in several(only):
        if name not in SECTIONS:
            raise barm.unknown("experiment", name, SECTIONS)
    if paper and any(map(several, [blocker, measure, matcher, sweep, plan, only])):
        raise BarmError("--paper brings its own plugins and experiments; leave out the options that choose them")
    named = {"blocker": blocker, "value matcher": measure, "record matcher": matcher}
    participants = the_paper.participants() if paper else Participants.of(named, sweep, plan)
    options = {"id": id, "ignore": ignore, "match": match or (), "linking": False if dedupe else None}
    options |= {"encoding": encoding, "sheet": sheet}
    options |= {"preset": "paper" if paper else None, "plan": next(iter(participants.plans.values()), None)}
    chosen = gather([*data, *map(published.load, several(sets))], truth)

    @functools.lru_cache(1)
    def opened(place: int) -> tuple[Job, Truth]:
        job = Job.of(*chosen[place].tables, **options)
        return job, read_truth(chosen[place].truth, job, seed)

    for place in reversed(range(len(chosen))):  # a fault in the last set should not wait for all the others
        opened(place)
    findings = []
    for place, data_set in enumerate(chosen):
        job, known = opened(place)
        start = job if participants.plans else job.following(runnable(job.plan, participants))
        with contextlib.closing(Worker(start, timeout)) as worker:
            runner = Runner(start, job.plan, known, participants, worker)
            findings.append(_paper(data_set, runner) if paper else _all(data_set, runner, several(only)))
    return Report(findings, seed)


def _all(data_set: Benchmark, runner: Runner, only: list[str]) -> Findings:
    wanted = only or [name for name in SECTIONS if name != "answers" or not answers.obstacle(runner)]
    found = Findings.about(data_set, runner)
    if "blockers" in wanted:
        found.sections["blockers"] = blockers.run(runner)
    if "measures" in wanted:
        found.sections["measures"] = measures.run(runner)
    sets = matchers.measure_sets(runner, found.sections.get("measures"))
    if "matchers" in wanted:
        found.sections["matchers"], matrix = matchers.run(runner, sets)
        found = evolve(found, matrix=matrix)
    if "plans" in wanted:
        found.sections["plans"] = plans.run(runner, sets)
    if "answers" in wanted:
        found.sections["answers"] = answers.run(runner)
    return found


def _paper(data_set: Benchmark, runner: Runner) -> Findings:
    sections, matrix, checks = the_paper.run(runner)
    keyed = {section.key: section for section in sections}
    return evolve(Findings.about(data_set, runner), sections=keyed, matrix=matrix, checks=checks)
