"""Pairwise F1 of `barm mentions` over distinct spellings, and its cost on generated corpora.

    python tests/benchmarks/mentions.py FOLDER... [--mentions 100000 1000000]

A folder holds documents.jsonl and mentions.csv, whose `entity` column is the truth. Mentions without one are left out,
and a spelling belongs to the entity that it names most often.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import barm_text


def accuracy(folder):
    linked = pl.read_csv(folder / "mentions.csv", infer_schema=False).drop_nulls("entity")
    truth = linked.group_by("text").agg(pl.col("entity").mode().min())
    names = barm_text.mentions(folder / "documents.jsonl", linked.drop("entity")).names.join(truth, on="text")
    both, found, true = (
        names.group_by(keys).len().select((pl.col("len") * (pl.col("len") - 1) // 2).sum()).item()
        for keys in (["cluster", "entity"], ["cluster"], ["entity"])
    )
    print(f"{folder.name}: precision {both / found:.1%}, recall {both / true:.1%}, F1 {2 * both / (found + true):.1%}")


def generate(mentions, folder):
    """Documents of 20 mentions and 400 words, each about 5 people."""
    rng = random.Random(0)

    def word():
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(rng.randint(2, 4)))

    words = [word() for _ in range(20_000)]
    people = [(rng.choice(words[:500]).title(), word().title()) for _ in range(mentions // 20)]
    texts, spans = [], []
    for number in range(1, mentions // 20 + 1):
        text = ""
        for given, surname in rng.sample(people, 5) * 4:
            name = rng.choice([f"{given} {surname}", surname, f"Dr {surname}"])
            spans.append((number, len(text), len(text) + len(name), name, "PER"))
            text += f"{name} {' '.join(words[int(len(words) ** rng.random()) - 1] for _ in range(19))}. "
        texts.append(text)
    pl.DataFrame({"text": texts}).write_ndjson(folder / "documents.jsonl")
    pl.DataFrame(spans, ["doc_id", "start", "end", "text", "type"], orient="row").write_csv(folder / "spans.csv")


def cost(mentions):
    with tempfile.TemporaryDirectory() as folder:
        generate(mentions, Path(folder))
        command = ["mentions", "documents.jsonl", "--spans", "spans.csv", "-o", "names.csv"]
        start, process = (
            time.perf_counter(),
            subprocess.Popen([sys.executable, "-m", "barm_core", *command], cwd=folder),
        )
        usage = os.wait4(process.pid, 0)[2]
        seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{mentions:,} mentions: {seconds:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--mentions", nargs="*", type=int, default=[])
    arguments = parser.parse_args()
    for folder in arguments.folders:
        accuracy(folder)
    for mentions in arguments.mentions:
        cost(mentions)
