"""`rank`: the whole evaluation, as a report like that of `compare`."""

import os
from pathlib import Path
from typing import Any

from attrs import evolve

from barm_core import BarmError
from barm_questions import DEPTH, NEAREST, Dataset, MeasureSet

from ..benchmarks import sha256
from ..participants import several
from ..report import Findings, Report
from ..rows import Section
from . import accuracy, agreement, claims, simulation
from .judgements import Judgements, entities_in
from .study import Study

_DEPTHS = 100, 250, 500
_DEEPEST = 20_000  # pairs per measure, which bounds the memory
_SHOWN = 8  # measures in the terminal, besides the best of each family


def rank(
    *data: Any,
    truth: Any = None,
    at: Any = None,
    credit: float | None = None,
    measure: Any = None,
    good: Any = None,
    all_pairs: bool | None = None,
    depth: int = DEPTH,
    nearest: int = NEAREST,
    seed: int = 0,
    **reading: Any,
) -> Report:
    """The keywords are the options of `barm rank`. Those that can be repeated there take one value or a list."""
    if credit is not None and not 0 < credit < 1:
        raise BarmError(f"--credit is a share of a match; give one between 0 and 1, not {credit}")
    depths = sorted(set(several(at) or [*(m for m in _DEPTHS if m < depth), depth]))
    if min(*depths, depth) < 1 or max(*depths, depth) > _DEEPEST:
        raise BarmError(f"the measures are ranked by their best pairs; give --depth and --at from 1 to {_DEEPEST:,}")
    dataset = Dataset.read(*data, **reading)
    answers = entities_in(reading.get("spans"), dataset) if truth is None else truth
    judgements = Judgements.read(answers, dataset, credit, seed)
    measure_set = MeasureSet.of(dataset, several(measure), several(good), all_pairs, judgements.without)
    deep_enough = min(2 * len(judgements.wanted), _DEEPEST)
    study = Study.of(measure_set, judgements, max(*depths, depth, deep_enough), nearest)
    sections = [
        accuracy.at_peak(study),
        accuracy.at_depths(study, depths),
        *(accuracy.by_trait(study, trait) for trait in study.traits),
        *([simulation.simulate(study, depth)] if judgements.whole else []),
        *([agreement.between(study)] if len(study.best) > 1 else []),
    ]
    paths = [os.fspath(each) for each in (*data, reading.get("spans"), truth) if isinstance(each, str | os.PathLike)]
    findings = Findings(
        name=" and ".join(_short(path) for path in data if isinstance(path, str | os.PathLike)) or "your data",
        description=_description(study, credit),
        credit="",
        hashes={_short(path): sha256(Path(path)) for path in paths if Path(path).is_file()},
        scored_on="all pairs" if judgements.whole else "all pairs, unlabelled ones as non-matches",
        paths=paths,
        sections={section.key: section for section in sections},
        checks=claims.checks(study),
    )
    return Report([findings], seed)


def _short(path: str | os.PathLike[str]) -> str:
    """A set's files are often told apart only by their folder."""
    return Path(*Path(path).parts[-2:]).as_posix()


def _description(study: Study, credit: float | None) -> str:
    measure_set, judged = study.measure_set, study.judgements
    things = "spellings" if measure_set.dataset.corpus else "distinct records"
    text = (
        f"{measure_set.kept.sum():,} {things} and {(judged.wanted.scores == 1).sum():,} matches. "
        f"Each of {len(study.best)} measures scored {'all' if measure_set.all_pairs else 'the blockers’'} "
        f"{len(measure_set):,} pairs."
    )
    if left_out := judged.without.sum():
        text += f" {left_out:,} more are left out, as {'having no entity' if judged.whole else 'discarded'}."
    if not judged.whole:
        uncertain = "are ignored" if credit is None else f"count as {credit:g} of a match"
        text += f" Unlabelled pairs count as non-matches, and uncertain ones {uncertain}."
    return text


def abridged(report: Report) -> Report:
    """For the terminal: the best few measures and the best of each family, and only the best one's partners."""
    (found,) = report.findings
    ranking = found.sections["peaks"].rows
    leaders = {row.setting: row.name for row in reversed(ranking)}.values()

    def shorter(section: Section) -> Section:
        groups = [section.groups[ranking[0].name]] if section.key == "between" else section.groups.values()
        if section.key == "pool":
            return section
        first = 1 if section.labels[2] else _SHOWN
        rows = [row for rows in groups for place, row in enumerate(rows) if place < first or row.name in leaders]
        rows = [evolve(row, setting=row.group or row.setting) for row in rows]
        cut = f" -o writes all {len(section.rows):,} rows." * (len(rows) < len(section.rows))
        labels = section.labels[0], section.labels[2] or section.labels[1], ""
        return evolve(section, rows=rows, labels=labels, method=section.method + cut)

    sections = {key: shorter(section) for key, section in found.sections.items()}
    return evolve(report, findings=[evolve(found, sections=sections)])
