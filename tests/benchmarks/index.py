"""The speed and F1 of an index. Usage: index.py FOLDER [--asked N]

The folder has left.csv, the records asked; right.csv, the reference; and matches.csv.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import barm_core as barm
from barm_lookup import Index, lookup

OPENING = "import sys; from barm_lookup import Index; Index.load(sys.argv[1]).lookup('Ann Lee')"


def timed(name, work):
    wall, processor = time.perf_counter(), sum(os.times()[:4])
    outcome = work()
    print(f"{name:36}{time.perf_counter() - wall:7.2f} s{sum(os.times()[:4]) - processor:7.2f} s of CPU", flush=True)
    return outcome


def one_by_one(name, work, records):
    times = []
    for record in records:
        wall, processor = time.perf_counter(), time.process_time()
        work(record)
        times.append((time.perf_counter() - wall, time.process_time() - processor))
    (wall, processor), (slow, slow_processor) = 1000 * np.percentile(times, [50, 95], axis=0)
    print(
        f"{name}: median {wall:.1f} ms ({processor:.1f} of CPU), 95th percentile {slow:.1f} ms ({slow_processor:.1f})"
    )


def f1(found, asked, matches):
    found = set(found.join(asked, left_on=found.columns[0], right_on="id", how="semi").drop_nulls().rows())
    truth = set(matches.join(asked, left_on="left_id", right_on="id", how="semi").rows())
    return 200 * len(found & truth) / (len(found) + len(truth))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--asked", type=int, default=50_000)
    arguments = parser.parse_args()
    names = "left", "right", "matches"
    left, right, matches = (pl.read_csv(arguments.folder / f"{name}.csv", infer_schema=False) for name in names)
    asked = left.head(arguments.asked)

    index = timed(f"build, {len(right):,} records", lambda: Index.build(right))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "index")
        timed("save", lambda: index.save(path))
        print(f"{path.stat().st_size / 1e6:.0f} MB")
        index = timed("load", lambda: Index.load(path))
        timed(
            "a new process, to its first answer", lambda: subprocess.check_call([sys.executable, "-c", OPENING, path])
        )
    one_by_one("lookup", index.lookup, asked.head(500).to_dicts())
    found = timed(f"a batch of {len(asked):,}", lambda: lookup(asked, index))
    one_by_one("add", index.add, asked.head(100).with_columns(id="new" + pl.col("id")).to_dicts())

    linked = barm.link(left, right)
    learnt = lookup(asked, Index.build(right, model=linked.model))
    for name, pairs in {"index": found, "index with the link's model": learnt}.items():
        print(f"F1 of the {name}: {f1(pairs.select('id', 'match_id'), asked, matches):.1f}")
    print(f"F1 of the link: {f1(linked.pairs.select('left_id', 'right_id'), asked, matches):.1f}")
