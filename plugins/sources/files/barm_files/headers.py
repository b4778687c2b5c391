"""Tells a header from a first record, by the words that headers use and by the look of the cells beneath."""

import re
from collections.abc import Sequence
from importlib import resources
from statistics import fmean

_WORDS = frozenset(resources.files(__package__).joinpath("header_words.txt").read_text(encoding="utf-8").split())
_ENDINGS = ("name", "names", "id", "title", "address")
_PLAINLY = re.compile(r"id|(?i:(first|last|sur|full)?[ _]?name|title)")  # no record says this
_MARKED = re.compile(r"[\d@]")  # as numbers, dates, codes and email addresses are, and few headers


def names_a_column(cell: str) -> bool:
    """`Company`, `first_name` and `Legal entity name` do. `Kestrel Company` does not."""
    if "@" in cell or re.match(r"\W*\d", cell):
        return False
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower())
    if not words:
        return False
    return (len(words) < 4 and words[-1] in _ENDINGS) or fmean(word in _WORDS for word in words) > 0.5


def is_header(first: Sequence[str], body: Sequence[Sequence[str]]) -> bool | None:
    """Whether the first row is a header or a record. None if it could be either.

    Each cell has a vote, since a record may hold a word such as Price or Street too.
    """
    if not body or any(_PLAINLY.fullmatch(cell.strip()) for cell in first):
        return True
    body = [row for row in body if row != first]  # as in files joined end to end
    beneath = ([cell.strip() for row in body for cell in row[at : at + 1] if cell.strip()] for at in range(len(first)))
    columns = [(top.strip(), cells) for top, cells in zip(first, beneath, strict=True) if top.strip()]
    named = [(top, cells) for top, cells in columns if names_a_column(top) and top not in cells]
    plainly = any(not _could_be_value(*column) for column in named)
    if len(first) == 1:
        if named:
            return plainly or None
        return False if any(_belongs(*column) or _passes_for(*column) for column in columns) else None
    series = _series([top for top, _ in columns])
    for_header = sum(column in named or _stands_out(*column) for column in columns)
    for_record = sum(
        1 + bool(_MARKED.search(top)) for top, cells in columns if top not in series and _belongs(top, cells)
    )
    if for_record > for_header or (
        not for_header and any(_belongs(*column) for column in columns) and "0" not in series
    ):
        return False
    sure = plainly or for_header > 1 or any(_stands_out(*column) for column in columns)
    return True if sure and for_header > 2 * for_record else None


def _series(tops: list[str]) -> list[str]:
    """Figures that head columns are years, or count the columns."""
    figures = [top for top in tops if _MARKED.search(top)]
    are_years = all(re.fullmatch(r"(19|20)\d\d", top) for top in figures)
    return figures if are_years or (len(figures) > 1 and figures == [str(n) for n in range(len(figures))]) else []


def _could_be_value(top: str, cells: list[str]) -> bool:
    """`Price` above `Holm`, or `Ohio State University` above other names. `Company Name` could not."""
    return top.isascii() and not re.search(r"(?i)name|\bid\b", top) and _passes_for(top, cells)


def _shape(cell: str) -> str:
    """`Orla Venn` and `Wu Zhao` are both `Aa Aa`, and `S1001` is `A9`."""
    kinds = (
        "9" if sign.isdigit() else "A" if sign.isupper() else "a" if sign.isalpha() else sign for sign in cell[:80]
    )
    return "@" if "@" in cell else re.sub(r"(.)\1+", r"\1", "".join(kinds))


def _stands_out(top: str, cells: list[str]) -> bool:
    """A word above figures, a figure above words, or lower case above capitals."""
    if not cells:
        return False
    marked = fmean(bool(_MARKED.search(cell)) for cell in cells)
    differs = marked == 0 if _MARKED.search(top) else marked > 0.9
    return differs or (top.islower() and not any(cell.islower() for cell in cells))


def _belongs(top: str, cells: list[str]) -> bool:
    """It is one of its column's values, or a figure spelt as they are."""
    return top in cells or (bool(_MARKED.search(top)) and _shape(top) in map(_shape, cells))


def _passes_for(top: str, cells: list[str]) -> bool:
    """In a single column, only the look of the words can say. One word in lower case is how programs name things."""
    if re.fullmatch(r"[a-z_]+|.*[?:]", top):
        return False
    return _shape(top) in map(_shape, cells) or (top.count(" ") > 1 and any(" " in cell for cell in cells))
