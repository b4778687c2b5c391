"""The sections of speed.py that run inside one process. It writes files in the current folder.

usage: python tests/benchmarks/speed_inside.py python|stages|plugins|labels FOLDER
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from attrs import evolve
from speed import tables_of
from threadpoolctl import threadpool_limits

import barm_core as barm
from barm_core.plugins import registry

SAMPLE_PAIRS = 100_000  # that each value matcher, record matcher and trainer is given
LABELS = 500  # of each class
read = partial(pl.read_csv, infer_schema=False)


def timed(name, work, again=True):
    """Work that may have had to compile is done again, unless it is long."""
    for _ in range(1 + again):
        wall, cpu = time.perf_counter(), time.process_time()
        try:
            outcome = work()
        except barm.BarmError as refusal:
            print(f"  {name:44}refused: {refusal}"[:160], flush=True)
            return None
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        if wall > 20:
            break
    print(f"  {name:44}{wall:8.2f}{cpu:8.2f}", flush=True)
    return outcome


def true_pairs(folder):
    if (folder / "matches.csv").exists():
        return read(folder / "matches.csv").select("left_id", "right_id")
    rows = read(folder / "clusters.csv")
    return rows.join(rows, on="cluster").select(left_id="id", right_id="id_right").filter(pl.first() < pl.last())


def recall(blocking, folder):
    """The share of the true pairs that are candidates, or identical records."""
    table, pairs = blocking.table, true_pairs(folder)
    one, other = (
        pairs.join(table.members.filter(source=source), left_on=end, right_on="id", maintain_order="left")[
            "row"
        ].to_numpy()
        for end, source in (("left_id", 0), ("right_id", int(table.linking)))
    )
    places = blocking.find(barm.PositioningMatrix(table, np.minimum(one, other), np.maximum(one, other)))
    return np.mean((places >= 0) | (one == other))


def labels(folder):
    """Write labels.csv: some true pairs, and as many candidates that are not."""
    true, candidates = true_pairs(folder), barm.block(*tables_of(folder))
    false = candidates[:: len(candidates) // (4 * LABELS) + 1].by_id().select("left_id", "right_id")
    false = false.join(true, on=true.columns, how="anti")
    if not candidates.table.linking:
        false = false.join(true, left_on=true.columns, right_on=true.columns[::-1], how="anti")
    parts = [pairs.head(LABELS).with_columns(label=label) for label, pairs in enumerate([false, true])]
    pl.concat(parts[::-1]).write_csv("labels.csv")


def python(folder):
    paths = tables_of(folder)
    frames, whole = list(map(read, paths)), barm.link if paths[1:] else barm.dedupe
    labels(folder)
    timed("infer_plan", lambda: barm.infer_plan(*frames))
    timed("block", lambda: barm.block(*frames))
    timed("score", lambda: barm.score(*frames, labels="labels.csv", pairs="labels.csv"))
    for library, convert in {"pandas": pl.DataFrame.to_pandas, "Arrow": pl.DataFrame.to_arrow}.items():
        timed(f"{whole.__name__}, from {library}", partial(whole, *map(convert, frames)))
    result = timed(f"{whole.__name__}, from Polars", lambda: whole(*frames))
    for name in ("entities", "pairs", "summary", "matching"):
        timed(f"Result.{name}", partial(getattr, result, name), again=False)
    timed("Result.write", lambda: result.write("out.csv"))
    timed("Result.explain", lambda: result.explain(*read("labels.csv").row(0)[:2]))
    timed("Result.merged", result.merged)
    timed("Result.report", lambda: result.report("report.html"))
    timed("Model.save", lambda: result.model.save("saved.barm"))
    timed("Model.load", lambda: barm.Model.load("saved.barm"))


class Stages:
    def __init__(self):
        self.spent, self._stage, self._since = {}, "Starting", self._now()

    def _now(self):
        return np.array([time.perf_counter(), time.process_time()])

    @barm.hookimpl
    def barm_progress(self, stage):
        now = self._now()
        self.spent[self._stage] = self.spent.get(self._stage, 0) + now - self._since
        self._stage, self._since = stage, now


def stages(folder):
    paths = tables_of(folder)
    barm.Job.of(*(read(path, n_rows=2000) for path in paths)).run()
    registry.manager().register(watcher := Stages())
    job = barm.Job.of(*paths, memory="1TB")
    result = job.run()
    barm.progress("Writing")
    result.write("out.csv")
    barm.progress("Done")
    for stage, (wall, cpu) in list(watcher.spent.items())[1:]:
        print(f"  {stage:44}{wall:8.2f}{cpu:8.2f}")
    print(f"  {len(result.blocking):,} pairs, with a blocking recall of {recall(result.blocking, folder):.1%}")
    print(f"  --memory would ask for {job.budget.needed(len(result.blocking)) / 2**20:.0f} MB")


def plugins(folder):
    """Each with its default options. Blockers and value matchers start from a table with no cached views."""
    labels(folder)
    job = barm.Job.of(*tables_of(folder), labels="labels.csv")
    result, plan = job.run(), job.plan
    blocking, resolution = result.blocking, result.resolution
    is_labelled = ~np.isnan(job.constraints.verdicts(blocking))
    some = blocking[(np.arange(len(blocking)) < SAMPLE_PAIRS) | is_labelled]
    matching = result.comparer.matching(some)

    def source(name):
        barm.source_for(path := f"table.{name}").write(job.inputs[0].frame, path)
        barm.source_for(path).read(path)

    def blocker(name):
        plugin = barm.load("blocker", name)
        return plugin.widen(blocking, resolution) if hasattr(plugin, "widen") else plugin.block(evolve(job.table))

    def value_matcher(name):
        alone = evolve(plan, comparisons=(barm.Comparison(name, plan.comparisons[0].attributes[:1]),))
        table = evolve(job.table)
        barm.Comparer(table, alone).matching(barm.PositioningMatrix(table, some.left, some.right))

    def learner(step, name):
        model = job.following(evolve(plan, **{step: barm.Step(name)})).learn(matching, barm.Statistics())
        model.score(matching)

    def clusterer(name):
        barm.load("clusterer", name).cluster(blocking, resolution.scores, result.constraints)

    uses = {"source": source, "blocker": blocker, "value matcher": value_matcher, "clusterer": clusterer}
    uses |= {"record matcher": partial(learner, "record_matcher"), "trainer": partial(learner, "trainer")}
    for kind, use in uses.items():
        for name in barm.installed(kind):
            timed(f"{kind} {name}", partial(use, name))


if __name__ == "__main__":
    threadpool_limits(1, "blas")  # as the command does
    {section.__name__: section for section in (python, stages, plugins, labels)}[sys.argv[1]](Path(sys.argv[2]))
