"""Records as the templates show them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import frozen

import barm_core as barm
from barm_questions import Dataset, printable, shortened

from .marking import Piece, marked, shared

Values = dict[str, str]

_LONGEST = 5000  # characters shown of a value
_PASSAGE = re.compile("(.*?)⟦(.*)⟧(.*)")


class Record(NamedTuple):
    """`copies` counts the identical records that it stands for. A name in text has `passages`, each in three parts."""

    row: int
    id: str
    source: str
    copies: int
    values: Values
    passages: list[tuple[str, ...]]


@frozen
class Records:
    dataset: Dataset

    def __getitem__(self, row: int) -> Record:
        dataset, row = self.dataset, int(row)
        values = {heading: printable(shortened(text, _LONGEST)) for heading, text in dataset.describe(row).items()}
        if dataset.corpus is None:
            source = dataset.sources[dataset.table.source[row]] if len(dataset.sources) > 1 else ""
            return Record(row, dataset.ids[row], source, int(dataset.table.counts[row]), values, [])
        passages = [_PASSAGE.match(values.pop(heading)) for heading in list(values) if heading.startswith("mention")]
        return Record(row, dataset.ids[row], "", 1, values, [found.groups() for found in passages if found])

    def of(self, rows: Iterable[int]) -> list[Record]:
        return [self[row] for row in rows]

    def headings(self, records: Sequence[Record]) -> list[str]:
        """Those under which any of these has a value."""
        headings = dict.fromkeys(heading for record in records for heading in record.values)
        return [heading for heading in headings if any(record.values.get(heading) for record in records)]

    def references(self, records: Sequence[Record]) -> list[Values]:
        """What each record is marked against: the other of two, or what most of several share."""
        if len(records) == 2:
            return [record.values for record in reversed(records)]
        usual = {name: shared([record.values.get(name, "") for record in records]) for name in self.headings(records)}
        return [usual] * len(records)

    def cell(self, record: Record, reference: Values, heading: str) -> list[Piece]:
        """Empty if the value is missing."""
        value = record.values.get(heading, "")
        return marked(value, reference.get(heading, "") if self.dataset.is_compared(heading) else "") if value else []


def rows_named(dataset: Dataset, left_id: str, right_id: str) -> tuple[int, int]:
    """The lower first."""
    named = barm.Labels.read({"left_id": [left_id], "right_id": [right_id], "label": ["?"]})
    return named.by_row(dataset.table, dataset.sources).select("low", "high").row(0)
