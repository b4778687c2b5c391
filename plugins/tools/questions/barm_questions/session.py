"""Labelling, apart from how it is shown. The labels file is the only state, and is saved at every answer."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

import polars as pl
from attrs import define, field

import barm_core as barm

from .answers import Answers
from .conflicts import check_that_they_hold
from .dataset import Dataset
from .guidelines import GUIDELINES

LABELS = {"match": "1", "non-match": "0", "uncertain": "?"}
_COLUMNS = "left_id", "right_id", "label", "origin", "guidelines"
_FINGERPRINTS = "left_fingerprint", "right_fingerprint"
_INFERRED = pl.col("origin").str.to_lowercase().eq_missing("inferred")

Line = tuple[str | None, str | None, str]


@define(eq=False)
class Session:
    """With no `guidelines`, those of the file's last answer hold. By default only the strict ones `infer` labels."""

    dataset: Dataset
    path: str | os.PathLike[str]
    guidelines: str | None = None
    infer: bool | None = None
    answers: Answers = field(init=False)
    history: list[tuple[pl.DataFrame, pl.DataFrame]] = field(factory=list, init=False)  # lines added, and replaced
    _lines: pl.DataFrame = field(init=False)  # the file, less its inferred labels
    _stamp: tuple[int, ...] | None = field(init=False)
    _format: barm.Source = field(init=False)

    def __attrs_post_init__(self) -> None:
        barm.check_outputs([self.path], [given.location for given in self.dataset.job.inputs], resuming=True)
        self._format = resumable(self.path)
        self._load()

    @property
    def labels(self) -> barm.Labels:
        """What a run would read from the file."""
        return barm.Labels.read(self._lines)

    @property
    def revision(self) -> str:
        """It changes whenever the file does, whoever saved it."""
        return str(self._stamp)

    def refresh(self) -> None:
        """Read what an editor or another session has saved meanwhile."""
        if file_stamp(self.path) not in (self._stamp, None):
            self._load()

    def move_to(self, dataset: Dataset) -> None:
        """Go on with the same records in other rows."""
        self.dataset = dataset
        self.answers = self._understood(self._lines)

    def answer(self, pair: tuple[int, int], verdict: str, asked: bool = False) -> None:
        """Say that two rows, the lower first, are a match, a non-match or uncertain. It replaces an earlier answer.

        `asked` records that a `Learner` chose the pair, which lets a run correct its model by the answer.
        """
        self.answer_all([(pair, verdict)], asked)

    def answer_all(self, verdicts: Iterable[tuple[tuple[int, int], str]], asked: bool = False) -> None:
        """Several answers, saved at once and taken back as one."""
        self._add(self._as_lines(verdicts), "asked" if asked else "user")

    def regroup(self, verdicts: Iterable[tuple[tuple[int, int], str]]) -> None:
        """As `answer_all`, for a split or a merge. Its origin tells a run that these many labels are one decision."""
        self._add(self._as_lines(verdicts), "entity")

    def discard(self, row: int) -> None:
        """Set a record aside as ill-formed. Nothing more is asked of it, and its answers no longer count."""
        id_, table = self.dataset.ids[row], self.dataset.table
        self._add([(None, id_, "x") if table.linking and table.source[row] else (id_, None, "x")])

    def withdraw(self, left_id: str | None, right_id: str | None) -> None:
        """Remove the answer that the file has under these ids. With one id, it restores a discarded record."""
        self.refresh()
        named = _frame([(left_id, right_id, None, None, None)])
        self._change(named.clear(), self._about(named))

    def undo(self) -> bool:
        """Take back this session's last answer, if it has one, with all that followed from it."""
        if not self.history:
            return False
        self.refresh()
        added, replaced = self.history[-1]
        standing = self._lines.filter(self._about(added) | self._about(replaced))
        if set(standing.select(_COLUMNS[:3]).rows()) != set(added.select(_COLUMNS[:3]).rows()):
            raise barm.BarmError(f"that answer has since been changed in {self.path}, so it cannot be taken back")
        self._save(pl.concat([self._lines.remove(self._about(added)), replaced], how="diagonal"))
        self.history.pop()
        return True

    def _as_lines(self, verdicts: Iterable[tuple[tuple[int, int], str]]) -> list[Line]:
        self.refresh()
        ids, by_pair = self.dataset.ids, dict(verdicts)
        if wrong := set(by_pair.values()) - set(LABELS):
            raise barm.unknown("verdict", min(wrong), LABELS)
        check_that_they_hold(by_pair, self.answers, ids)
        return [(ids[low], ids[high], LABELS[verdict]) for (low, high), verdict in by_pair.items()]

    def _add(self, lines: list[Line], origin: str = "user") -> None:
        self.refresh()
        added = _frame([(*line, origin, self.guidelines) for line in lines])
        self._change(added, self._about(added) | self._about(self._on_the_same_rows(added)))

    def _change(self, added: pl.DataFrame, outdated: pl.Expr) -> None:
        replaced = self._lines.filter(outdated)
        self._save(pl.concat([self._lines.remove(outdated), added], how="diagonal"))
        self.history.append((added, replaced))

    def _on_the_same_rows(self, lines: pl.DataFrame) -> pl.DataFrame:
        """The earlier answers on these pairs, which may name identical copies of their records."""
        table, sources = self.dataset.table, self.dataset.sources
        earlier, later = (barm.Labels.read(each).by_row(table, sources) for each in (self._lines, lines))
        return earlier.join(later, on=["low", "high"], how="semi")

    def _about(self, lines: pl.DataFrame) -> pl.Expr:
        """Whether a line is about the same records as one of these. Within one table, either may come first."""
        left, right = (pl.col(side).fill_null("") for side in _COLUMNS[:2])
        if not self.dataset.table.linking:
            left, right = pl.min_horizontal(left, right), pl.max_horizontal(left, right)
        records = pl.struct(left=left, right=right)
        return records.is_in(lines.select(records).to_series().implode())

    def _load(self) -> None:
        stamp = file_stamp(self.path)
        lines = _read(self.path) if stamp else _frame([])
        recorded = lines["guidelines"].drop_nulls().str.to_lowercase()
        self.guidelines = self.guidelines or recorded.last() or "strict"  # type: ignore[assignment]
        if self.guidelines not in GUIDELINES:
            raise barm.unknown("set of guidelines named", str(self.guidelines), GUIDELINES)
        given, inferred = self.dataset.fingerprints.follow_all(lines.remove(_INFERRED)), lines.filter(_INFERRED)
        inferred = self.dataset.fingerprints.follow(inferred)
        inferred = inferred.filter(self.dataset.fingerprints.lost(inferred).is_null())
        # The stamp only once the file is understood, or the next answer would be saved over what was not.
        self._lines, self.answers, self._stamp = given, self._understood(given), stamp
        before = Answers.of(barm.Labels.read(inferred), self.dataset).given
        still = pl.concat([self.answers.given, self.answers.inferred])
        if stale := before.join(still, on=before.columns, how="anti").height:
            logging.getLogger("barm").warning(
                "%s has inferred labels that no longer follow from its answers (%s), and the next answer removes them; "
                "to keep one, first set its origin to user",
                self.path,
                stale,
            )

    def _understood(self, lines: pl.DataFrame) -> Answers:
        transitive = self.guidelines == "strict" if self.infer is None else self.infer
        return Answers.of(barm.Labels.read(lines), self.dataset, transitive)

    def _save(self, lines: pl.DataFrame) -> None:
        answers, ids = self._understood(lines), self.dataset.ids
        inferred = answers.inferred.with_columns(
            left_id=ids.gather(answers.inferred["low"]),
            right_id=ids.gather(answers.inferred["high"]),
            label=pl.col("verdict").replace(LABELS),
            origin=pl.lit("inferred"),
        )
        whole = pl.concat([lines, inferred.select(_COLUMNS[:4])], how="diagonal")
        self._format.write(self.dataset.fingerprints.stamp(whole), os.fspath(self.path))
        self._lines, self.answers, self._stamp = lines, answers, file_stamp(self.path)


