"""What the other columns say of a column's kind."""

import re
from collections.abc import Callable

from attrs import evolve

import barm_textkit as textkit

from .columns import Column
from .kinds import FEW, known_given
from .vocabulary import DATE_PARTS, has_role, kind_by_header

_NAME_PARTS = {"given_name", "surname"}
_DATE_SPANS = (1500, 2100, 1), (1, 12, 11), (1, 31, 20)  # lowest, highest, and the fewest distinct values
_A_GENERATION = 25  # years: the dates of people's visits or orders seldom spread so far, and their births do


def in_context(sources: list[list[Column]], join: Callable[..., Column]) -> list[list[Column]]:
    """Each source's columns, with their kinds corrected. `join(source, *headers)` reads several columns as one."""
    sources = [
        _with_whole_dates(_with_both_parts(_with_a_given_name(columns)), join, source)
        for source, columns in enumerate(sources)
    ]
    kinds = {column.kind for columns in sources for column in columns if not has_role(column.name)}
    if kinds & {*_NAME_PARTS, "birth_date", "gender"}:
        sources = list(map(_with_a_person, sources))
    elif kinds & {"coordinate", "point", "price"}:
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


def _with_a_given_name(columns: list[Column]) -> list[Column]:
    """Where nothing else could name the rows, a few known given names among a column's single words are enough."""
    if any(column.kind in ("title", "organisation", "person_name", *_NAME_PARTS) for column in columns):
        return columns
    words = [
        c
        for c in columns
        if c.kind in ("label", "category") and not kind_by_header(c.name) and c.sample.n_unique() >= FEW
    ]
    likeliest = max(words, key=lambda column: known_given(column.sample), default=None)
    is_given = len(words) > 1 and likeliest and known_given(likeliest.sample) > 0.2
    return _with_kind(columns, likeliest if is_given else None, "given_name")


def _with_both_parts(columns: list[Column]) -> list[Column]:
    """`name` beside `surname` is the given name, and `Name` beside `Vorname` the surname.

    With no such header, the surname is the varied column that most often holds one word.
    """
    given = sorted((column for column in columns if column.kind == "given_name"), key=lambda c: -len(c.sample))
    for second in given[1:2]:
        columns = _with_kind(columns, second if _is_sparse(second, columns) else None, "middle_name")
    lacking, name = _NAME_PARTS - {column.kind for column in columns}, _called_name(columns)
    if len(lacking) == 1 and name and 2 * name.sample.str.contains(" ").sum() < len(name.sample):
        return _with_kind(columns, name, lacking.pop())
    if lacking == {"surname"} and not name:
        possible = [column for column in columns if _may_be_surname(column, columns)]
        return _with_kind(
            columns, min(possible, key=lambda c: c.sample.str.contains(" ").sum(), default=None), "surname"
        )
    return columns


def _is_sparse(column: Column, columns: list[Column]) -> bool:
    return 2 * len(column.sample) < max(len(other.sample) for other in columns)


def _may_be_surname(column: Column, columns: list[Column]) -> bool:
    unnamed = column.kind == "label" and not kind_by_header(column.name)
    return unnamed and column.sample.n_unique() >= FEW and not _is_sparse(column, columns)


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
        is_named = bool(re.search(DATE_PARTS[part], column.name))
        return is_named and column.sample.str.contains(shapes[part]).sum() > 0.7 * len(column.sample)

    parts = [column for part in shapes for column in [c for c in columns if holds(c, part)][:1]]
    if len(set(parts)) < len(shapes):
        parts = _date_by_values(columns)
    if not parts:
        return columns
    of_birth = any(re.search(DATE_PARTS["birth"], part.name) for part in parts)
    date = evolve(join(source, *(part.headers[0] for part in parts)), kind="birth_date" if of_birth else "date")
    return [date if column is parts[0] else column for column in columns if column not in parts[1:]]


def _date_by_values(columns: list[Column]) -> list[Column]:
    """The one column of years, the one of the numbers up to 12 and the one of those up to 31; or none."""

    def runs(column: Column, low: int, high: int, fewest: int) -> bool:
        numbers = column.sample.str.strip_suffix(".0").str.to_integer(strict=False)
        inside = numbers.filter(numbers.is_between(low, high))
        return len(inside) > 0.9 * len(numbers) and inside.n_unique() >= fewest

    if not any(column.kind == "year" for column in columns):
        return []
    parts: list[Column] = []
    for span in _DATE_SPANS:
        fitting = [column for column in columns if column not in parts and runs(column, *span)]
        if len(fitting) != 1:
            return []
        parts += fitting
    return parts
