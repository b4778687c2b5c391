"""Deduplicate tables of several sizes on a loopback cluster, and show what moved and what each process held.

usage: python tests/benchmarks/cluster.py FOLDER... [--workers 2] [--partition-rows 250000] [--memory-limit 2GB]
       [--check]

Each folder holds a `records.csv`. Each run has fresh worker processes, and the command in a process of its own.
With --check, the answer and the processor time are compared with one machine's. A first run also compiles.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
from distributed import Client

ON_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
SINGLE_THREADED = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
BARM = sys.executable, "-m", "barm_core", "dedupe"


def dask(folder, *words):
    command = [sys.executable, "-m", "dask", *words, *ON_LOOPBACK, "--scheduler-file", folder / "scheduler"]
    return subprocess.Popen(
        command, env=os.environ | SINGLE_THREADED, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def peak_mb(process):
    """From Linux's own record. A child's `ru_maxrss` would count the memory of its parent too."""
    with suppress(OSError, TypeError):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
    return 0


def bytes_in(folder):
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # the run removes what it no longer needs
                total += os.path.getsize(os.path.join(parent, name))
    return total


def watch(command, folder):
    """The command's summary, its peak memory, and the most that it held in the folder."""
    process, memory, stored = subprocess.Popen(command, stderr=subprocess.PIPE, text=True), 0, 0
    while process.poll() is None:
        memory, stored = max(memory, peak_mb(process)), max(stored, bytes_in(folder))
        time.sleep(0.2)
    if process.returncode:
        sys.exit(process.stderr.read())
    return process.stderr.read(), memory, stored


def processor_time(client):
    """Of the workers, the scheduler and the commands that have ended."""
    return (
        sum(client.run(time.process_time).values()) + client.run_on_scheduler(time.process_time) + sum(os.times()[2:4])
    )


def measure(records, folder, arguments):
    for name in ("input", "output"):
        (folder / name).mkdir()
    table = pl.read_csv(records, infer_schema=False)
    for number, part in enumerate(table.iter_slices(100_000)):
        part.write_parquet(folder / "input" / f"part.{number}.parquet")
    processes = [dask(folder, "scheduler", "--port", "0")]
    worker = "worker", "--nthreads", "1", "--no-nanny", "--memory-limit", arguments.memory_limit
    processes += [dask(folder, *worker) for _ in range(arguments.workers)]
    try:
        with Client(scheduler_file=folder / "scheduler") as client:
            client.wait_for_workers(arguments.workers)
            command = [*BARM, folder / "input", "-o", folder / "output/entities"]
            command += ["--scheduler", client.scheduler.address, "--partition-rows", str(arguments.partition_rows)]
            started, before = time.perf_counter(), processor_time(client)
            summary, memory, stored = watch(command, folder / "output")
            figures = {
                "rows": len(table),
                "partitions": int(re.search(r"([\d,]+) partitions", summary)[1].replace(",", "")),
                "shuffled MB": int(re.search(r"shuffled ([\d,]+) MB", summary)[1].replace(",", "")),
                "scratch MB": stored / 1e6,
                "worker MB": max(map(peak_mb, processes[1:])),
                "client MB": memory,
                "scheduler MB": peak_mb(processes[0]),
                "seconds": time.perf_counter() - started,
                "CPU s": processor_time(client) - before,
            }
    finally:
        for process in processes:
            process.kill()
            process.wait()
    if arguments.check:
        table.write_parquet(folder / "whole.parquet")
        before = sum(os.times()[2:4])
        subprocess.run([*BARM, folder / "whole.parquet", "-q", "-o", folder / "one.parquet"], check=True)
        figures["one machine's CPU s"] = sum(os.times()[2:4]) - before
        figures["equal"] = pl.read_parquet(folder / "one.parquet").equals(pl.read_parquet(folder / "output/entities"))
    return figures


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--partition-rows", type=int, default=250_000)
    parser.add_argument("--memory-limit", default="2GB")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        with tempfile.TemporaryDirectory() as scratch:
            figures = measure(folder / "records.csv", Path(scratch), arguments)
        shown = (f"{name} {value if isinstance(value, bool) else f'{value:,.0f}'}" for name, value in figures.items())
        print(", ".join(shown), flush=True)


if __name__ == "__main__":
    main()