def resumable(path: str | os.PathLike[str]) -> barm.Source:
    """The plugin that writes a file of answers. Behind a URL they would not be found again, and so be replaced."""
    if "://" in os.fspath(path):
        raise barm.BarmError(f"answers are kept in a file, and {path} is a URL; name a file, such as answers.csv")
    return barm.source_for(path)


def file_stamp(path: str | os.PathLike[str]) -> tuple[int, ...] | None:
    """Changes whenever the file does. An empty file is as good as none."""
    if not Path(path).is_file() or not (status := Path(path).stat()).st_size:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _read(path: str | os.PathLike[str]) -> pl.DataFrame:
    """Our columns as text, under our names, and the user's own as they are."""
    barm.Labels.read(path)  # refuses, by name, a file that holds no labels
    frame = barm.Input.read(path, "the labels").frame
    ours = {name: name.strip().lower() for name in frame.columns if name.strip().lower() in _COLUMNS + _FINGERPRINTS}
    given = barm.Input(str(path), frame.rename(ours))
    lacking = (pl.lit(None, pl.String).alias(name) for name in _COLUMNS if name not in ours.values())
    return given.frame.with_columns(*map(given.text, ours.values()), *lacking)


def _frame(lines: list[tuple[str | None, ...]]) -> pl.DataFrame:
    return pl.DataFrame(lines, dict.fromkeys(_COLUMNS, pl.String), orient="row")
