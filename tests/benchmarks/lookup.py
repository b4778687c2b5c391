"""F1 of `barm link`, `barm lookup` and an index. Usage: lookup.py FOLDER...

Each folder has left.csv, right.csv and matches.csv. The reference is the table whose records are matched more often.
"""

import sys
from pathlib import Path

import polars as pl

import barm_core as barm
from barm_lookup import Index, lookup


def f1(found, truth):
    return 200 * len(found & truth) / (len(found) + len(truth))


def measure(folder):
    left, right, matches = (
        pl.read_csv(folder / f"{name}.csv", infer_schema=False) for name in ("left", "right", "matches")
    )
    linked = f1(set(barm.link(left, right).pairs.select("left_id", "right_id").rows()), set(matches.rows()))
    if matches["left_id"].n_unique() < matches["right_id"].n_unique():
        left, right, matches = right, left, matches.select("right_id", "left_id")
    references = right, Index.build(right), Index.build(right, model=barm.link(left, right).model)
    joins = [lookup(left, reference) for reference in references]
    return [
        linked,
        *(f1(set(join.select("id", "match_id").drop_nulls().rows()), set(matches.rows())) for join in joins),
    ]


if __name__ == "__main__":
    print(f"{'':26}  link lookup  index, and with a model")
    for folder in map(Path, sys.argv[1:]):
        print(f"{folder.name:26}", *(f"{figure:6.1f}" for figure in measure(folder)), flush=True)
