"""Records removed from systematic reviews' searches, counted as ASySD and BibDedupe count them.

usage: references.py SET_FOLDER...      (each with records.csv and clusters.csv)
"""

import sys
from pathlib import Path

import polars as pl

import barm_core as barm


def main():
    for folder in map(Path, sys.argv[1:]):
        truth = pl.read_csv(folder / "clusters.csv", infer_schema=False).rename({"cluster": "paper"})
        kept = barm.dedupe(folder / "records.csv").entities.unique("cluster", keep="first").join(truth, on="id")
        papers, found = truth["paper"].n_unique(), kept["paper"].n_unique()
        lost, left = papers - found, len(kept) - found
        sensitivity, specificity = 1 - left / (len(truth) - papers), 1 - lost / papers
        print(f"{folder.name}: {lost} of {papers} lost, {left} duplicates left; {sensitivity=:.4f} {specificity=:.4f}")


if __name__ == "__main__":
    main()
