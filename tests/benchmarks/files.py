"""Time barm-files beside bare Polars, each in a process of its own.

usage: python tests/benchmarks/files.py TABLE.csv      (a clean UTF-8 file with commas)
"""

import resource
import subprocess
import sys
import tempfile
import time

import polars as pl

from barm_files import Delimited

CONTENDERS = {
    "polars": (lambda path: pl.read_csv(path, infer_schema=False), pl.DataFrame.write_csv),
    "barm-files": (Delimited().read, Delimited().write),
}


def timed(step, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    outcome = step(*arguments)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return outcome, f"{wall:.2f} s ({cpu:.2f} s CPU, peak {peak:.0f} MB)"


def main(path, name=None):
    if name is None:
        for contender in CONTENDERS:
            subprocess.run([sys.executable, __file__, path, contender], check=True)
        return
    read, write = CONTENDERS[name]
    table, reading = timed(read, path)
    with tempfile.TemporaryDirectory() as folder:
        _, writing = timed(write, table, f"{folder}/out.csv")
    print(f"{name:10}  {len(table):,} rows  read {reading}  write {writing}")


if __name__ == "__main__":
    main(*sys.argv[1:])
