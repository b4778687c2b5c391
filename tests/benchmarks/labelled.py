"""Accuracy with many labels, on given pairs or on the whole tables.

    python tests/benchmarks/labelled.py pairs DATA/*
    python tests/benchmarks/labelled.py tables DATA/* [--labels 1000]

`pairs` takes folders with left.csv, right.csv and labelled pairs (left_id, right_id, label). It learns from train.csv
and valid.csv and judges test.csv, or cross-validates labels.csv. For the figure on unseen records, the asked pairs are
cut into parts, and each part is judged without any label that names one of its records. Calibration error is the mean
gap between score and share of matches, in ten bins, over the pairs that score 0.05 or more.

`tables` takes the folders of accuracy.py, and labels samples of the compared pairs as users might pick them. Each F1
counts the labelled pairs too, as the user's result does.
"""

import argparse
import logging
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from accuracy import f1 as written_f1

import barm_core as barm

IDS, PARTS = ["left_id", "right_id"], 4
read_csv = partial(pl.read_csv, infer_schema=False)


def tables_of(folder):
    return [path for name in ("left", "right", "records") if (path := folder / f"{name}.csv").exists()]


def f1(judged):
    return 200 * (judged["match"] * judged["truth"]).sum() / (judged["match"] + judged["truth"]).sum()


def calibration_error(judged):
    likely = judged.filter(pl.col("score") >= 0.05)
    gaps = likely.group_by((pl.col("score") * 10).floor().clip(0, 9)).agg(gap=(pl.col("score") - pl.col("truth")).sum())
    return 100 * gaps["gap"].abs().sum() / len(likely)


def on_pairs(folder):
    def judge(asked, labels, **options):
        labels = labels if labels is None else labels.join(asked, IDS, "anti")
        scores = barm.score(*tables_of(folder), pairs=asked.select(IDS), labels=labels, **options)
        return scores.with_columns(truth=asked["label"].cast(int))

    def apart(asked, labels):
        return judge(asked, labels.join(asked, "left_id", "anti").join(asked, "right_id", "anti"))

    start = time.perf_counter()
    if (folder / "test.csv").exists():
        asked, known = (
            read_csv(folder / "test.csv"),
            pl.concat(read_csv(folder / f"{n}.csv") for n in ("train", "valid")),
        )
        folds = [asked]
    else:
        asked = known = read_csv(folder / "labels.csv")
        folds = [asked.gather_every(PARTS, offset) for offset in range(PARTS)]
    judged = pl.concat(judge(fold, known) for fold in folds)
    seconds = (time.perf_counter() - start) / len(folds)
    parts = asked.with_columns(part=pl.col("left_id").rank("dense") % PARTS).partition_by("part")
    print(
        f"{folder.name:30}F1 {f1(judged):5.1f}  unseen records {f1(pl.concat(apart(p, known) for p in parts)):5.1f}",
        f"no labels {f1(judge(asked, None)):5.1f}  calibration error {calibration_error(judged):4.1f}{seconds:7.1f} s",
        sep="  ",
        flush=True,
    )


def compared_pairs(folder, result):
    """With the run's `score` and `match`, and the true `label`, in a random order."""
    resolution, ids = result.resolution, result.table.ids
    pairs = pl.DataFrame({"left_id": ids[resolution.compared.left], "right_id": ids[resolution.compared.right]})
    if result.table.linking:
        truth = set(read_csv(folder / "matches.csv").select(IDS).rows())
        labels = [pair in truth for pair in pairs.rows()]
    else:
        cluster = dict(read_csv(folder / "clusters.csv").select("id", "cluster").rows())
        labels = [cluster[one] == cluster[other] for one, other in pairs.rows()]
    pairs = pairs.with_columns(score=resolution.scores, match=resolution.matched, label=np.array(labels))
    return pairs.sample(fraction=1, shuffle=True, seed=0)


def samples(pairs, size):
    likely = pairs.top_k(max(size, 3 * pairs["match"].sum()), by="score")
    right, wrong = (pairs.filter((pl.col("match") == pl.col("label")) == agree) for agree in (True, False))
    mistakes = wrong.head(size // 2)
    return {
        "likely": likely.sample(min(size, len(likely)), seed=0),
        "doubtful": pairs.bottom_k(size, by=(pl.col("score") - 0.5).abs()),
        "known matches": pairs.group_by("label", maintain_order=True).head(size // 2),
        "mistakes": pl.concat([mistakes, right.group_by("label").head((size - len(mistakes)) // 2)], how="diagonal"),
    }


def on_tables(folder, size, written):
    def run(**options):
        result = barm.Job.of(*tables_of(folder), **options).run()
        result.write(written)
        return result, written_f1(folder, written)

    result, unaided = run()
    print(f"{folder.name:24}no labels {unaided:5.1f}", end="", flush=True)
    for name, sample in samples(compared_pairs(folder, result), size).items():
        labels = sample.select(*IDS, "label")
        print(f"  {name} {run(labels=labels)[1]:5.1f}", end="")
    print(flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=["pairs", "tables"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--labels", type=int, default=1000)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        for folder in arguments.folders:
            files = {path.stem for path in folder.glob("*.csv")}
            if arguments.mode == "pairs" and files & {"test", "labels"}:
                on_pairs(folder)
            elif arguments.mode == "tables" and files & {"matches", "clusters"}:
                on_tables(folder, arguments.labels, Path(scratch) / "out.csv")
