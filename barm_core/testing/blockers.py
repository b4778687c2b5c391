"""Rules for blockers and feedback blockers."""

from typing import Any

import numpy as np
import polars as pl

from ..contracts.matrices import BlockingMatrix, ResolutionMatrix
from ..contracts.table import Table
from . import samples
from .subject import Subject, require


def _block(blocker: Any, table: Table) -> BlockingMatrix:
    """A feedback blocker is given each row's pair with its twin and with the twin's neighbour, and adds to them."""
    if hasattr(blocker, "block"):
        return _checked(blocker.block(table), table)
    require(isinstance(blocker.rounds, int) and blocker.rounds > 0, f"`rounds` is {blocker.rounds!r}")
    pairs, half = samples.all_pairs(table), max(len(table) // 2, 1)
    near = np.isin(pairs.right - pairs.left, [half, half + 1])
    pairs = BlockingMatrix(table, pairs.left[near], pairs.right[near])
    entities = np.arange(len(table)) % half // 2 * 2
    scores = np.where(entities[pairs.left] == entities[pairs.right], 0.9, 0.35)
    return _checked(blocker.widen(pairs, ResolutionMatrix(pairs, scores, entities)), table) | pairs


def _checked(pairs: Any, table: Table) -> BlockingMatrix:
    require(isinstance(pairs, BlockingMatrix), f"it returned a {type(pairs).__name__}")
    require(pairs.table is table, "it returned pairs of another table")
    suited = BlockingMatrix.from_pairs(table, pairs.left, pairs.right)
    require(len(suited) == len(pairs), "in a link, it paired rows of one side")
    return suited


def _twins_found(subject: Subject, sample: pl.DataFrame) -> int:
    tables = Table.of(sample, sample), Table.of(pl.concat([sample, sample]))
    return min(int(samples.twins(_block(subject.new(), table)).sum()) for table in tables)


def answer(blocker: Any, sample: pl.DataFrame) -> np.ndarray:
    pairs = _block(blocker, Table.of(sample, samples.with_gaps(sample)))
    return np.append(pairs.left, pairs.right)


def finds_pairs(subject: Subject) -> None:
    """It returns a blocking matrix of its table, which pairs most records with their copies, in a link or not.

    Return `BlockingMatrix.from_pairs(table, rows, other_rows)`. If it needs other records than ours, pass `sample=`.
    """
    found, copies = _twins_found(subject, subject.sample), len(subject.sample)
    require(2 * found > copies, f"it paired {found} of {copies} records with their copies")


def tiny_tables(subject: Subject) -> None:
    """A table or a side may have one row, or none.

    Give `max` and `min` an `initial` value, and return `BlockingMatrix.from_pairs(table, [], [])` if nothing pairs.
    """
    for table in samples.tiny_tables(subject.sample):
        _block(subject.new(), table)


def missing_values(subject: Subject) -> None:
    """Values, whole rows and whole columns may be missing.

    They are null in `table.values` and `table.text(...)`. Leave those rows out of the keys.
    """
    gaps, blank = samples.with_gaps(subject.sample), samples.blank(subject.sample)
    for frames in ([gaps], [blank], [gaps, gaps], [blank, gaps]):
        _block(subject.new(), Table.of(*frames))


def odd_values(subject: Subject) -> None:
    """A value may be punctuation alone, an emoji, very long, or a list of texts.

    Read values through `table.text(...)`, which joins lists, and treat what cleaning leaves empty as missing.
    """
    for table in samples.odd_tables(subject.sample):
        _block(subject.new(), table)


def other_scripts(subject: Subject) -> None:
    """Records in other scripts find their copies too.

    Do not drop the letters outside a to z: use `\\w` in patterns, and `casefold` for case.
    """
    latin = _twins_found(subject, subject.sample)
    for script, sample in samples.in_other_scripts(subject.sample):
        found = _twins_found(subject, sample)
        require(found >= 0.75 * latin, f"it found {latin} copies in Latin letters and {found} in {script}")


RULES = finds_pairs, tiny_tables, missing_values, odd_values, other_scripts
