"""Run skewed and oversized tables at two sizes, and show how time and memory grow.

usage: python tests/benchmarks/skew.py [SHAPE...] [--job dedupe|link] [--scale 0.1] [--cap GB]

Each run is the whole command in a process of its own, and is stopped if it passes the cap.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

SYLLABLES = pl.Series([consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"])
GROWTH = 4


def words(rng, count, syllables):
    parts = [SYLLABLES.gather(rng.integers(len(SYLLABLES), size=count)) for _ in range(syllables)]
    return pl.select(pl.concat_str(parts).str.to_titlecase()).to_series()


def people(rows):
    """Two tables of the same people. On the right, every surname has lost a letter."""
    rng = np.random.default_rng(0)
    left = pl.DataFrame(
        {
            "given_name": words(rng, rows, 2),
            "surname": words(rng, rows, 4),
            "born": pl.Series(rng.integers(-10_000, 12_000, rows), dtype=pl.Int32).cast(pl.Date).cast(pl.String),
            "city": words(rng, 2000, 3).gather(rng.integers(2000, size=rows)),
        }
    )
    return left, left.with_columns(pl.col("surname").str.head(-1))


def plain(rows):
    return people(rows // 2)


def identical(rows):
    """Copies of one record on the left, among 1,000 people."""
    left, right = people(1000)
    return pl.concat([left, left[np.zeros(rows, int)]]), right


def identical_on_both_sides(rows):
    return [pl.concat([side, side[np.zeros(rows // 2, int)]]) for side in people(1000)]


def shared_value(rows):
    return [side.with_columns(city=pl.lit("Leeds")) for side in people(rows // 2)]


def shared_but_one(rows):
    """Rows that differ in one column alone, so that none is a copy and all are alike."""
    same = {"given_name": pl.lit("Orla"), "born": pl.lit("1980-02-03"), "city": pl.lit("Leeds")}
    return [side.with_columns(**same) for side in people(rows // 2)]


def long_cell(size, gap=" "):
    """In each column, one of 1,000 people has a long text, and nearly the same on the other side."""
    rng, (left, right) = np.random.default_rng(1), people(1000)
    for place, name in enumerate(left.columns):
        text = words(rng, size // 6 + 1, 3).str.join(gap).item()[:size]
        left[place, name], right[place, name] = text, text[1:]
    return left, right


def long_word(size):
    return long_cell(size, gap="")


def wide(columns):
    rng, sides = np.random.default_rng(2), people(1000)
    kinds = (
        lambda: words(rng, 1000, 3),
        lambda: pl.Series(rng.integers(100_000, size=1000)).cast(pl.String),
        lambda: words(rng, 5, 2).gather(rng.integers(5, size=1000)),
    )
    more = {f"field {number}": kinds[number % 3]() for number in range(columns - 4)}
    return [side.with_columns(**more) for side in sides]


def wide_and_renamed(columns):
    left, right = wide(columns)
    return left, right.rename(lambda name: name.replace("field", "answer"))


SIZES = {
    plain: 1_000_000,
    identical: 200_000,
    identical_on_both_sides: 200_000,
    shared_value: 1_000_000,
    shared_but_one: 1_000_000,
    long_cell: 1_000_000,
    long_word: 1_000_000,
    wide: 500,
    wide_and_renamed: 500,
}


def write(sides, job, folder):
    """The input files of a job: both sides, or one on top of the other."""
    paths = [Path(folder, name) for name in (["left.csv", "right.csv"] if job == "link" else ["all.csv"])]
    for frame, path in zip(sides if job == "link" else [pl.concat(sides, how="diagonal")], paths, strict=True):
        frame.write_csv(path)
    return paths


def measure(command, cap):
    """CPU seconds, peak megabytes and last words of a command, which is killed past `cap` megabytes."""
    with subprocess.Popen([sys.executable, "-m", "barm_core", *command], stderr=subprocess.PIPE, text=True) as child:
        peak = 0  # from /proc, because the figure of `wait4` starts from this process's own
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text()):
                peak = int(found[1]) / 1024
            if peak > cap:
                os.kill(child.pid, 9)
            time.sleep(0.02)
        said = child.stderr.read()
    counts = " ".join(re.findall(r"Compared \S+|Found \S+", said))
    return ended[2].ru_utime + ended[2].ru_stime, peak, "past the cap" if peak > cap else counts or said.strip()[-200:]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("shapes", nargs="*")
    parser.add_argument("--job", choices=["dedupe", "link"])
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--cap", type=float, default=4)
    asked = parser.parse_args()
    for shape, full in SIZES.items():
        if asked.shapes and shape.__name__ not in asked.shapes:
            continue
        for job in [asked.job] if asked.job else ["dedupe", "link"]:
            for size in (int(full * asked.scale / GROWTH), int(full * asked.scale)):
                with tempfile.TemporaryDirectory() as folder:
                    command = [job, *write(shape(size), job, folder), "-o", Path(folder, "out.csv")]
                    seconds, peak, said = measure(command, asked.cap * 1024)
                print(f"{shape.__name__:24}{job:7}{size:>10,}{seconds:7.1f} s CPU{peak:7.0f} MB  {said}", flush=True)


if __name__ == "__main__":
    main()
