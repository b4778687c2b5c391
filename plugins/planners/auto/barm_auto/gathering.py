"""Columns that hold one kind of value between them: a home and a work phone, or a name and its aliases."""

from collections.abc import Callable

from attrs import evolve

from .columns import Column
from .vocabulary import ALIAS_WORDS, ORDINARY_WORDS, kind_by_header

_REACHING = ("email", "phone", "link")
_NUMBERED = ("identifier", "code")
_NAMING = ("person_name", "organisation", "title")


def gathered(columns: list[Column], join: Callable[..., Column]) -> list[Column]:
    """A source's columns, with those of which any one may agree read as one. `join(*headers)` does that."""
    families: dict[object, list[Column]] = {}
    name = _aliased(columns)
    for column in sorted(columns, key=lambda column: (column is not name, -len(column.sample), column.name)):
        family = name if name and (column is name or _holds_aliases(column)) else _family(column) or column
        families.setdefault(family, []).append(column)
    read = {
        first: evolve(
            join(*(each.headers[0] for each in (first, *rest))), kind=first.kind, stated=first.stated, alternatives=True
        )
        if rest
        else first
        for first, *rest in families.values()
    }
    return [_beside_a_volume(read[column], columns) for column in columns if column in read]


def _family(column: Column) -> tuple[str, ...] | None:
    """What a header says besides home, second and the like. So a fax and a manager's email stay apart."""
    words = [word.rstrip("0123456789") for word in column.name.split()]
    words = [word for word in words if word and word not in ORDINARY_WORDS]
    if column.kind in _REACHING:
        return column.kind, *(word for word in words if word == "fax" or kind_by_header(word) != column.kind)
    return (column.kind, *words) if column.kind in _NUMBERED and words and kind_by_header(column.name) else None


def _holds_aliases(column: Column) -> bool:
    return any(f" {phrase} " in f" {column.name.rstrip(' 0123456789')} " for phrase in ALIAS_WORDS)


def _aliased(columns: list[Column]) -> Column | None:
    """The column that any aliases are other names for."""
    names = [column for column in columns if column.kind in _NAMING and not _holds_aliases(column)]
    if any(column.kind == "surname" for column in columns):
        return None
    return max(names, key=lambda name: (kind_by_header(name.name) == "name", name.sample.n_unique()), default=None)


def _beside_a_volume(column: Column, columns: list[Column]) -> Column:
    """Beside authors and a volume, `number` is an issue and lone pages are first ones. Elsewhere a volume is a size."""
    kinds = {other.kind for other in columns}
    if not kinds & {"authors", "pages"}:
        return evolve(column, kind="number") if column.kind == "volume" else column
    if "volume" in kinds and column.name in ("number", "no", "issue"):
        return evolve(column, kind="issue")
    return evolve(column, kind="pages") if "volume" in kinds and kind_by_header(column.name) == "pages" else column
