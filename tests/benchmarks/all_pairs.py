"""Time the 58 measures over all pairs of 2,533 names, the size of Moreau, Yvon and Cappé's larger corpus.

    python tests/benchmarks/all_pairs.py CORPUS [--names N] [--kernels]

CORPUS is a folder with documents.jsonl and mentions.csv, of which the commonest spellings are taken. The time runs
from reading the files to the finished pool: each measure's 1,000 best pairs, and each name's 3 nearest under 4. Memory
is the whole process's peak. The exit status is 1 if either misses its goal.
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from attrs import evolve

import barm_core as barm
from barm_questions import Dataset, MeasureSet, Pool
from barm_text import Corpus

MOST_SECONDS, MOST_GIGABYTES = 90, 1.5


def read(folder, names):
    corpus = Corpus.read(folder / "documents.jsonl", folder / "mentions.csv")
    commonest = corpus.spellings()["text"].head(names)
    if len(commonest) < names:
        raise SystemExit(f"{folder} has only {len(commonest):,} spellings; pass --names")
    return Dataset.of_corpus(evolve(corpus, mentions=corpus.mentions.filter(pl.col("text").is_in(commonest.implode()))))


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def compare_kernels(measure_set):
    """CPU time for a hundred names against all, pair by pair and through the all-pairs kernel."""
    table = measure_set.dataset.table
    right = np.arange(len(table), dtype=np.int32)
    left = right[:100]
    print(f"{'measure':30}pairwise  all pairs")
    for name in measure_set.measures:
        if hasattr(measure := barm.load("value matcher", name), "prepare_all_pairs"):
            pairwise, grid = (
                way(table, ("text",), barm.Statistics()) for way in (measure.prepare, measure.prepare_all_pairs)
            )
            slow = min(seconds(pairwise, left.repeat(len(right)), np.tile(right, len(left))) for _ in range(3))
            print(f"{name:30}{slow:8.3f}{min(seconds(grid, left, right) for _ in range(3)):11.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--names", type=int, default=2533)
    parser.add_argument("--kernels", action="store_true", help="also show what each all-pairs kernel saves")
    arguments, start = parser.parse_args(), time.perf_counter()
    measure_set = MeasureSet.of(read(arguments.corpus, arguments.names), all_pairs=True)
    pool = Pool.of(measure_set)
    wall, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF)
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(f"{len(measure_set.measures)} measures over {len(measure_set):,} pairs pooled {len(pool):,}")
    print(f"{wall:.1f} s, {time.process_time():.1f} s of CPU, {gigabytes:.2f} GB")
    if arguments.kernels:
        compare_kernels(measure_set)
    if wall > MOST_SECONDS or gigabytes > MOST_GIGABYTES:
        raise SystemExit(f"over {MOST_SECONDS} s or {MOST_GIGABYTES} GB")


if __name__ == "__main__":
    main()
