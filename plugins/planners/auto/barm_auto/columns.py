"""A look at each source: its id column, and a sample of every other column."""

import re
from collections.abc import Collection
from functools import cached_property

import polars as pl
from attrs import frozen

import barm_textkit as textkit
from barm_core import Input, hooks, result_columns

from .sampling import SAMPLE_ROWS, sample_of
from .spellings import standardise
from .vocabulary import header_words, kind_by_header

_PLAIN_ID = re.compile(r"(?:(?:rec|record|row|unique) ?)?id|uid|uuid|guid|pk")
_LIKELY_ID = re.compile(r"(?:.* )?(?:id|no|nr|number|key)|index|row|unnamed 0|")
_INDEX = ("", "column_1", "Unnamed: 0", "__index_level_0__")
_EVIDENCE = ("identifier", "issn", "phone", "house_number")  # named like keys, but they belong to the thing


def find_id(given: Input, ignored: Collection[str]) -> str | None:
    """A column plainly named as the id, or else a first column that is named like one and works as one."""
    for column in given.frame.columns:
        if column not in ignored and _PLAIN_ID.fullmatch(header_words(column)):
            return column
    for column in given.frame.columns[:1]:
        if (
            column not in ignored
            and _LIKELY_ID.fullmatch(header_words(column))
            and kind_by_header(column) not in _EVIDENCE
        ):
            ids = given.text(column)
            if not ids.has_nulls() and ids.n_unique() == len(ids):
                return column
    return None


def our_columns(given: Input) -> list[str]:
    """The columns that are no evidence: those that an earlier deduplication added, and a frame's saved index."""
    ours, unnamed = [*result_columns(given.frame.columns)], [name for name in given.frame.columns if name in _INDEX]
    return ours + [column for column in unnamed if given.frame.width > 1 and _numbers_rows(given.text(column))]


def _numbers_rows(values: pl.Series) -> bool:
    return values.dtype == pl.String and values.str.contains(r"^\d{1,8}$").all() and values.is_unique().all()


@frozen(eq=False, slots=False)
class Column:
    """One of a source's columns, or several read as one, with a sample of what it holds."""

    headers: tuple[str, ...]
    sample: pl.Series
    kind: str
    stated: str | None = None  # the kind that the user gave it
    alternatives: bool = False  # whether any one of its headers' values may agree

    @classmethod
    def of(cls, pool: Input, headers: tuple[str, ...]) -> "Column":
        def filled(source: Input) -> pl.Series:
            texts = [source.text(header) for header in headers]
            texts = [text.list.join("; ") if text.dtype == pl.List else text for text in texts]
            joined = pl.select(pl.concat_str(texts, separator=" ", ignore_nulls=True)).to_series()
            return standardise("", joined.replace("", None).drop_nulls().str.head(400)).drop_nulls()

        values = filled(sample_of(pool))
        if len(values) < 50 and pool.frame.height > SAMPLE_ROWS:  # a sparse column, which the sample missed
            values = filled(pool).head(SAMPLE_ROWS)
        return cls(headers, values, hooks().barm_column_kind(header=" ".join(headers), sample=values))

    @cached_property
    def name(self) -> str:
        return " ".join(map(header_words, self.headers))

    @cached_property
    def words(self) -> set[str]:
        return {word for text in textkit.clean(standardise(self.kind, self.sample)).to_list() for word in text.split()}
