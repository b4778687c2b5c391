"""How often the audit's 95% intervals hold the truth, and their mean width, when the truth answers its questions.

    python tests/benchmarks/audit.py [--size 200] [--audits 1000] DATA/*

A folder holds records.csv and clusters.csv (id, cluster), or left.csv, right.csv and matches.csv (left_id, right_id).
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

from barm_questions import Dataset
from barm_review.browser.audit import population
from barm_review.browser.intervals import Strata
from barm_review.browser.sampling import MATCHED, draw, stratify


def judged(folder):
    """Each pair's stratum, and whether it is a true match."""
    linking = (folder / "matches.csv").exists()
    dataset = Dataset.read(*(folder / name for name in (["left.csv", "right.csv"] if linking else ["records.csv"])))
    pairs, matched, scores = population(dataset, dataset.job.run())
    truth = pl.read_csv(folder / ("matches.csv" if linking else "clusters.csv"), infer_schema=False)
    left, right = dataset.ids.gather(pairs.left), dataset.ids.gather(pairs.right)
    if linking:
        same = pl.DataFrame({"left_id": left, "right_id": right}).to_struct()
        same = same.is_in(truth.select("left_id", "right_id").to_struct().implode())
    else:
        same = left.replace_strict(truth["id"], truth["cluster"]) == right.replace_strict(truth["id"], truth["cluster"])
    return stratify(matched, scores), same.to_numpy()


def simulate(strata, same, size, audits):
    def count(chosen):
        return np.bincount(strata[chosen], minlength=len(MATCHED))

    pairs, found = count(slice(None)), []
    for seed in range(audits):
        sample = draw(strata, size, seed)
        answers = count(sample[same[sample]]), count(sample[~same[sample]])
        found.append(Strata(MATCHED, pairs, *answers, uncertain=0 * pairs).estimates(2000))
    for name, truth in {"precision": same[MATCHED[strata]].mean(), "recall": MATCHED[strata][same].mean()}.items():
        low, high = np.array([each[name][1:] for each in found]).T
        held = np.mean((low <= truth) & (truth <= high))
        yield f"{name} {truth:6.1%}: held in {held:6.1%}, {np.mean(high - low):5.1%} wide"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--audits", type=int, default=1000)
    given = parser.parse_args()
    for folder in given.folders:
        if (folder / "matches.csv").exists() or (folder / "clusters.csv").exists():
            print(f"{folder.name:24}", *simulate(*judged(folder), given.size, given.audits), sep="  ", flush=True)
