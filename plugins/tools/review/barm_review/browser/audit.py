"""An audit's sample and answers. Its file is the only state, and is saved at every answer."""

import os
from typing import Self

import numpy as np
import polars as pl
from attrs import define, field

import barm_core as barm
from barm_questions import Answers, Dataset, file_stamp

from .intervals import Strata
from .records import rows_named
from .sampling import STRATA, draw, stratify

ANSWERS = "match", "non-match", "uncertain"
_FORMAT = "1"
# There is no column `label`, so --labels refuses the file and its answers cannot train a model.
_COLUMNS = "left_id", "right_id", "answer", "stratum", "pairs_in_stratum", "format"
_SAMPLE = "left_id", "right_id", "stratum", "pairs_in_stratum"

Pair = tuple[str, str]  # of ids


@define(eq=False)
class Audit:
    """`sheet` has a line per sampled pair. If not `current`, the sample was drawn from another run than today's."""

    dataset: Dataset
    path: str | os.PathLike[str]
    sheet: pl.DataFrame
    current: bool = True
    history: list[tuple[Pair, str | None, str]] = field(factory=list, init=False)  # each answer, after the one before
    _stamp: tuple[int, ...] | None = field(default=None, init=False)
    _is_lost: pl.Series = field(init=False)  # the lines with a record that has since been removed

    def __attrs_post_init__(self) -> None:
        self._take(self.sheet)

    @classmethod
    def of(cls, dataset: Dataset, result: barm.Result, path: str | os.PathLike[str], size: int) -> Self:
        """Start the file or resume it. A larger `size` extends a sample of the same run."""
        saved = dataset.fingerprints.follow(_read(path)) if file_stamp(path) else None
        sheet = _drawn(dataset, result, size if saved is None else max(size, saved.height))
        if saved is not None:
            before, now = (lines.select(_SAMPLE).sort(_SAMPLE) for lines in (saved, sheet.head(saved.height)))
            if not (current := before.equals(now)) or saved.height == sheet.height:
                return cls(dataset, path, dataset.fingerprints.stamp(saved) if current else saved, current)
            sheet = pl.concat([saved, sheet[saved.height :]], how="diagonal")
        barm.source_for(path).write(sheet, os.fspath(path))
        return cls(dataset, path, sheet)

    @property
    def answered(self) -> int:
        return self.sheet["answer"].count()

    @property
    def unaskable(self) -> int:
        """The pairs without an answer of which a record is gone."""
        return self.sheet.filter(self._is_lost)["answer"].null_count()

    @property
    def revision(self) -> str:
        """It changes whenever the file does, whoever saved it."""
        return str(self._stamp)

    def refresh(self) -> None:
        """Read what an editor or another session has saved meanwhile."""
        if file_stamp(self.path) not in (self._stamp, None):
            self._take(self.dataset.fingerprints.follow(_read(self.path)))

    def question(self) -> tuple[int, tuple[int, int]] | None:
        """The first line without an answer, and its two rows."""
        line = (self.sheet["answer"].is_null() & ~self._is_lost).index_of(True)
        return None if line is None else (line, rows_named(self.dataset, *self._pair(line)))

    def rows(self, line: int) -> tuple[int, int] | None:
        return None if self._is_lost[line] else rows_named(self.dataset, *self._pair(line))

    def answer(self, line: int, answer: str) -> None:
        if answer not in ANSWERS:
            raise barm.unknown("answer", answer, ANSWERS)
        pair = self._pair(line)
        self.history.append((pair, self._save(pair, answer), answer))

    def undo(self) -> bool:
        if not self.history:
            return False
        pair, before, answer = self.history[-1]
        self.refresh()
        if self.sheet.filter(self._is_about(pair))["answer"].first() != answer:
            raise barm.BarmError(f"that answer has since been changed in {self.path}, so it cannot be taken back")
        self._save(pair, before)
        self.history.pop()
        return True

    @property
    def errors(self) -> pl.DataFrame:
        """The sheet's lines on which the answer contradicts the run, each with its `line` and whether it `matched`."""
        lines = self.sheet.select("left_id", "right_id", "answer", matched=pl.col("stratum").str.starts_with("matched"))
        wrong = pl.when("matched").then(pl.lit("non-match")).otherwise(pl.lit("match"))
        return lines.with_row_index("line").filter(pl.col("answer") == wrong)

    @property
    def tally(self) -> pl.DataFrame:
        """Each `stratum`, whether it is `matched`, its `pairs`, and the count of each answer.

        A pair that can no longer be asked counts as uncertain.
        """
        sheet = self.sheet.with_columns(pl.col("answer").fill_null(pl.when(self._is_lost).then(pl.lit("uncertain"))))
        counts = [(pl.col("answer") == answer).sum().cast(pl.Int64).alias(answer) for answer in ANSWERS]
        tally = sheet.group_by("stratum").agg(pl.first("pairs_in_stratum").cast(pl.Int64).alias("pairs"), *counts)
        tally = tally.sort(pl.col("stratum").cast(pl.Enum(list(STRATA))))
        return tally.select("stratum", pl.col("stratum").str.starts_with("matched").alias("matched"), "pairs", *ANSWERS)

    @property
    def strata(self) -> Strata:
        return Strata(*(column.to_numpy() for column in self.tally.drop("stratum")))

    def _pair(self, line: int) -> Pair:
        return self.sheet["left_id"][line], self.sheet["right_id"][line]

    def _is_about(self, pair: Pair) -> pl.Series:
        return (self.sheet["left_id"] == pair[0]) & (self.sheet["right_id"] == pair[1]) & ~self._is_lost

    def _save(self, pair: Pair, answer: str | None) -> str | None:
        """It returns the answer that was there."""
        self.refresh()
        before = self.sheet.filter(asked := self._is_about(pair))["answer"].first()
        sheet = self.sheet.with_columns(answer=pl.when(asked).then(pl.lit(answer, pl.String)).otherwise("answer"))
        barm.source_for(self.path).write(sheet, os.fspath(self.path))
        self.sheet, self._stamp = sheet, file_stamp(self.path)
        return None if before is None else str(before)

    def _take(self, sheet: pl.DataFrame) -> None:
        self.sheet, self._stamp = sheet, file_stamp(self.path)
        self._is_lost = self.dataset.fingerprints.lost(sheet).is_not_null()
        for side, column in enumerate(["left_id", "right_id"]):
            members = self.dataset.members.filter(source=side) if self.dataset.table.linking else self.dataset.members
            qualified = pl.Series(self.dataset.sources).gather(members["source"]) + ":" + members["id"]
            self._is_lost |= ~sheet[column].is_in(pl.concat([members["name"], qualified]).implode())


