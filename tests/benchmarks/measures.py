"""Time every installed measure on a million pairs of names, beside RapidFuzz's own batch call where it has one.

    python tests/benchmarks/measures.py PEOPLE [MEASURE...]

PEOPLE is a folder whose records.csv has `given_name`, `surname` and `dob`. Measures of dates get `dob`, measures of
numbers its digits, and all others the full name. Half of the pairs are random; the others are neighbours by surname,
as a blocker's would be. A measure's time is the CPU time of all threads, from the raw column to the scores: the best
of three runs, each on a fresh table, with compiled code already loaded. RapidFuzz is handed two ready lists of
cleaned strings. The exit status is 1 if a measure misses a goal.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from attrs import evolve
from rapidfuzz import distance, process

import barm_core as barm
import barm_textkit as textkit

PAIRS, CHUNK = 1_000_000, 50_000
MOST_SECONDS, MOST_RATIO = 3.0, 1.5
COLUMNS = {"date": "dob", "near_date": "dob", "number": "number", "ratio": "number"}
RAPIDFUZZ = {
    "levenshtein_distance": (distance.Levenshtein.distance, {}),
    "levenshtein": (distance.Levenshtein.normalized_similarity, {}),
    "optimal_string_alignment": (distance.OSA.normalized_similarity, {}),
    "damerau_levenshtein": (distance.DamerauLevenshtein.normalized_similarity, {}),
    "longest_common_subsequence": (distance.LCSseq.normalized_similarity, {}),
    "jaro": (distance.Jaro.normalized_similarity, {}),
    "jaro_winkler": (distance.JaroWinkler.normalized_similarity, {}),
    "needleman_wunsch": (distance.Levenshtein.distance, {"weights": (2, 2, 1)}),
    "smith_waterman": (distance.SmithWaterman.normalized_similarity, {"weights": (2, -4, -1)}),
    "smith_waterman_lenient": (distance.SmithWaterman.normalized_similarity, {"weights": (2, -1, -1)}),
    "common_prefix": (distance.Prefix.normalized_similarity, {}),
    "common_suffix": (distance.Postfix.normalized_similarity, {}),
}


def read_people(folder):
    records = pl.read_csv(folder / "records.csv", infer_schema=False).drop_nulls(["given_name", "surname"])
    return records.select(
        "surname",
        "dob",
        name=pl.concat_str("given_name", "surname", separator=" "),
        number=pl.col("dob").str.replace_all(r"\D", ""),
    )


def draw_pairs(people):
    random, by_surname = np.random.default_rng(0), people["surname"].arg_sort().to_numpy()
    places = random.integers(len(people), size=PAIRS)
    steps = random.integers(1, np.where(np.arange(PAIRS) % 2, 20, len(people)))
    left, right = by_surname[places], by_surname[(places + steps) % len(people)]
    order = np.lexsort((right, left))
    return left[order].astype(np.int32), right[order].astype(np.int32)


def score(measure, table, column, left, right):
    compare = measure.prepare(evolve(table), (column,), barm.Statistics())  # a copy has none of the cached views
    for start in range(0, len(left), CHUNK):
        compare(left[start : start + CHUNK], right[start : start + CHUNK])


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("people", type=Path)
    parser.add_argument("measures", nargs="*", default=list(barm.installed("value matcher")))
    arguments = parser.parse_args()
    people = read_people(arguments.people)
    table, (left, right) = barm.Table.of(people), draw_pairs(people)
    names = np.array(textkit.clean(people["name"]).to_list(), object)
    queries, choices = names[left].tolist(), names[right].tolist()
    print(f"{PAIRS:,} pairs of {len(people):,} people\n{'measure':32}seconds  RapidFuzz  ratio")
    missed = []
    for name in arguments.measures:
        ours = partial(score, barm.load("value matcher", name), table, COLUMNS.get(name, "name"))
        ours(left[:CHUNK], right[:CHUNK])
        runs = [partial(ours, left, right)]
        if name in RAPIDFUZZ:
            scorer, options = RAPIDFUZZ[name]
            runs.append(partial(process.cpdist, queries, choices, scorer=scorer, scorer_kwargs=options))
        best, *rival = np.min([[seconds(run) for run in runs] for _ in range(3)], axis=0)
        print(f"{name:32}{best:7.2f}" + "".join(f"{theirs:11.2f}{best / theirs:7.2f}" for theirs in rival), flush=True)
        if best > MOST_SECONDS or any(best > MOST_RATIO * theirs for theirs in rival):
            missed.append(name)
    if missed:
        raise SystemExit(f"over {MOST_SECONDS:g} s, or {MOST_RATIO:g} times RapidFuzz's time: {', '.join(missed)}")


if __name__ == "__main__":
    main()
