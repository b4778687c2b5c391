"""What share of the label-free errors (100 - F1) a few answers remove, with the truth as labeller.

    python tests/benchmarks/few_labels.py DATA/* [--answers 100] [--every 10]

A folder is as for accuracy.py or mentions.py. The learner refits after every few answers. Each figure is that of a
plain run with the labels file. Beside it stand as many labels drawn at random from the compared pairs.
"""

import argparse
import logging
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from barm_questions import Dataset, Learner, Session

read_csv = partial(pl.read_csv, infer_schema=False)


class Link:
    def __init__(self, folder):
        self.read = partial(Dataset.read, folder / "left.csv", folder / "right.csv")
        self.truth = set(read_csv(folder / "matches.csv").select("left_id", "right_id").rows())

    def matches(self, one, other):
        return (one, other) in self.truth

    def f1(self, result):
        found = set(result.pairs.select(pl.col("left_id", "right_id").cast(pl.String)).rows())
        return 200 * len(found & self.truth) / (len(found) + len(self.truth))


class Dedupe:
    def __init__(self, folder):
        self.read = partial(Dataset.read, folder / "records.csv")
        self.truth = dict(read_csv(folder / "clusters.csv").select("id", "cluster").rows())

    def matches(self, one, other):
        return one in self.truth and self.truth[one] == self.truth.get(other)

    def f1(self, result):
        true = result.table.members["id"].replace_strict(self.truth, default=None)
        rows = pl.DataFrame({"found": result.entities["cluster"], "true": true}).drop_nulls()
        both, found, true = (
            rows.group_by(keys).len().select((pl.col("len").cast(pl.Int64) * (pl.col("len") - 1) // 2).sum()).item()
            for keys in (["found", "true"], ["found"], ["true"])
        )
        return 200 * both / (found + true)


class Names(Dedupe):
    def __init__(self, folder):
        linked = read_csv(folder / "mentions.csv").drop_nulls("entity")
        self.read = partial(Dataset.read, folder / "documents.jsonl", spans=linked.drop("entity"))
        self.truth = dict(linked.group_by("text").agg(pl.col("entity").mode().min()).rows())


KINDS = {"matches.csv": Link, "clusters.csv": Dedupe, "mentions.csv": Names}


def judged(data, dataset, pair):
    return pair, "match" if data.matches(*dataset.ids.gather(pair)) else "non-match"


def answered(data, dataset, scratch, answers, every):
    """The run with no labels, and the file of the answers to the learner."""
    learner, asked = Learner(dataset), Session(dataset, scratch / "asked.csv")
    unaided = learner.refit(asked.answers)
    for number in range(answers):
        if not number % every:
            learner.refit(asked.answers)
        if pair := learner(asked.answers):
            asked.answer(*judged(data, dataset, pair), asked=True)
    return unaided, asked.path


def measure(data, answers, every, scratch):
    """F1 with no labels, with the learner's, and with random ones."""
    dataset = data.read()
    (unaided, asked), drawn = answered(data, dataset, scratch, answers, every), Session(dataset, scratch / "drawn.csv")
    pairs = unaided.blocking[np.random.default_rng(0).permutation(len(unaided.blocking))[:answers]]
    drawn.answer_all(
        judged(data, dataset, pair) for pair in zip(pairs.left.tolist(), pairs.right.tolist(), strict=True)
    )
    return [data.f1(unaided), *(data.f1(data.read(labels=path).job.run()) for path in (asked, drawn.path))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--answers", type=int, default=100)
    parser.add_argument("--every", type=int, default=10)
    arguments, removed = parser.parse_args(), []
    logging.getLogger("barm").setLevel(logging.ERROR)
    print(f"{'':24}{'none':>7}{'learner':>8}{'random':>8}   errors removed")
    for folder in arguments.folders:
        for kind in [kind for name, kind in KINDS.items() if (folder / name).exists()][:1]:
            start = time.perf_counter()
            with tempfile.TemporaryDirectory() as scratch:
                none, *aided = measure(kind(folder), arguments.answers, arguments.every, Path(scratch))
            removed.append([(f1 - none) / (100 - none) if none < 100 else 0 for f1 in aided])
            figures = "".join([*(f"{f1:8.2f}" for f1 in (none, *aided)), *(f"{share:8.0%}" for share in removed[-1])])
            print(f"{folder.name:23}{figures}{time.perf_counter() - start:7.1f} s", flush=True)
    print(f"{'mean':47}" + "".join(f"{share:8.1%}" for share in np.mean(removed, axis=0)))
