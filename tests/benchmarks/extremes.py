"""Whether the cut-off holds at the extremes, on tables cut from sets whose truth is known.

usage: python extremes.py SET_FOLDER...      (each with left.csv, right.csv and matches.csv)
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import barm_core as barm


def without_partners(left, right, truth, kept):
    """Of each group of matches, one side is removed in turn, but for the first `kept` groups."""
    broken = truth["left_id"].unique().sort().shuffle(seed=0)[kept:]
    lose_left = broken.gather_every(2)
    lose_right = truth.filter(pl.col("left_id").is_in(broken.gather_every(2, 1).implode()))["right_id"]
    return left.remove(pl.col("id").is_in(lose_left.implode())), right.remove(pl.col("id").is_in(lose_right.implode()))


def slid(table):
    """Half of the values move to the end of the first column."""
    random, first = np.random.default_rng(0), table.columns[1]
    for column in table.columns[2:]:
        moves = pl.Series(random.random(len(table)) < 0.5)
        joined = pl.concat_str(first, pl.when(moves).then(column), separator=" ", ignore_nulls=True)
        table = table.with_columns(joined, pl.when(~moves).then(column))
    return table


def extremes(left, right, truth):
    smaller = min(len(left), len(right))
    yield "as they are", left, right
    yield "nothing in common", *without_partners(left, right, truth, 0)
    yield "1 row in 100 matches", *without_partners(left, right, truth, max(smaller // 200, 5))
    yield "one side 100 times larger", left.sample(max(len(right) // 100, 10), seed=0), right
    yield "values slid", slid(left), slid(right)


def main(folders):
    print(f"{'set':24}{'extreme':28}{'rows':>14}{'true':>7}{'found':>7}{'right':>7}{'F1':>7}")
    for folder in map(Path, folders):
        left, right, truth = (
            pl.read_csv(folder / f"{name}.csv", infer_schema=False) for name in ("left", "right", "matches")
        )
        for name, one, other in extremes(left, right, truth):
            kept = truth.filter(pl.col("left_id").is_in(one["id"].implode()))
            true = set(
                kept.filter(pl.col("right_id").is_in(other["id"].implode())).select("left_id", "right_id").rows()
            )
            found = set(barm.link(one, other).pairs.select("left_id", "right_id").rows())
            f1 = f"{200 * len(true & found) / (len(true) + len(found)):.1f}" if true else ""
            counts = f"{len(true):7}{len(found):7}{len(true & found):7}"
            print(f"{folder.name:24}{name:28}{len(one):7}{len(other):7}{counts}{f1:>7}", flush=True)
        clusters = barm.dedupe(left).entities["cluster"]
        print(f"{folder.name:24}{'the left alone':28}{len(left):7}{'':14}{len(left) - clusters.n_unique():7}")


if __name__ == "__main__":
    main(sys.argv[1:])
