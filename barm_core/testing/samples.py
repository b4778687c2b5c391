"""The small tables that plugins are tried on. All the books are invented."""

import string
from collections.abc import Iterator

import numpy as np
import polars as pl

from ..basics.arrays import Mask
from ..contracts.matrices import BlockingMatrix, Column, MatchingMatrix
from ..contracts.plan import Prior
from ..contracts.table import Table

# The first column also holds names, numbers and dates, so that most measures find something to score.
_TITLES = """Gooseberry Summer; The Ninth Allotment; A History of the Fens, Volume 1; A History of the Fens, Volume 2;
Nobody Sleeps in Calloway; The Weathervane Murders; Piano Step by Step; Leonor Fairbrass; Brekkan, M.; 18.50; 1250;
Dr. Osric Ravensworth Jr.; Tobias Holmqvist Sr.; Ravi Nakashiro and Colm Ashgrove; Zoë Müller-Ødegård; 2013-03-04;
19 June 2008; The XR-200b Handbook; Salt; The Owl at the Filling Station"""
_AUTHORS = ["Ida Quill", "Bram Tolley", "Wen Okafor", "Marit Sand", "Hugo Pellerin", "Noor Vance", "Eli Strand"]
BOOKS = [
    {"title": title.strip(), "author": _AUTHORS[place % 7], "year": str(1990 + place % 9)}
    for place, title in enumerate(_TITLES.split(";"))
]

_SCRIPTS = {
    "Cyrillic": "абцдефгхижклмнопярстувшчыз",
    "Arabic": "ابتثجحخدذرزسشصضطظعغفقكلمنه",
    "Devanagari": "अबचदएफगहइजकलमनओपखरसतउवशषयझ",
    "Chinese": "安北川东二风高河一江开林马南欧平前人山天五文西小月子",
}
_ODD = ["?", "- . -", "🙂", "\u200b", "ß İ ǅ", "a\tb\nc", "0", "-1e999", "nan", "x" * 300, "so on " * 100]


def in_other_scripts(sample: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    for script, letters in _SCRIPTS.items():
        yield script, sample.select(pl.all().str.replace_many(list(string.ascii_letters), list(letters * 2)))


def with_gaps(sample: pl.DataFrame) -> pl.DataFrame:
    """Every third row is empty, and others lack a value each."""
    row = pl.int_range(pl.len())
    return sample.select(
        pl.when(row % 3 > 0, row % 7 != place).then(pl.col(name)) for place, name in enumerate(sample.columns)
    )


def blank(sample: pl.DataFrame) -> pl.DataFrame:
    return sample.clear(4)


def odd_tables(sample: pl.DataFrame) -> list[Table]:
    odd = pl.DataFrame(dict.fromkeys(sample.columns, _ODD))
    lists = pl.concat([sample, blank(sample)]).select(
        pl.concat_list(pl.col(name), pl.col(name).shift()).list.drop_nulls() for name in sample.columns
    )
    return [Table.of(odd), Table.of(odd, sample), Table.of(lists, lists)]


def tiny_tables(sample: pl.DataFrame) -> list[Table]:
    none, one = sample.clear(), sample.head(1)
    return [Table.of(*frames) for frames in ([none], [one], [none, none], [one, none], [none, sample], [one, one])]


def all_pairs(table: Table) -> BlockingMatrix:
    return BlockingMatrix.from_pairs(table, *np.triu_indices(len(table), 1))


def twins(pairs: BlockingMatrix) -> Mask:
    """In a table that holds the sample twice, which pairs are a record and its copy."""
    return np.asarray(pairs.right - pairs.left == len(pairs.table) // 2)


def lesson(sample: pl.DataFrame, linking: bool = True) -> tuple[MatchingMatrix, Mask]:
    """The sample against itself, and which pairs match. The last of the three columns is a margin, from -1 to 1."""
    pairs = all_pairs(Table.of(sample, sample) if linking else Table.of(pl.concat([sample, sample])))
    labels, names = twins(pairs), (sample.columns[0],)
    values = np.random.default_rng(0).normal(0.15 + 0.7 * labels[:, None], 0.12, (len(pairs), 3)).clip(0, 1)
    values[:, 2] = 2 * values[:, 2] - 1
    margin = Column("third", names, prior=Prior(neutral=0), bounds=(-1, 1), variant="margin")
    return MatchingMatrix(values, (Column("first", names), Column("second", names), margin), pairs, -1.0), labels
