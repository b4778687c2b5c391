"""`compare`: every experiment on every data set."""

import contextlib
import functools
from typing import Any

from attrs import evolve

import barm_core as barm
from barm_core import BarmError, Job

from . import published
from .bench import Bench
from .experiments import answers, blockers, matchers, measures, plans
from .experiments import paper as the_paper
from .lineup import Lineup, runnable, several
from .report import Findings, Report
from .sets import DataSet, gather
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
    lineup = the_paper.lineup() if paper else Lineup.of(named, sweep, plan)
    options = {"id": id, "ignore": ignore, "match": match or (), "linking": False if dedupe else None}
    options |= {"preset": "paper" if paper else None, "plan": next(iter(lineup.plans.values()), None)}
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
        start = job if lineup.plans else job.following(runnable(job.plan, lineup))
        with contextlib.closing(Worker(start, timeout)) as worker:
            bench = Bench(start, job.plan, known, lineup, worker)
            findings.append(_paper(data_set, bench) if paper else _all(data_set, bench, several(only)))
    return Report(findings, seed)


def _all(data_set: DataSet, bench: Bench, only: list[str]) -> Findings:
    wanted = only or [name for name in SECTIONS if name != "answers" or not answers.obstacle(bench)]
    found = Findings.about(data_set, bench)
    if "blockers" in wanted:
        found.sections["blockers"] = blockers.run(bench)
    if "measures" in wanted:
        found.sections["measures"] = measures.run(bench)
    sets = matchers.measure_sets(bench, found.sections.get("measures"))
    if "matchers" in wanted:
        found.sections["matchers"], matrix = matchers.run(bench, sets)
        found = evolve(found, matrix=matrix)
    if "plans" in wanted:
        found.sections["plans"] = plans.run(bench, sets)
    if "answers" in wanted:
        found.sections["answers"] = answers.run(bench)
    return found


def _paper(data_set: DataSet, bench: Bench) -> Findings:
    sections, matrix, checks = the_paper.run(bench)
    keyed = {section.key: section for section in sections}
    return evolve(Findings.about(data_set, bench), sections=keyed, matrix=matrix, checks=checks)
