"""Time, peak memory, pairs and recall of every installed blocker, each in a process of its own.

    python tests/benchmarks/blockers.py PEOPLE-100000 PEOPLE-1000000
    python tests/benchmarks/blockers.py BOOKS --blocker span:attributes=title+authors

A folder holds records.csv and clusters.csv, or left.csv, right.csv and matches.csv. Seconds are those of the blocker
alone, cleaning included, once its loops are compiled. Memory is the peak of the process, which has also read the table.
A feedback blocker is timed for one round after a default run, so its memory and its pairs include that run's.
`growth` is CPU time per row and pair, against the same blocker on the first folder: 1 is linear.
"""

import argparse
import logging
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from logging.handlers import BufferingHandler
from pathlib import Path

import attrs
import numpy as np
import polars as pl

import barm_core as barm


def true_pairs(folder):
    if (folder / "matches.csv").exists():
        return pl.read_csv(folder / "matches.csv", infer_schema=False)
    rows = pl.read_csv(folder / "clusters.csv", infer_schema=False)
    pairs = rows.rename({"id": "left_id"}).join(rows.rename({"id": "right_id"}), on="cluster")
    return pairs.filter(pl.col("left_id") < pl.col("right_id"))


def recall(blocking, truth):
    """Identical records share a row of the table, and so are found by any blocker."""
    table = blocking.table
    for side, source in (("left", 0), ("right", int(table.linking))):
        rows = table.members.filter(source=source).select(pl.col("id").alias(f"{side}_id"), pl.col("row").alias(side))
        truth = truth.join(rows, on=f"{side}_id")
    one, other = np.sort(truth.select("left", "right").to_numpy().T, axis=0)
    return np.mean((blocking.find(barm.PositioningMatrix(table, one, other)) >= 0) | (one == other))


def prepare(blocker, files):
    """The work to time, with its input ready and no view of the table built yet."""
    if hasattr(blocker, "widen"):
        resolution = (barm.link if len(files) == 2 else barm.dedupe)(*files, feedback="none").resolution
        return lambda: resolution.compared | blocker.widen(resolution.compared, resolution)
    # The API gives a table only with some blocker's pairs; this one is light, and `evolve` drops its views.
    table = attrs.evolve(barm.block(*files, blocker="key:largest=2,k=1").table)
    blocker.block(table.take(np.arange(0, len(table), max(len(table) // 200, 1))))
    return lambda: blocker.block(table)


def measure(folder, short_form):
    step = barm.Step.parse(short_form)
    files = [folder / name for name in ("left.csv", "right.csv", "records.csv") if (folder / name).exists()]
    logging.getLogger("barm").addHandler(warnings := BufferingHandler(1000))
    work = prepare(barm.load("blocker", step.plugin, **step.options), files)
    warnings.flush()
    wall, cpu = time.perf_counter(), time.process_time()
    blocking = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    table, counts = blocking.table, blocking.table.counts.astype(np.int64)
    left, right = (int(counts[side].sum()) for side in table.sides)
    listed = counts[blocking.left] @ counts[blocking.right] + (0 if table.linking else counts @ (counts - 1) // 2)
    return {
        "rows": len(table.members),
        "seconds": wall,
        "cpu": cpu,
        "gigabytes": peak / 1e9,
        "pairs": listed,
        "share": listed / (left * right if table.linking else left * (left - 1) // 2),
        "recall": recall(blocking, true_pairs(folder)),
        "capped": "yes" if warnings.buffer else "no",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--blocker", action="append", metavar="NAME[:K=V,...]", help="only this one; may be repeated")
    arguments = parser.parse_args()
    print("| blocker | data | rows | s | CPU s | GB | pairs | of all | recall | warns of a cap | growth |")
    print("|---" * 11 + "|")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for blocker in arguments.blocker or barm.installed("blocker"):
            first = None
            for folder in arguments.folders:
                found = pool.submit(measure, folder, blocker).result()
                unit = found["cpu"] / (found["rows"] + found["pairs"])
                first = first or unit
                figures = (
                    "{rows:,} | {seconds:.1f} | {cpu:.1f} | {gigabytes:.2f} | {pairs:,} | {share:.3%} | {recall:.1%}"
                )
                cells = blocker, folder.name, figures.format(**found), found["capped"], f"{unit / first:.2f}"
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
