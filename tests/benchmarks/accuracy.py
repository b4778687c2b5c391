"""Pairwise F1, whole-process time and peak memory of `barm` with no options, on each folder given.

    python tests/benchmarks/accuracy.py DATA/*

A folder holds records.csv and clusters.csv (id, cluster), or left.csv, right.csv and matches.csv (left_id, right_id).
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def f1(folder, written):
    import polars as pl

    def read(path):
        return pl.read_csv(path, infer_schema=False)

    def pairs(rows, *columns):
        sizes = rows.group_by(columns).len()["len"].cast(pl.Int64)
        return (sizes * (sizes - 1) // 2).sum()

    if (folder / "matches.csv").exists():
        found, truth = (
            set(read(path).select("left_id", "right_id").rows()) for path in (written, folder / "matches.csv")
        )
        return 200 * len(found & truth) / (len(found) + len(truth))
    rows = read(written).select("id", found="cluster").join(read(folder / "clusters.csv"), on="id")
    if not pairs(rows, "cluster"):  # nothing should be joined, so the share of rows left alone stands for F1
        return 100 * rows["found"].is_unique().mean()
    return 200 * pairs(rows, "found", "cluster") / (pairs(rows, "found") + pairs(rows, "cluster"))


def measure(folder, written):
    linking = (folder / "matches.csv").exists()
    job = ["link", folder / "left.csv", folder / "right.csv"] if linking else ["dedupe", folder / "records.csv"]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(["barm", *job, "-q", "-o", written]).pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"barm failed on {folder}")
    with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's, so this one stays small
        score = pool.submit(f1, folder, written).result()
    print(f"{folder.name:24}F1 {score:5.1f}{seconds:7.1f} s{usage.ru_maxrss / 1024:7.0f} MB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for folder in map(Path, sys.argv[1:]):
            if (folder / "matches.csv").exists() or (folder / "clusters.csv").exists():
                measure(folder, Path(scratch) / "out.csv")
