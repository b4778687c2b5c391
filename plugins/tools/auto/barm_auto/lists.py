"""Cells that hold lists: real ones, or text as JSON, Python, numpy and PostgreSQL write them."""

import json
import re
from contextlib import suppress

import polars as pl

from .vocabulary import PLACEHOLDERS

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_ITEM, _BARE = rf"(?:{_QUOTED}|-?[0-9.]+|null|None|nan)", r"""[^\s,"{}]+"""
WRITTEN_LIST = rf"^(?:\[\s*(?:{_ITEM}[,\s]*)*\]|\{{(?:(?:{_QUOTED}|{_BARE}),?)*\}})$"


def parsed(written: pl.Series) -> pl.Series:
    """The items of cells that match `WRITTEN_LIST`."""
    items = written.str.slice(1).str.head(-1).str.extract_all(rf"{_QUOTED}|{_BARE}")
    return pl.Series([list(map(_unquoted, cell)) for cell in items.to_list()], dtype=pl.List(pl.String))


def _unquoted(item: str) -> str:
    if not re.fullmatch(_QUOTED, item):
        return item
    if "\\" in item:
        with suppress(ValueError):  # an escape that JSON does not have stays as it is
            return str(json.loads(f'"{item[1:-1]}"'.replace("\\'", "'")).encode(errors="replace").decode())
    return item[1:-1]


def as_cell(lists: pl.Series, first_only: bool) -> pl.Series:
    """Each list as a person would type it."""
    item = pl.element().str.strip_chars()
    items = lists.list.eval(item.filter(~item.str.to_lowercase().is_in(["", *PLACEHOLDERS])))
    return items.list.first() if first_only else items.list.join("; ").replace("", None)
