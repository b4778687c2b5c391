"""A report as rows and as JSON."""

import json
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import polars as pl
from attrs import asdict

import barm_core as barm

from ..bootstrap import RESAMPLES, Difference
from ..rows import Row

if TYPE_CHECKING:
    from ..report import Report

FORMAT_VERSION = 1


def versions(plugins: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The packages that these plugins come from. One passed from Python has none."""
    plugins = set(plugins)
    points = {kind: barm.installed(kind) for kind in {kind for kind, _ in plugins}}
    packages = {point.dist for kind, name in plugins if (point := points[kind].get(name))}
    return dict(sorted((package.name, package.version) for package in packages if package))


def as_frame(report: "Report") -> pl.DataFrame:
    """Each row carries its seed, versions and hashes, so it can be repeated wherever it is pasted."""
    sections = [section for found in report.findings for section in found.sections.values()]
    figures = dict.fromkeys(heading.key for section in sections for heading in section.headings)
    used = {plugins: versions(plugins) for plugins in {row.plugins for section in sections for row in section.rows}}
    core = {"barm-core": report.versions["barm-core"]}
    rows = [
        {
            "set": found.name,
            "experiment": section.key,
            **_record(row, figures),
            "scored_on": found.scored_on,
            "seed": report.seed,
            "versions": _listed(core | used[row.plugins]),
            "sha256": _listed(found.hashes),
        }
        for found in report.findings
        for section in found.sections.values()
        for row in section.rows
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def as_json(report: "Report") -> str:
    sets = [
        {
            **{key: getattr(found, key) for key in ("name", "description", "credit", "scored_on")},
            "sha256": found.hashes,
            "winner": found.winner and found.winner.label,
            "experiments": {
                key: {"method": section.method, "rows": [_record(row, row.figures) for row in section.rows]}
                for key, section in found.sections.items()
            },
            "claims": [
                {"claim": check.claim, "comparison": check.comparison, "outcome": check.outcome}
                | _interval(check.difference)
                for check in found.checks
            ],
        }
        for found in report.findings
    ]
    about = {"version": FORMAT_VERSION, "seed": report.seed, "resamples": RESAMPLES, "versions": report.versions}
    return json.dumps(about | {"sets": sets}, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _record(row: Row, figures: Iterable[str]) -> dict[str, Any]:
    return {
        "group": row.group or None,
        "name": row.name,
        "setting": row.setting or None,
        **{key: _number(row.figures.get(key)) for key in figures},
        "seconds": row.cost and _number(row.cost.seconds),
        "peak_mb": row.cost and round(row.cost.megabytes, 1),
        "verdict": row.verdict or None,
        "against": row.against or None,
        **_interval(row.difference),
        "note": row.note or None,
    }


def _interval(difference: Difference | None) -> dict[str, float | None]:
    values = asdict(difference).values() if difference else [None] * 3
    return dict(zip(["difference", "low", "high"], map(_number, values), strict=True))


def _number(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else round(value, 9)


def _listed(named: dict[str, str]) -> str:
    return "; ".join(f"{name} {value}" for name, value in named.items())
