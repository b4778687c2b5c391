"""All that a comparison found, with what it takes to repeat it."""

import math
import os
import platform
from importlib import metadata
from pathlib import Path
from typing import Self

import polars as pl
from attrs import field, frozen

import barm_core as barm
from barm_core import BarmError, Plan

from .benchmarks import Benchmark
from .experiments.blockers import STARTING_PLAN
from .experiments.paper import Check
from .output import data, terminal
from .recipe import how_to_use
from .rows import Row, Section
from .runner import Runner

Location = str | os.PathLike[str]

_AS_GOOD = 0.005  # of F1. On a small set, much worse plans also tie
_CLEARLY_FASTER, _TIMING_NOISE = 0.8, 0.1  # a share of the time, and seconds


@frozen(eq=False)
class Findings:
    """The experiments on one data set. `matrix` is M for the starting plan, with its labels and folds."""

    name: str
    description: str
    credit: str
    hashes: dict[str, str]
    scored_on: str
    paths: list[str]
    sections: dict[str, Section] = field(factory=dict)
    matrix: pl.DataFrame | None = None
    checks: list[Check] = field(factory=list)

    @classmethod
    def about(cls, data_set: Benchmark, runner: Runner) -> Self:
        truth, inputs = runner.truth, runner.job.inputs
        sizes = (" × " if truth.table.linking else " + ").join(f"{given.frame.height:,}" for given in inputs)
        description, scored_on = f"{sizes} records, {truth.matches.sum():,.0f} true pairs.", "all pairs"
        if truth.kind == "sample" and truth.listed:
            scored_on = "labelled pairs only"
            description = (
                f"{sizes} records. The truth is a sample: accuracy is scored on the {len(truth.listed):,} labelled "
                f"pairs only, {truth.matches.sum():,.0f} of them matches, and may not hold for the whole tables."
            )
        elif unknown := int((truth.entities < 0).sum()):
            scored_on = "records with a cluster only"
            description += f" {unknown:,} records have no cluster, and accuracy is scored on the others only."
        hashes = data_set.hashes([given.name for given in inputs])
        return cls(data_set.name, description, data_set.credit, hashes, scored_on, data_set.paths)

    @property
    def winner(self) -> Row | None:
        """The whole plan with the highest pairwise F1, or the fastest that ties with it and is clearly faster."""
        rows = self.sections["plans"].rows if "plans" in self.sections else []
        if not (best := next((row for row in rows if row.verdict == "best"), None)):
            return None
        as_good = [row for row in rows if row.verdict == "tie" and row.figures["f1"] > best.figures["f1"] - _AS_GOOD]
        faster = [row for row in as_good if _seconds(row) < _CLEARLY_FASTER * _seconds(best) - _TIMING_NOISE]
        return min(faster, key=_seconds, default=best)

    @property
    def conclusion(self) -> str:
        if not (winner := self.winner):
            return ""
        plans = self.sections["plans"]
        start, ties = plans.row(STARTING_PLAN), sum(row.verdict == "tie" for row in plans.rows)
        text = f"Best plan: {winner.label}, F1 {winner.figures['f1']:.1%}."
        if winner.verdict == "tie":
            text += f" It ties with {winner.against}, and is faster."
        if start and start is not winner and start.score:
            standing = "is worse" if start.verdict == "worse" else "ties with it"
            text += f" The starting plan, at {start.score.value:.1%}, {standing}."
        elif ties and winner.verdict != "tie":
            text += f" {ties} other {'plan ties' if ties == 1 else 'plans tie'} with it."
        return f"{text} {how_to_use(winner, start)}"


def _seconds(row: Row) -> float:
    return row.cost.seconds if row.cost else math.inf


@frozen(eq=False, repr=False)
class Report:
    findings: list[Findings]
    seed: int

    def __repr__(self) -> str:
        return terminal.as_text(self)

    @property
    def rows(self) -> pl.DataFrame:
        """Every row of every experiment, as the CSV file has them."""
        return data.as_frame(self)

    @property
    def plan(self) -> Plan:
        """The winner, for `barm.link(..., plan=...)`."""
        winner = self._only().winner
        if not winner or not winner.plan:
            raise BarmError("no whole plan ran, so none won; see the failed rows, or add `--only plans`")
        return winner.plan

    @property
    def matrix(self) -> pl.DataFrame:
        """M for the starting plan's measures, with each pair's label and fold."""
        if (matrix := self._only().matrix) is None:
            raise BarmError("the record matchers were given no matrix; see the failed rows, or add `--only matchers`")
        return matrix

    @property
    def versions(self) -> dict[str, str]:
        """Of Python, BARM and every package whose plugins took part."""
        rows = [row for found in self.findings for section in found.sections.values() for row in section.rows]
        ours = {name: metadata.version(name) for name in ("barm-core", "barm-harness")}
        plugins = {plugin for row in rows for plugin in row.plugins} | {
            ("hooks", name) for name in barm.installed("hooks")
        }
        return {"python": platform.python_version(), **ours, **data.versions(plugins)}

    def write(self, location: Location) -> None:
        """A page (.html), JSON (.json), or the rows as a table (.csv, .parquet)."""
        self._check(location)
        ending = Path(location).suffix.lower()
        if ending in (".html", ".htm"):
            from .output import page  # matplotlib is slow to import

            _write_text(page.as_html(self), location)
        elif ending == ".json":
            _write_text(data.as_json(self), location)
        else:
            barm.source_for(location).write(self.rows, os.fspath(location))

    def save_plan(self, location: Location) -> None:
        self._check(location)
        _write_text(self.plan.to_toml(), location)

    def save_matrix(self, location: Location) -> None:
        self._check(location)
        barm.source_for(location).write(self.matrix, os.fspath(location))

    def _check(self, location: Location) -> None:
        barm.check_outputs([location], [path for found in self.findings for path in found.paths])

    def _only(self) -> Findings:
        if len(self.findings) > 1:
            raise BarmError("each data set has a plan and a matrix of its own; compare on one set to save them")
        return self.findings[0]


def _write_text(text: str, location: Location) -> None:
    with barm.whole_file(location) as draft:
        draft.write_bytes(text.encode())
