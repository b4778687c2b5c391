"""The share of rows whose companions change when 1% of the other rows are removed at random, in five draws.

python tests/benchmarks/stability.py DATA/*/records.csv
"""

import sys

import polars as pl

import barm_core as barm

for path in sys.argv[1:]:
    table = pl.read_csv(path, infer_schema=False).with_row_index("place")
    before, changed = barm.dedupe(table.drop("place")).members["cluster"], []
    for seed in range(5):
        kept = table.sample(fraction=0.99, seed=seed)
        both = pl.DataFrame(
            {"old": before.gather(kept["place"]), "new": barm.dedupe(kept.drop("place")).members["cluster"]}
        )
        same = (pl.len().over("old", "new") == pl.len().over("old")) & (pl.len().over("old") == pl.len().over("new"))
        changed.append(1 - both.select(same.mean()).item())
    print(path, *(f"{share:.1%}" for share in changed))
