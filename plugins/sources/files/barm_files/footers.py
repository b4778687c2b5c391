"""Totals and notes, which a spreadsheet has below its records."""

import math
import re
from functools import reduce
from operator import or_

import polars as pl

_LAST = 8  # rows that a footer may have, empty ones included
_TOTAL = (
    r"(?i)^\s*(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|totalt|sum|summe|summa|gesamt|gesamtsumme|gesamtergebnis"
    r"|zwischensumme|total général|итого|合計|合计)\s*(?::|\(.*\))?\s*$"
)
_PROSE = re.compile(r"^\*|[^\W\d]{4}(?::| .*\d|(?: \S+){3})")  # a footnote, `Source: ...`, `Printed 1 May`, a sentence
_AMOUNT = re.compile(r"[^\w@]*\d[\d\s.,'’]*[^\w@]*")


def footer_rows(body: pl.DataFrame, empty: pl.Series) -> list[int]:
    """A last row of totals with its subtotals, and lines of prose below that row or below an empty one."""
    start = max(body.height - _LAST, 0)
    blanks = set(empty.filter(empty >= start))
    rows = [row for row in range(start, body.height) if row not in blanks]
    notes: list[int] = []
    while len(rows) > 1 and body.width > 1 and _is_prose(_cells(body, rows[-1])):
        notes.insert(0, rows.pop())
    if rows and _is_total(body, rows[-1], empty):
        return [*_subtotals(body.head(rows[-1])), rows[-1], *notes]
    is_set_apart = notes and notes[0] - 1 in blanks and len(_cells(body, rows[-1])) > 1
    return notes if is_set_apart and len(empty) <= _LAST and _fills_others(body.head(notes[0]), empty) else []


def _cells(body: pl.DataFrame, row: int) -> dict[int, str]:
    return {at: text for at, cell in enumerate(body.row(row)) if cell is not None and (text := str(cell).strip())}


def _is_prose(cells: dict[int, str]) -> bool:
    return list(cells) == [0] and bool(_PROSE.search(cells[0])) and not re.match(_TOTAL, cells[0])


def _fills_others(records: pl.DataFrame, empty: pl.Series) -> bool:
    """Whether every record has more than a first cell, so that a row with no more is none."""
    has_more = reduce(or_, map(_filled, records.get_columns()[1:]))
    return (~has_more).sum() <= (empty < records.height).sum()


def _filled(column: pl.Series) -> pl.Series:
    return (column.alias("").cast(pl.String).str.strip_chars() != "").fill_null(False)


def _labelled(cells: dict[int, str]) -> bool | None:
    """Whether a row of figures is called a total. None if it holds any other word."""
    words = [text for text in cells.values() if not _AMOUNT.fullmatch(text)]
    return bool(words) if len(words) < 2 and all(re.match(_TOTAL, word) for word in words) else None


def _is_total(body: pl.DataFrame, row: int, empty: pl.Series) -> bool:
    """Total is also a company. So a figure must add its column up, or the row lack what every record has."""
    cells, above = _cells(body, row), body.head(row)
    if row < 2 or body.width < 2 or (labelled := _labelled(cells)) is None:
        return False
    records = row - int((empty < row).sum()) - len(_subtotals(above))
    lacking = any(at not in cells and _filled(column).sum() >= records for at, column in enumerate(above))
    adds_up = any(_adds_up(above.to_series(at), text, records) for at, text in cells.items())
    return (lacking or adds_up) if labelled else (lacking and adds_up and 0 not in cells)


def _adds_up(column: pl.Series, total: str, records: int) -> bool:
    """Under either sign for decimals."""
    texts = pl.concat([column.alias("").cast(pl.String), pl.Series("", [total])])
    for point in ".,":
        numbers = texts.str.replace_all(rf"[^\d{point}-]", "").str.replace(",", ".").cast(pl.Float64, strict=False)
        if numbers[-1] and (numbers[-1] == records or math.isclose(numbers[:-1].sum(), numbers[-1], rel_tol=1e-4)):
            return True
    return False


def _subtotals(records: pl.DataFrame) -> list[int]:
    """Rows that are called totals, with a gap where a record has words."""
    texts = [column.alias("") for column in records.get_columns()[:3] if column.dtype == pl.String]
    called = sorted({row for column in texts for row in column.str.contains(_TOTAL).arg_true()})
    return [row for row in called if _labelled(cells := _cells(records, row)) and len(cells) < records.width]
