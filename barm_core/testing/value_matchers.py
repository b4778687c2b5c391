"""Rules for value matchers."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from ..basics.arrays import Rows, Scores
from ..contracts.matrices import Column
from ..contracts.statistics import Statistics
from ..contracts.table import Table
from ..plugins.capabilities import AllPairsMatcher, bounds_of
from ..plugins.protocols import Compare
from . import samples
from .subject import Subject, require, require_same, stored


def _prepare(matcher: Any, table: Table, statistics: Statistics | None = None, attributes: int = 1) -> Compare:
    names = tuple(table.values.columns[:attributes])
    compare = matcher.prepare(table, names, statistics or Statistics())
    column = Column("the result", names, bounds=bounds_of(matcher))
    return lambda left, right: column.checked(compare(left, right), len(left))


def _every_pair(rows: int) -> tuple[Rows, Rows]:
    return np.arange(rows, dtype=np.int32).repeat(rows), np.tile(np.arange(rows, dtype=np.int32), rows)


def _square(matcher: Any, table: Table, statistics: Statistics | None = None, attributes: int = 1) -> Scores:
    """Each row's score against each row."""
    return _prepare(matcher, table, statistics, attributes)(*_every_pair(len(table))).reshape(len(table), len(table))


def _mixed(sample: pl.DataFrame) -> Table:
    return Table.of(pl.concat([sample, samples.with_gaps(sample), sample.select(pl.all().str.slice(1))]))


def _confusions(subject: Subject, sample: pl.DataFrame) -> int:
    """How many values are as like most other values as they are like themselves."""
    scores = _square(subject.new(), Table.of(sample))
    return int(np.sum((scores >= scores.diagonal()[:, None]).sum(axis=1) > 1 + len(sample) // 4))


def answer(matcher: Any, sample: pl.DataFrame) -> np.ndarray:
    return _square(matcher, _mixed(sample))


def score_range(subject: Subject) -> None:
    """Each pair gets one score within the bounds, for one attribute or several.

    Scale or clip the scores to run from 0 to 1, or declare `bounds = (low, high)` on the class.
    """
    for attributes in (1, 2):
        _square(subject.new(), _mixed(subject.sample), attributes=attributes)


def higher_is_alike(subject: Subject) -> None:
    """Equal values typically score no lower than different ones.

    Turn a distance into a likeness, such as 1 - distance. If it cannot score our values, pass your own as `sample=`.
    """
    scores = _square(subject.new(), Table.of(subject.sample))
    known, same = ~np.isnan(scores), np.eye(len(scores), dtype=bool)
    require((known & same).any() and (known & ~same).any(), "it scored no equal pair or no different one")
    equal, different = np.median(scores[known & same]), np.median(scores[known & ~same])
    # They may tie: a measure of one relation, such as being an acronym, gives 0 to most pairs of either sort.
    require(equal >= different, f"equal values score {equal:.3g} and different ones {different:.3g}")


def tiny_tables(subject: Subject) -> None:
    """A table may have one row or none, and a batch may have no pair.

    Give `max` and `min` an `initial` value, and do not divide by a count that may be 0.
    """
    for table in samples.tiny_tables(subject.sample):
        _square(subject.new(), table)
        _prepare(subject.new(), table)(*_every_pair(0))


def missing_values(subject: Subject) -> None:
    """A pair scores NaN if either value is missing, which is no evidence either way.

    Set the score to NaN, never 0 or 0.5, wherever `table.text(*attributes)` is null for either row.
    """
    for table in (_mixed(subject.sample), Table.of(samples.blank(subject.sample))):
        missing, scores = table.values.to_series().is_null().to_numpy(), _square(subject.new(), table)
        scores = scores[missing[:, None] | missing]
        require(np.isnan(scores).all(), f"a pair with a missing value scored {scores[~np.isnan(scores)][:1]}")


def odd_values(subject: Subject) -> None:
    """A value may be punctuation alone, an emoji, very long, or a list of texts.

    Read values through `table.text(*attributes)`, which joins lists, and score what cannot be read as missing.
    """
    for table in samples.odd_tables(subject.sample):
        _square(subject.new(), table)


def other_scripts(subject: Subject) -> None:
    """Different values in another script are told apart, or scored as missing.

    Do not drop the letters outside a to z: use `\\w` in patterns, and score as missing what cleaning leaves empty.
    """
    latin = _confusions(subject, subject.sample)
    for script, sample in samples.in_other_scripts(subject.sample):
        confused = _confusions(subject, sample)
        require(confused <= latin + len(sample) // 4, f"{confused} of {len(sample)} values in {script} look alike")


def chunks(subject: Subject) -> None:
    """Pairs score the same alone, in any order, and in chunks on several threads, as they do all at once.

    Do not scale by the batch, and share no working space between calls. Work over all rows belongs in `prepare`.
    """
    table = _mixed(subject.sample)
    compare, (left, right) = _prepare(subject.new(), table), _every_pair(len(table))
    order = np.random.default_rng(0).permutation(len(left))
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(lambda part: compare(left[part], right[part]), np.split(order, [1, 2, 3, 9, 99, 999, 1999]))
    require_same(compare(left, right)[order], np.concatenate(list(parts)), "in chunks")


def all_pairs(subject: Subject) -> None:
    """If it has `prepare_all_pairs`, that grid holds the scores that `prepare` gives pair by pair.

    Return a row per left row and a column per right row, with NaN where a value is missing.
    """
    matcher, table = subject.new(), _mixed(subject.sample)
    if isinstance(matcher, AllPairsMatcher):
        left, right = np.arange(len(table), dtype=np.int32)[::-2], np.arange(len(table), dtype=np.int32)[1:]
        grid = matcher.prepare_all_pairs(table, tuple(table.values.columns[:1]), Statistics())(left, right)
        require_same(_square(matcher, table)[np.ix_(left, right)], grid, "in the grid")


def partitions(subject: Subject) -> None:
    """Some of the rows, in any order and with the statistics of all, score as they do in the whole table.

    Take whatever depends on other rows, such as frequencies and ranges, from `statistics.counts` or `.range`.
    """
    table, first, second = _mixed(subject.sample), Statistics(), Statistics()
    rows = np.random.default_rng(0).permutation(len(table))
    few, rest = rows[: len(rows) // 3], rows[len(rows) // 3 :]
    for part, statistics in ((few, first), (rest, second)):
        _prepare(subject.new(), Table.of(table.values[part]), statistics)
    apart = _square(subject.new(), Table.of(table.values[few]), first + second)
    require_same(_square(subject.new(), table)[np.ix_(few, few)], apart, "in a partition")


def save_and_load(subject: Subject) -> None:
    """It scores the same with the statistics of a saved model of the same table.

    Give `statistics` the same names and keys in every run, and a name of its own for each thing that is counted.
    """
    learnt, fresh = Statistics(), Statistics()
    before = _square(subject.new(), _mixed(subject.sample), learnt)
    guided = fresh.guided_by(Statistics.restore(stored(learnt.dump())))
    require_same(before, _square(subject.new(), _mixed(subject.sample), guided), "after loading")


RULES = (
    *(score_range, higher_is_alike, tiny_tables, missing_values, odd_values, other_scripts),
    *(chunks, all_pairs, partitions, save_and_load),
)
