"""Records as the templates show them."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import polars as pl
from attrs import frozen

import barm_core as barm
from barm_questions import Dataset, printable, shortened

from ..marking import Piece, marked, means_the_same, shared
from .search import folded, words_of

Values = dict[str, str]

_LONGEST = 5000  # characters shown of a value
_PASSAGE = re.compile("(.*?)⟦(.*)⟧(.*)")


class Record(NamedTuple):
    """`copies` counts the identical records that it stands for. A name in text has `passages`, each in three parts."""

    row: int
    member: int
    id: str
    source: str
    copies: int
    values: Values
    passages: list[tuple[str, ...]]


class Reference(NamedTuple):
    """What a record's values are marked against, and the rows that this comes from."""

    values: Values
    rows: list[int]


@frozen
class Records:
    _current: Callable[[], Dataset]

    @property
    def dataset(self) -> Dataset:
        return self._current()

    def __getitem__(self, row: int) -> Record:
        dataset = self.dataset
        copies = 1 if dataset.corpus else int(dataset.table.counts[row])
        return self.member(dataset.firsts[int(row)])._replace(copies=copies)

    def member(self, member: int) -> Record:
        dataset, about = self.dataset, self.dataset.members.row(member, named=True)
        values = {name: printable(shortened(text, _LONGEST)) for name, text in dataset.describe_member(member).items()}
        source = dataset.sources[about["source"]] if len(dataset.sources) > 1 else ""
        passages = [values.pop(name) for name in list(values) if dataset.corpus and name.startswith("mention")]
        parts = [found.groups() for found in map(_PASSAGE.match, passages) if found]
        return Record(about["row"], member, about["name"], source, 1, values, parts)

    def compared(self, row: int) -> Record:
        """For a page that gets passed on: the other columns may be private."""
        record = self[row]
        values = {name: value for name, value in record.values.items() if self.dataset.is_compared(name)}
        return record._replace(values=values)

    def of(self, members: Iterable[int]) -> list[Record]:
        return [self.member(member) for member in members]

    def in_brief(self, members: pl.DataFrame, most: int, hit: int | None) -> list[Record]:
        """A record that was searched for, then the best and the weakest. Identical ones are shown as one."""
        members = members.with_columns(copies=pl.len().over("row")).sort(
            pl.col("member").ne_missing(hit), maintain_order=True
        )
        distinct = members.unique("row", keep="first", maintain_order=True)
        shown = pl.concat([distinct.head(most - 1), distinct.slice(most - 1).tail(1)])
        return [self.member(member)._replace(copies=copies) for member, copies in shown["member", "copies"].rows()]

    def holding(self, record: Record, query: str) -> Values:
        """The values in which a search found its words."""
        words, texts = words_of(query), folded(pl.Series(list(record.values.values()), dtype=pl.String))
        each = zip(record.values.items(), texts, strict=True)
        return {name: value for (name, value), text in each if any(word in text for word in words)}

    def headings(self, records: Sequence[Record]) -> list[str]:
        """Those under which any of these has a value."""
        headings = dict.fromkeys(heading for record in records for heading in record.values)
        return [heading for heading in headings if any(record.values.get(heading) for record in records)]

    def references(self, records: Sequence[Record]) -> list[Reference]:
        """For each record: the other of two, or what most of several share."""
        if len(records) == 2:
            return [Reference(record.values, [record.row]) for record in reversed(records)]
        usual = {name: shared([record.values.get(name, "") for record in records]) for name in self.headings(records)}
        return [Reference(usual, [record.row for record in records])] * len(records)

    def cell(self, record: Record, reference: Reference | None, heading: str) -> list[Piece]:
        """Empty if the value is missing."""
        if not (value := record.values.get(heading, "")):
            return []
        table = self.dataset.table
        if (
            not reference
            or not self.dataset.is_compared(heading)
            or means_the_same(table, heading, record.row, reference.rows)
        ):
            return [(value, "")]
        return marked(value, reference.values.get(heading, ""))


def rows_named(dataset: Dataset, left_id: str, right_id: str) -> tuple[int, int]:
    """The lower first."""
    named = barm.Labels.read({"left_id": [left_id], "right_id": [right_id], "label": ["?"]})
    return named.by_row(dataset.table, dataset.sources).select("low", "high").row(0)
