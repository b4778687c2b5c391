"""Cells that hold lists: real ones, or text as JSON, Python, numpy and PostgreSQL write them."""

import json
import re

import polars as pl

from ..vocabulary import PLACEHOLDERS

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_ITEM, _BARE = rf"(?:{_QUOTED}|-?[0-9.]+|null|None|nan)", r"""[^\s,"{}]+"""
_JSON_FOR = {"\\'": "'", '"': '\\"', "\\x": "\\u00"}  # Python's escapes
WRITTEN_LIST = rf"^(?:\[\s*(?:{_ITEM}[,\s]*)*\]|\{{(?:(?:{_QUOTED}|{_BARE}),?)*\}})$"


def parsed(written: pl.Series) -> pl.Series:
    """The items of cells that match `WRITTEN_LIST`."""
    items = written.str.slice(1).str.head(-1).str.extract_all(rf"{_QUOTED}|{_BARE}")
    return pl.Series([list(map(_unquoted, cell)) for cell in items.to_list()], dtype=pl.List(pl.String))


def _unquoted(item: str) -> str:
    if not re.fullmatch(_QUOTED, item):
        return item
    if "\\" not in item:
        return item[1:-1]
    as_json = re.sub(r'\\.|"', lambda sign: _JSON_FOR.get(sign[0], sign[0]), item[1:-1])
    try:
        return str(json.loads(f'"{as_json}"')).encode(errors="replace").decode()  # half a surrogate pair is not text
    except ValueError:
        return item[1:-1]


def as_cell(lists: pl.Series, first_only: bool) -> pl.Series:
    """Each list as a person would type it."""
    item = pl.element().str.strip_chars()
    items = lists.list.eval(item.filter(~item.str.to_lowercase().is_in(["", *PLACEHOLDERS])))
    return items.list.first() if first_only else items.list.join("; ").replace("", None)
