"""What the other columns say of a column's kind."""

import re
from collections.abc import Callable

from attrs import evolve

import barm_textkit as textkit

from .columns import Column
from .kinds import known_given
from .vocabulary import DATE_PARTS, has_role, kind_by_header

_NAME_PARTS = {"given_name", "surname"}
_A_GENERATION = 25  # years: the dates of people's visits or orders seldom spread so far, and their births do


def in_context(sources: list[list[Column]], join: Callable[..., Column]) -> list[list[Column]]:
    """Each source's columns, with their kinds corrected. `join(source, *headers)` reads several columns as one."""
    sources = [_with_whole_dates(_with_both_parts(columns), join, source) for source, columns in enumerate(sources)]
    kinds = {column.kind for columns in sources for column in columns if not has_role(column.name)}
    if kinds & {*_NAME_PARTS, "birth_date", "gender"}:
        sources = list(map(_with_a_person, sources))
    elif kinds & {"coordinate", "price"}:
        sources = list(map(_with_a_thing, sources))
    if any(
        column.kind in ("person_name", *_NAME_PARTS) and not has_role(column.name)
        for columns in sources
        for column in columns
    ):
        sources = list(map(_with_a_birth_date, sources))
    return sources


def _called_name(columns: list[Column]) -> Column | None:
    return next((column for column in columns if kind_by_header(column.name) == "name"), None)


def _with_kind(columns: list[Column], chosen: Column | None, kind: str) -> list[Column]:
    return [evolve(column, kind=kind) if column is chosen else column for column in columns]


def _with_both_parts(columns: list[Column]) -> list[Column]:
    """`name` beside `surname` is the given name, and `Name` beside `Vorname` the surname."""
    lacking, name = _NAME_PARTS - {column.kind for column in columns}, _called_name(columns)
    if len(lacking) == 1 and name and 2 * name.sample.str.contains(" ").sum() < len(name.sample):
        return _with_kind(columns, name, lacking.pop())
    return columns


def _with_a_person(columns: list[Column]) -> list[Column]:
    """Where the tables are about people, a column called `name` holds theirs, in whatever language."""
    if any(column.kind in ("person_name", *_NAME_PARTS) for column in columns):
        return columns
    name = _called_name(columns)
    return _with_kind(columns, name if name and name.kind == "title" else None, "person_name")


def _with_a_thing(columns: list[Column]) -> list[Column]:
    """Beside prices or coordinates, a few short names that only have the shape of people's are things'."""
    name = _called_name(columns)
    unproven = name and name.kind == "person_name" and known_given(name.sample) < 0.2
    return _with_kind(columns, name if unproven else None, "title")


def _with_a_birth_date(columns: list[Column]) -> list[Column]:
    def spread(column: Column) -> float:
        years = textkit.parse_dates(column.sample)["year"]
        return (years.quantile(0.9) or 0) - (years.quantile(0.1) or 0)

    dates = [column for column in columns if column.kind == "date"]
    if not dates or any(column.kind == "birth_date" for column in columns):
        return columns
    widest = max(dates, key=spread)
    return _with_kind(columns, widest if spread(widest) >= _A_GENERATION else None, "birth_date")


def _with_whole_dates(columns: list[Column], join: Callable[..., Column], source: int) -> list[Column]:
    """A year, a month and a day in columns of their own are read as one date."""
    shapes = {"year": r"^\d{4}(\.0)?$", "month": r"^(\d\d?(\.0)?|\p{L}+)$", "day": r"^\d\d?(\.0)?$"}

    def holds(column: Column, part: str) -> bool:
        fitting = column.sample.str.contains(shapes[part]).sum()
        return bool(re.search(DATE_PARTS[part], column.name)) and fitting > 0.7 * len(column.sample)

    parts = [column for part in shapes for column in [c for c in columns if holds(c, part)][:1]]
    if len(set(parts)) < len(shapes):
        return columns
    of_birth = any(re.search(DATE_PARTS["birth"], part.name) for part in parts)
    date = evolve(join(source, *(part.headers[0] for part in parts)), kind="birth_date" if of_birth else "date")
    return [date if column is parts[0] else column for column in columns if column not in parts[1:]]
