"""Which columns of different sources say the same thing."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import TypeVar

import polars as pl
from attrs import define, evolve, field

from barm_core import BarmError, Input, Options, hooks, unknown

from .columns import Column, our_columns
from .context import in_context
from .gathering import gathered
from .sampling import sample_of
from .vocabulary import kind_by_header

_FAMILIES = [
    {
        "title",
        "organisation",
        "label",
        "category",
        "text",
        "tags",
        "person_name",
        "authors",
        "city",
        "given_name",
        "surname",
    },
    {"date", "birth_date", "year"},
    {"code", "identifier", "postcode", "phone", "house_number", "number"},
    {"number", "price"},
    {"number", "duration"},
    {"region", "country", "category", "label"},
    {"country", "country_name", "title"},
    {"address", "title", "label"},
]
# Kinds so particular that two columns of one are a pair even if no value is shared.
_PARTICULAR = {"person_name", "given_name", "middle_name", "surname", "authors", "birth_date", "gender", "email"}
_PARTICULAR |= {"phone", "address", "house_number", "postcode", "city", "price", "year", "duration"}
_PARTICULAR |= {"country", "issn", "issue", "pages", "point", "volume"}
_MOST_UNPAIRED = 200  # columns of a side that are each tried against each: those with the most distinct values
_PARTS = {
    "person_name": ["given_name", "middle_name", "surname", "generation"],
    "address": ["house_number", "address", "unit", "city", "region", "postcode", "country"],
}


@define(eq=False)
class Group:
    """One attribute: a column from each source that has it. `asked` says that the user paired it or gave its kind."""

    columns: dict[int, Column] = field(factory=dict)
    asked: bool = False

    @property
    def first(self) -> Column:
        return self.columns[min(self.columns)]

    @property
    def sample(self) -> pl.Series:
        return pl.concat([column.sample.rename("") for column in self.columns.values()])

    @property
    def variety(self) -> int:
        return self.sample.n_unique()

    @property
    def kind(self) -> str:
        if stated := sorted({column.stated for column in self.columns.values() if column.stated}):
            if len(stated) > 1:
                raise BarmError(f"--kind makes {self.first.name!r} and its partner {' and '.join(stated)}; keep one")
            return stated[0]
        if any(len(column.headers) > 1 and column.kind in _PARTS["person_name"] for column in self.columns.values()):
            return "person_name"
        if len(kinds := {column.kind for column in self.columns.values()}) == 1:
            return kinds.pop()
        if "birth_date" in kinds and kinds <= {"birth_date", "date", "year"}:
            return "birth_date"
        if kinds == {"number", "duration"}:
            return "duration"
        headers = [column.headers[0] for column in self.columns.values()]
        return str(
            hooks().barm_column_kind(header=next(filter(kind_by_header, headers), headers[0]), sample=self.sample)
        )


Sampled = TypeVar("Sampled", Group, Column)


def pair_columns(inputs: Sequence[Input], ids: Sequence[str | None], options: Options) -> list[Group]:
    def column(source: int, *headers: str) -> Column:
        found, stated = Column.of(inputs[source], headers), options.kind.get("+".join(headers))
        return evolve(found, kind=stated, stated=stated) if stated else found

    every_header = [header for given in inputs for header in given.frame.columns]
    for header in options.ignore:
        if header not in every_header:
            raise unknown("column to ignore named", header, dict.fromkeys(every_header))
    for header in (header for name in options.kind if name not in every_header for header in name.split("+")):
        if header not in every_header:
            raise unknown("column for --kind named", header, dict.fromkeys(every_header))
    groups = [
        Group({source: column(source, *headers) for source, headers in _asked(text, inputs).items()}, asked=True)
        for text in options.match
    ]

    def free_columns(source: int) -> list[Column]:
        given = inputs[source]
        taken = {header for group in groups if source in group.columns for header in group.columns[source].headers}
        taken |= {*filter(None, [ids[source]]), *options.ignore, *our_columns(given)}
        columns = [column(source, header) for header in given.frame.columns if header not in taken]
        columns = [column for column in columns if column.kind != "unused"]
        return [column for column in columns if len(column.sample) or given.frame.is_empty()]

    for source, free in enumerate(in_context([free_columns(source) for source in range(len(inputs))], column)):
        free = gathered(free, partial(column, source))
        groups += [Group({source: left_over}) for left_over in _pair(groups, source, free)]
    for whole in _PARTS:
        _join_parts(groups, whole, column)
    for group in groups:
        group.asked |= any(column.stated for column in group.columns.values())
    return [group for group in groups if group.columns] + _keys(groups, inputs, ids)


def _keys(groups: list[Group], inputs: Sequence[Input], ids: Sequence[str | None]) -> list[Group]:
    """An id, with the unpaired column of each other source that shares most of its values."""
    if len(inputs) == 1 or not any(ids):
        return []
    taken = {
        header for group in groups if len(group.columns) > 1 for c in group.columns.values() for header in c.headers
    }
    home = next(source for source, id_ in enumerate(ids) if id_)
    values, headers = inputs[home].text(str(ids[home])).implode(), {home: str(ids[home])}
    for source, given in enumerate(inputs):
        free = [column for column in given.frame.columns if column not in taken and source != home]
        texts = [text for text in map(sample_of(given).text, free) if text.dtype == pl.String]
        shared, header = max(((text.is_in(values).sum(), text.name) for text in texts), default=(0, ""))
        headers |= {source: header} if shared and header in free else {}
    columns = {source: evolve(Column.of(inputs[source], (header,)), kind="key") for source, header in headers.items()}
    return [Group(columns)] if len(columns) > 1 and headers[home] not in taken else []


def _asked(text: str, inputs: Sequence[Input]) -> dict[int, tuple[str, ...]]:
    """`A=B` names a column per source, in order, or else the names that one attribute goes by."""
    known = [header for given in inputs for header in given.frame.columns]
    sides = [
        (side,) if side in known else tuple(side.split("+")) for side in ([text] if text in known else text.split("="))
    ]
    for header in (header for side in sides for header in side if header not in known):
        raise unknown("column to match named", header, dict.fromkeys(known))
    found = {}
    for source, given in enumerate(inputs):
        for side in [*sides[source : source + 1], *sides]:
            if source not in found and set(side) <= set(given.frame.columns):
                found[source] = side
    if set(found.values()) != set(sides) or len(found) < min(len(inputs), 2):
        raise BarmError(f"--match {text} does not pair one table with another; name a column of each, as in A=B")
    return found


def _pair(groups: list[Group], source: int, free: list[Column]) -> list[Column]:
    """Give this source's columns to the groups that they suit best, and return those left over."""
    named = {group.first.name.replace(" ", ""): group for group in reversed(groups) if source not in group.columns}
    for candidate in list(free):
        group = named.pop(candidate.name.replace(" ", ""), None)
        if group and not (
            _are_whole_and_part(group.first, candidate) and "person_name" in (group.first.kind, candidate.kind)
        ):
            group.columns[source] = candidate
            free.remove(candidate)
    open_groups = [group for group in groups if source not in group.columns]
    tried = product(_most_varied(open_groups), _most_varied(free))
    offers = [(_affinity(group.first, candidate), group, candidate) for group, candidate in tried]
    for affinity, group, candidate in sorted(offers, key=lambda offer: -offer[0]):
        if affinity >= 0.5 and source not in group.columns and candidate in free:
            group.columns[source] = candidate
            free.remove(candidate)
    return free