def population(dataset: Dataset, result: barm.Result) -> tuple[barm.PositioningMatrix, barm.Mask, barm.Floats]:
    """The pairs that were compared or matched, less any that the labels settle: each one's verdict and score."""
    resolution, labels = result.resolution, dataset.job.options.labels
    labels = labels if isinstance(labels, barm.Labels) else barm.Labels.read(labels)
    answers = Answers.of(dataset.fingerprints.followed(labels), dataset)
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
    return dataset.fingerprints.stamp(pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True))).cast(pl.String))


def _read(path: str | os.PathLike[str]) -> pl.DataFrame:
    given = barm.Input.read(path, "the audit")
    if not set(_COLUMNS) <= set(given.frame.columns) or given.frame.is_empty():
        raise barm.BarmError(f"{path} is not an audit's file; name a new one, and give any labels with --labels")
    ours = (name for name in given.frame.columns if name in _COLUMNS or name.endswith("_fingerprint"))
    sheet = given.frame.with_columns(map(given.text, ours)).with_columns(pl.col("answer").str.to_lowercase())
    if sheet["format"].ne_missing(_FORMAT).any():
        raise barm.BarmError(f"{path} was saved by a newer BARM, or its format column was changed; upgrade to open it")
    if len(wrong := sheet.filter(~pl.col("answer").is_in(ANSWERS))):
        raise barm.BarmError(f"{path} has the answer {wrong['answer'][0]!r}; use match, non-match or uncertain")
    sizes = sheet["pairs_in_stratum"].cast(pl.Int64, strict=False).fill_null(0)
    intact = pl.col("stratum").is_in(list(STRATA)) & (pl.len().over("stratum") <= sizes)
    if sheet.filter(intact).height < sheet.height:
        raise barm.BarmError(f"the strata in {path} were changed; restore them, or start a new file")
    return sheet
