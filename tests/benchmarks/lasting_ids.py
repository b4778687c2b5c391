"""How well ids last while 1% of the rows come and 1% go. Usage: lasting_ids.py FOLDER... [--rounds N]

Each folder has records.csv and clusters.csv. A sixth of the rows are held back at first, to be those that come.
"""

import argparse
import time
from pathlib import Path

import polars as pl

import barm_core as barm
import barm_ids


def pairwise_f1(entities, truth):
    both = entities.select("id", "cluster").join(truth, on="id")

    def pairs(*columns):
        sizes = both.group_by(columns).len()["len"].cast(pl.Int64)
        return (sizes * (sizes - 1)).sum()

    return 200 * pairs("cluster", "true") / (pairs("cluster") + pairs("true"))


def measure(folder, rounds, seed):
    records = pl.read_csv(folder / "records.csv", infer_schema=False).sample(fraction=1, shuffle=True, seed=seed)
    truth = pl.read_csv(folder / "clusters.csv", infer_schema=False, new_columns=["id", "true"])
    size = len(records) * 5 // 6
    step, last, changed = size // 100, barm.dedupe(records[:size]).entities, []
    for turn in range(1, rounds + 1):
        today, start = records[turn * step : turn * step + size], time.process_time()
        entities = barm_ids.dedupe(today, previous=last)[0].entities
        seconds, stayed = time.process_time() - start, entities.join(last, on="id")
        changed.append(100 * (stayed["cluster"] != stayed["cluster_right"]).mean())
        last = entities
    start = time.process_time()
    fresh = barm.dedupe(today).entities
    print(
        f"{folder.name:16} rows that changed id: mean {sum(changed) / rounds:.2f}%, worst round {max(changed):.2f}%; "
        f"F1 {pairwise_f1(last, truth):.1f}, fresh {pairwise_f1(fresh, truth):.1f}; "
        f"CPU {seconds:.1f} s, fresh {time.process_time() - start:.1f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        measure(folder, arguments.rounds, arguments.seed)
