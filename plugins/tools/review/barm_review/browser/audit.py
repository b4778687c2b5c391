"""An audit's sample and answers. Its file is the only state, and is saved at every answer."""

import os
import threading
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from attrs import define, field

import barm_core as barm
from barm_questions import Answers, Dataset

from .intervals import Strata
from .records import rows_named
from .sampling import STRATA, draw, stratify

ANSWERS = "match", "non-match", "uncertain"
_FORMAT = "1"
# There is no column `label`, so --labels refuses the file and its answers cannot train a model.
_COLUMNS = "left_id", "right_id", "answer", "stratum", "pairs_in_stratum", "format"
_SAMPLE = "left_id", "right_id", "stratum", "pairs_in_stratum"


@define(eq=False)
class Audit:
    """`sheet` has a line per sampled pair. If not `current`, the sample was drawn from another run than today's."""

    dataset: Dataset
    path: str | os.PathLike[str]
    sheet: pl.DataFrame
    current: bool = True
    history: list[int] = field(factory=list, init=False)  # the lines answered in this session
    _lock: threading.Lock = field(factory=threading.Lock, init=False)

    @classmethod
    def of(cls, dataset: Dataset, result: barm.Result, path: str | os.PathLike[str], size: int) -> Self:
        """Start the file or resume it. A larger `size` extends a sample of the same run."""
        saved = _read(path) if Path(path).is_file() and Path(path).stat().st_size else None
        sheet = _drawn(dataset, result, size if saved is None else max(size, saved.height))
        if saved is not None:
            before, now = (lines.select(_SAMPLE).sort(_SAMPLE) for lines in (saved, sheet.head(saved.height)))
            if not (current := before.equals(now)) or saved.height == sheet.height:
                return cls(dataset, path, saved, current)
            sheet = pl.concat([saved, sheet[saved.height :]], how="diagonal")
        barm.source_for(path).write(sheet, os.fspath(path))
        return cls(dataset, path, sheet)

    @property
    def answered(self) -> int:
        return self.sheet["answer"].count()

    def question(self) -> tuple[int, tuple[int, int]] | None:
        """The first line without an answer, and its two rows."""
        if (line := self.sheet["answer"].index_of(None)) is None:
            return None
        return line, rows_named(self.dataset, self.sheet["left_id"][line], self.sheet["right_id"][line])

    def answer(self, line: int, answer: str) -> None:
        if answer not in ANSWERS:
            raise barm.unknown("answer", answer, ANSWERS)
        with self._lock:
            self._save(line, answer)
            self.history.append(line)

    def undo(self) -> bool:
        with self._lock:
            if not self.history:
                return False
            self._save(self.history[-1], None)
            self.history.pop()
            return True

    @property
    def tally(self) -> pl.DataFrame:
        """Each `stratum`, whether it is `matched`, its `pairs`, and the count of each answer."""
        counts = [(pl.col("answer") == answer).sum().cast(pl.Int64).alias(answer) for answer in ANSWERS]
        tally = self.sheet.group_by("stratum").agg(pl.first("pairs_in_stratum").cast(pl.Int64).alias("pairs"), *counts)
        tally = tally.sort(pl.col("stratum").cast(pl.Enum(list(STRATA))))
        return tally.select("stratum", pl.col("stratum").str.starts_with("matched").alias("matched"), "pairs", *ANSWERS)

    @property
    def strata(self) -> Strata:
        return Strata(*(column.to_numpy() for column in self.tally.drop("stratum")))

    def _save(self, line: int, answer: str | None) -> None:
        """What an editor or another session has saved meanwhile must not be lost."""
        sheet = _read(self.path) if Path(self.path).is_file() else self.sheet
        ids = self.sheet[line]
        asked = (pl.col("left_id") == ids["left_id"].item()) & (pl.col("right_id") == ids["right_id"].item())
        sheet = sheet.with_columns(answer=pl.when(asked).then(pl.lit(answer, pl.String)).otherwise("answer"))
        barm.source_for(self.path).write(sheet, os.fspath(self.path))
        self.sheet = sheet


def population(dataset: Dataset, result: barm.Result) -> tuple[barm.PositioningMatrix, barm.Mask, barm.Floats]:
    """The pairs that were compared or matched, less any that the labels settle: each one's verdict and score."""
    resolution, labels = result.resolution, dataset.job.options.labels
    answers = Answers.of(labels if isinstance(labels, barm.Labels) else barm.Labels.read(labels), dataset)
    pairs = resolution.compared | resolution.matches
    unlabelled = pairs[~answers.settle(pl.DataFrame({"low": pairs.left, "high": pairs.right}))]
    matched = resolution.entities[unlabelled.left] == resolution.entities[unlabelled.right]
    return unlabelled, matched, np.append(resolution.scores, 0)[resolution.compared.find(unlabelled)]


def _drawn(dataset: Dataset, result: barm.Result, size: int) -> pl.DataFrame:
    pairs, matched, scores = population(dataset, result)
    if not len(pairs):
        raise barm.BarmError("this run compared no pair that is not labelled already, so there is nothing to audit")
    strata = stratify(matched, scores)
    sample = draw(strata, size, seed=0)
    columns = (
        dataset.ids.gather(pairs.left[sample]),
        dataset.ids.gather(pairs.right[sample]),
        None,
        pl.Series(list(STRATA)).gather(strata[sample]),
        np.bincount(strata)[strata[sample]],
        _FORMAT,
    )
    return pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True))).cast(pl.String)


def _read(path: str | os.PathLike[str]) -> pl.DataFrame:
    given = barm.Input.read(path, "the audit")
    if not set(_COLUMNS) <= set(given.frame.columns) or given.frame.is_empty():
        raise barm.BarmError(f"{path} is not an audit's file; name a new one, and give any labels with --labels")
    sheet = given.frame.with_columns(map(given.text, _COLUMNS)).with_columns(pl.col("answer").str.to_lowercase())
    if sheet["format"].ne_missing(_FORMAT).any():
        raise barm.BarmError(f"{path} was saved by a newer BARM, or its format column was changed; upgrade to open it")
    if len(wrong := sheet.filter(~pl.col("answer").is_in(ANSWERS))):
        raise barm.BarmError(f"{path} has the answer {wrong['answer'][0]!r}; use match, non-match or uncertain")
    sizes = sheet["pairs_in_stratum"].cast(pl.Int64, strict=False).fill_null(0)
    intact = pl.col("stratum").is_in(list(STRATA)) & (pl.len().over("stratum") <= sizes)
    if sheet.filter(intact).height < sheet.height:
        raise barm.BarmError(f"the strata in {path} were changed; restore them, or start a new file")
    return sheet