def _most_varied(columns: list[Sampled]) -> list[Sampled]:
    kept = set(sorted(columns, key=lambda column: -column.sample.n_unique())[:_MOST_UNPAIRED])
    return [column for column in columns if column in kept]


def _are_whole_and_part(one: Column, other: Column) -> bool:
    return one.kind != other.kind and (one.kind in _PARTS.get(other.kind, ()) or other.kind in _PARTS.get(one.kind, ()))


def _shared(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / max(len(part), 1)


def _are_words(shared: set[str]) -> bool:
    return 2 * sum(map(str.isalpha, shared)) > len(shared)


def _affinity(one: Column, other: Column) -> float:
    kinds = {one.kind, other.kind}
    if _are_whole_and_part(one, other):
        return 0  # `_join_parts` will see to them
    values = math.sqrt(_shared(one.words, other.words) * _shared(other.words, one.words))
    if len(kinds) > 1 and not any(kinds <= family for family in _FAMILIES):
        return 1.5 * values * _are_words(one.words & other.words)  # any two columns of numbers share some
    headers = _shared(set(one.name.split()), set(other.name.split()))
    hints = {kind_by_header(one.name), kind_by_header(other.name)}
    both_name_it = hints <= {"name", "title", "organisation", "person_name"}
    if not headers and ("number" in kinds or (len(one.words) < 4 and kinds <= {"category", "label"})):
        values = 0  # any two columns of small numbers, or of yes and no, share their values
    alike = 0.0 if len(kinds) > 1 else 0.5 if one.kind in _PARTICULAR or hints == kinds else 0.2
    alike += 0.4 * (kinds == {"year", "date"})  # a date has more words than its year, so few are shared
    return 1.5 * values + 0.3 * headers + alike + 0.3 * both_name_it


def _join_parts(groups: list[Group], whole: str, column: Callable[..., Column]) -> None:
    """Where one source has a full name or address and another has its parts, read the parts as one."""
    for group in [group for group in groups if group.columns and not group.asked and group.kind == whole]:
        for source in {source for other in groups for source in other.columns}:
            holders = [holder for holder in group.columns if holder != source]
            spare = [
                other
                for other in groups
                if holders and source in other.columns and not other.asked and not other.columns.keys() & set(holders)
                if other.columns[source].kind in _PARTS[whole]
            ]
            if whole == "address":
                spare = [
                    other
                    for other in spare
                    if _shared(other.columns[source].words, group.columns[holders[0]].words) > 0.25
                ]
            if not spare or (whole == "person_name" and source in group.columns):
                continue
            parts = [other.columns.pop(source) for other in [*spare, group] if source in other.columns]
            parts.sort(key=lambda part: _PARTS[whole].index(part.kind) if part.kind in _PARTS[whole] else 1)
            group.columns[source] = column(source, *(header for part in parts for header in part.headers))
