"""The input's records, as they came: found by id, and put into words."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from attrs import field, frozen

from barm_core import BarmError, Input, Job, Result, Rows
from barm_questions import shortened

_AROUND = 9  # words shown on each side of a mention
_LISTED = 8  # items shown of a list
_BRIEF = 150  # characters, roughly, of a record in one line


@frozen
class Record:
    """`name` is the id, after the table's name if there are several.

    `cells` has the plan's attributes. Other columns may be private, and reports and explanations get passed on.
    """

    id: str
    name: str
    source: str
    cells: dict[str, str]
    gist: dict[str, str] = field(repr=False)  # the start of each attribute that is evidence
    row: int = field(repr=False)
    member: int = field(repr=False)

    @property
    def brief(self) -> str:
        return " · ".join(self.gist.values())


@frozen(eq=False, slots=False)
class Records:
    """A `member` is a record's place among all input rows. Identical members share a `row` of the table."""

    run: Job | Result

    @property
    def are_names(self) -> bool:
        """Whether the records are the spellings of names in text."""
        return any(attribute.kind == "spelling" for attribute in self.run.plan.attributes)

    @cached_property
    def names(self) -> pl.Series:
        """Each member's id, as users write it."""
        members, tables = self.run.table.members, pl.Series([given.name for given in self.run.inputs])
        return members["id"] if len(tables) == 1 else tables.gather(members["source"]) + ":" + members["id"]

    def find_pair(self, one: object, other: object) -> tuple[Record, Record]:
        """In a link, an id that both tables have is the left one's if it comes first."""
        left, right = self._find(str(one), 0), self._find(str(other), 1)
        if left.member == right.member:
            raise BarmError(f"both ids name the record {left.name!r}; give two different ones")
        return left, right

    def of_row(self, row: int) -> Record:
        return self.of_member(int(self.firsts[row]))

    def of_member(self, member: int) -> Record:
        members, inputs = self.run.table.members, self.run.inputs
        source, id_, row = members.select("source", "id", "row").row(member)
        given, plan = inputs[source], self.run.plan.sources[source]
        place = member - sum(before.frame.height for before in inputs[:source])
        values = Input(given.name, given.frame.slice(place, 1)).flat(plan.headers).frame.row(0, named=True)
        if self.are_names and values.get("contexts"):
            values["contexts"] = _passage(values["contexts"], id_)
        texts = {header: _as_text(value) for header, value in values.items()}
        shown = {name: headers for name, headers in plan.columns.items() if not {*headers} & {*self.run.options.ignore}}
        cells = {name: " ".join(filter(None, map(texts.get, headers))) for name, headers in shown.items()}
        gist = _gist({name: cells[name] for name in self._telling if cells.get(name)})
        name = id_ if len(inputs) == 1 else f"{given.name}:{id_}"
        return Record(id_, name, given.name, cells, gist, row, member)

    @cached_property
    def _telling(self) -> list[str]:
        """The attributes that are evidence. Categories tell least, and go last."""
        table = self.run.table
        return sorted(table.chosen(), key=lambda name: table.attribute(name).kind == "category")

    def _find(self, id_: str, side: int) -> Record:
        members = self.run.table.members
        found = ((members["id"] == id_) | (self.names == id_)).arg_true()
        if len(found) > 1 and self.run.table.linking:
            found = found.filter(members["source"].gather(found) == side)
        if len(found) > 1:
            raise BarmError(f"the id {id_!r} is in more than one table; write it as {self.names[found[0]]!r}")
        if len(found):
            return self.of_member(found[0])
        if self.are_names:
            raise BarmError(f"no name is spelt {id_!r}; copy one from the `text` column that `barm mentions` writes")
        where = " or ".join(given.name for given in self.run.inputs)
        raise BarmError(f"no record in {where} has the id {id_!r}; check it, or name the id column with --id")

    @cached_property
    def firsts(self) -> Rows:
        """The first member of each row."""
        rows = self.run.table.members["row"].to_numpy()
        firsts = np.full(len(self.run.table), len(rows), np.int32)
        np.minimum.at(firsts, rows, np.arange(len(rows), dtype=np.int32))
        return firsts


def _gist(cells: dict[str, str]) -> dict[str, str]:
    gist, room = {}, _BRIEF
    for name, text in cells.items():
        if room > 0:
            gist[name] = shortened(text, max(room * 2 // 3, _BRIEF // 5))
            room -= len(gist[name]) + len(" · ")
    return gist


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_text, value[:_LISTED])) + (
            f" and {len(value) - _LISTED:,} more" * (len(value) > _LISTED)
        )
    if isinstance(value, float):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def _passage(contexts: list[str], name: str) -> str:
    before, _, after = (side.split() for side in contexts[0].partition("<>"))
    return " ".join(["…", *before[-_AROUND:], f"⟦{name}⟧", *after[:_AROUND], "…"])
