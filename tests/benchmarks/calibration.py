"""Whether scores mean what they say, and what `--min-precision` delivers.

usage: python tests/benchmarks/calibration.py SET_FOLDER...      (folders as for accuracy.py)
"""

import sys
from pathlib import Path

import polars as pl

import barm_core as barm
from barm_harness.calibration import calibration

ASKED = 0.95, 0.99


def truth_of(folder):
    """A test of pairs by id, and the number of true pairs."""
    if (folder / "matches.csv").exists():
        true = pl.read_csv(folder / "matches.csv", infer_schema=False).select("left_id", "right_id").to_struct()
        return pl.struct("left_id", "right_id").is_in(true.implode()), len(true)
    clusters = pl.read_csv(folder / "clusters.csv", infer_schema=False)
    one, other = (pl.col(side).replace_strict(clusters["id"], clusters["cluster"]) for side in ("left_id", "right_id"))
    return one == other, clusters.select(pl.len().over("cluster") - 1).sum().item() // 2


def main(folders):
    asked = "".join(f"{f'P / R at {least}':>16}" for least in ASKED)
    print(f"{'set':24}{'error':>7}{'at 0.9':>8}{'P / R':>16}{asked}")
    for folder in map(Path, folders):
        tables = [path for name in ("left", "right", "records") if (path := folder / f"{name}.csv").exists()]
        is_true, true_pairs = truth_of(folder)
        results = [barm.Job.of(*tables, min_precision=least).run() for least in (None, *ASKED)]
        compared = results[0].blocking.by_id(score=results[0].resolution.scores)
        found = calibration(compared["score"].to_numpy(), compared.select(is_true).to_series().to_numpy())
        line = f"{folder.name:24}{100 * found['calibration_error']:7.1f}{100 * found['right_at_90']:8.0f}"
        for result in results:
            right = result.pairs.select(is_true).to_series()
            line += f"{100 * (right.mean() or 0):9.1f} / {100 * right.sum() / true_pairs:4.1f}"
        print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
