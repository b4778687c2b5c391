"""Time every command, Python entry point, stage and plugin on each folder given, with a rival beside them.

    python tests/benchmarks/speed.py SMALL LARGE --rival "PYTHON run_splink.py" --text DOCUMENTS.jsonl
    python tests/benchmarks/speed.py LARGE --only run --only stages

A folder holds records.csv and clusters.csv, or left.csv, right.csv and matches.csv. The rival's command is given the
folder and an output file, and runs in turn with ours. Commands are timed once, as whole processes, so their first use
after installing includes compiling; those that wait for a person are timed until they first do. `serial` gives the
share of a run that only one core can work on. The other sections run in one process each. Columns are wall seconds,
CPU seconds and, for a process, its peak memory. The exit status is 1 if a command has no recipe here or fails.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import chdir, suppress
from pathlib import Path

INSIDE = Path(__file__).resolve().with_name("speed_inside.py")
SECTIONS = "run", "serial", "commands", "python", "stages", "plugins"


def process(command, timeout, environment=None):
    """Wall seconds, CPU seconds, peak MB and what went wrong. A command that serves a page is stopped once it does."""
    start, last, served = time.perf_counter(), "", False
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    child = subprocess.Popen(list(map(str, command)), text=True, env=os.environ | (environment or {}), **streams)
    timer = threading.Timer(timeout, child.kill)
    timer.start()
    for line in child.stdout:
        last = line.strip() or last
        if {"--no-open", "serve"} & {*command} and "http://" in line:
            served = True
            child.terminate()
    _, status, usage = os.wait4(child.pid, 0)
    timer.cancel()
    seconds = time.perf_counter() - start
    fault = "" if served or not status else "stopped" if seconds >= timeout else f"failed: {last[:150]}"
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, fault


def show(name, seconds, cpu, megabytes, note=""):
    print(f"  {name:44}{seconds:8.2f}{cpu:8.2f}{megabytes:7.0f} MB  {note}", flush=True)
    return not note.startswith("failed")


def tables_of(folder):
    return (
        [folder / "records.csv"] if (folder / "records.csv").exists() else [folder / "left.csv", folder / "right.csv"]
    )


def default_run(folder):
    tables = tables_of(folder)
    return ["barm", "link" if tables[1:] else "dedupe", *tables, "-o", "out.csv"]


def run(folder, given):
    """The default run beside the rival, and beside only reading the files: medians, after a round that warms up."""
    read = "import polars, sys; [polars.read_csv(path, infer_schema=False) for path in sys.argv[1:]]"
    commands = {"barm": default_run(folder), "Polars, only reading": [sys.executable, "-c", read, *tables_of(folder)]}
    if given.rival:
        commands["the rival"] = [*shlex.split(given.rival), folder, "rival.csv"]
    rounds = [[process(command, given.timeout) for command in commands.values()] for _ in range(given.rounds + 1)][1:]
    medians = [[statistics.median(run[k] for run in runs) for k in range(3)] for runs in zip(*rounds, strict=True)]
    faults = [fault for *_, fault in rounds[-1]]
    sound = [show(name, *figures, fault) for name, figures, fault in zip(commands, medians, faults, strict=True)]
    if given.rival and not any(faults):
        print(
            f"  over the rival: time x{medians[0][0] / medians[2][0]:.2f}, memory x{medians[0][2] / medians[2][2]:.2f}"
        )
    first = process(default_run(folder), given.timeout, {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=".")})
    return show("barm, with nothing compiled yet", *first) and all(sound)


def serial(folder, given):
    """The share of the default run's CPU time in which only one thread is ready to run, sampled from Linux's /proc."""

    def fields(path):
        with suppress(OSError):  # the thread has ended
            return path.read_text().rpartition(")")[2].split()
        return [None]

    child, spent, before = subprocess.Popen([*default_run(folder), "--quiet"]), Counter(), 0
    own = Path(f"/proc/{child.pid}")
    while child.poll() is None:
        ready = sum(fields(thread / "stat")[0] == "R" for thread in own.joinpath("task").iterdir())
        ticks = sum(map(int, fields(own / "stat")[11:13]))
        spent[ready > 1] += (ticks - before) / os.sysconf("SC_CLK_TCK")
        before = ticks
        time.sleep(0.005)
    alone, shared = spent[False], spent[True]
    print(
        f"  {alone:.2f} of {alone + shared:.2f} CPU seconds, or {alone / (alone + shared):.0%}; by Amdahl's law,",
        end="",
    )
    print(",".join(f" {alone + shared / cores:.2f} s on {cores} cores" for cores in (2, 8, 16)))
    return not child.returncode


def commands(folder, given):
    tables, usual = tables_of(folder), default_run(folder)[1:]
    truth = folder / ("matches.csv" if tables[1:] else "clusters.csv")
    subprocess.run([sys.executable, INSIDE, "labels", folder], check=True)
    one, other, _ = Path("labels.csv").read_text().splitlines()[1].split(",")
    recipes = [
        ["--help"],
        ["plugins"],
        ["new-plugin", "blocker", "timed", "--into", tempfile.mkdtemp(dir=".")],
        ["plan", *tables],
        ["block", *tables, "-o", "out.csv"],
        [*usual, "--save-model", "default.barm"],
        [*usual, "--model", "default.barm"],
        [*usual, "--labels", "labels.csv"],
        [*usual, "--merged", "merged.csv"],
        [*usual, "--matcher", "bayesnet", "--save-model", "net.barm"],
        [*usual, "--matcher", "c45", "--save-model", "tree.barm"],
        ["net", "net.barm", "-o", "net.svg"],
        ["tree", "tree.barm"],
        ["score", *tables, "--labels", "labels.csv", "--pairs", "labels.csv", "-o", "out.csv"],
        ["explain", *tables, one, other],
        ["report", *tables, "-o", "report.html"],
        ["label", *tables, "-o", "asked.csv", "--no-open"],
        ["audit", *tables, "-o", "audit.csv", "--no-open"],
        ["index", tables[0], "-o", "reference.index"],
        ["lookup", tables[-1], "reference.index", "-o", "out.csv"],
        ["serve", "reference.index", "--port", "0"],
        ["rank", *tables, "--truth", truth],
        ["compare", *tables, "--truth", truth],
        *([["mentions", given.text, "-o", "out.csv"]] if given.text else []),
    ]
    listed = subprocess.check_output(["barm", "--help"], text=True).partition("Commands:\n")[2]
    installed = {line.split()[0] for line in listed.splitlines()}
    if untimed := installed - {recipe[0] for recipe in recipes} - {"link", "dedupe", "mentions"}:
        print("  no recipe for", *sorted(untimed))
    sound = []
    for recipe in (recipe for recipe in recipes if recipe[0] in {*installed, "--help"}):
        words = [word for word in map(str, recipe) if word != "-o" and not {".", os.sep} & set(word)]
        sound.append(show(" ".join(words), *process(["barm", *recipe], given.timeout)))
    return all(sound) and not untimed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--rival", help="a command with absolute paths")
    parser.add_argument("--text", type=lambda path: Path(path).resolve(), help="documents for `barm mentions`")
    parser.add_argument("--only", action="append", choices=SECTIONS)
    parser.add_argument("--rounds", type=int, default=3, help="of the default run and the rival")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for each command")
    given, sound = parser.parse_args(), True
    for folder in given.folders:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            for section in given.only or SECTIONS:
                print(f"{folder.name}: {section}", flush=True)
                if timed := {"run": run, "serial": serial, "commands": commands}.get(section):
                    sound &= timed(folder, given)
                else:  # a child's peak memory starts from its parent's, so this process stays small
                    sound &= not subprocess.call([sys.executable, INSIDE, section, folder])
    return sound


if __name__ == "__main__":
    sys.exit(not main())
