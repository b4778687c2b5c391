"""Finds the separator and the header from the first rows of a file."""

import csv
import re
from collections.abc import Sequence
from statistics import fmean, median_high

from attrs import evolve, frozen

from barm_core import BarmError

from .headers import is_header, names_a_column

SAMPLE_LINES = 200
SEPARATORS = ",;\t|"
NO_SEPARATOR = "\0"  # for a file of one column: text never holds it
_FIGURE = re.compile(r"\s*\S*\d\S*\s*")  # a number, date or code


def reach(cells: Sequence[str]) -> int:
    """How many cells a row has, up to the last that is not blank."""
    return next((len(cells) - place for place, cell in enumerate(reversed(cells)) if cell.strip()), 0)


@frozen
class Row:
    """`spaced` says that its separators read as punctuation, as in `Holm, Petra`."""

    cells: list[str]
    lines: range
    spaced: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]

    @property
    def worded(self) -> bool:
        return not any(cell[:1].isdigit() for cell in self.cells)


@frozen
class Layout:
    """One way to read the first rows that are not empty."""

    separator: str
    titles: list[Row]
    header: Row
    body: list[Row]
    sure: bool = True

    @property
    def skip(self) -> int:
        """The number of lines above the header."""
        return self.header.lines.start

    @property
    def width(self) -> int:
        return len(self.header.cells)

    @property
    def fitting(self) -> int:
        """How many rows of the body have the header's columns."""
        named = reach(self.header.cells)
        return sum(named <= len(row.cells) and reach(row.cells) <= self.width for row in self.body)

    @property
    def splits(self) -> bool:
        return not self.body or fmean(len(row.cells) > 1 for row in self.body) >= 0.75

    @property
    def has_header(self) -> bool | None:
        return is_header(self.header.cells, [row.cells for row in self.body])

    @property
    def has_second_header(self) -> bool:
        """Whether the header's cells span groups of columns, which the next row names one by one."""
        if not self.body or len(lower := self.body[0].cells) < self.width:
            return False
        upper = [cell.strip() for cell in self.header.cells]
        spanned = [at for at in range(1, self.width) if not upper[at] and lower[at].strip() and any(upper[:at])]
        grouped = {*spanned, *(at - 1 for at in spanned)}
        rest = [lower[at].strip() in ("", upper[at]) for at in range(self.width) if at not in grouped]
        if not spanned or not all(rest):
            return False
        names = [cell if at in grouped else "" for at, cell in enumerate(lower)]
        verdict = is_header(names, [row.cells for row in self.body[1:]])
        return bool(verdict or (verdict is None and rest))

    @property
    def is_punctuation(self) -> bool:
        """Whether the separator is only that, as under `Company, legal name` or in a bare list of `Holm, Petra`."""
        return self.header.spaced and (not self.splits or (self.width == 2 and not self.has_header))

    @property
    def heads_figures(self) -> bool:
        """Whether a column of figures has a word above it, as only a header does."""
        columns = ([cell for row in self.body for cell in row.cells[at : at + 1] if cell] for at in range(self.width))
        return any(
            cells and all(map(_FIGURE.fullmatch, cells)) and re.fullmatch(r"\D+", name)
            for name, cells in zip(self.header.cells, columns, strict=True)
        )

    @property
    def merit(self) -> tuple[float, int, bool, int]:
        share = (self.fitting + 1) / (len(self.titles) + 1 + len(self.body))
        return share, -len(self.titles), not self.header.spaced, self.width


def find_layout(lines: Sequence[str], name: str, usual: str) -> Layout:
    """The reading of these first lines that makes the most regular table. The `usual` separator wins a tie."""
    declared = re.fullmatch(r'"?sep=([\t -~])"?\1*\r?\n?', lines[0], re.IGNORECASE)
    if declared:
        lines = ["", *lines[1:]]
    splits = {mark: _rows(lines, mark) for mark in (declared[1] if declared else usual + SEPARATORS)}
    if not all(splits.values()):
        raise BarmError(f"{name} is empty; name a file with a header row")
    layouts = [_layout(rows, separator) for separator, rows in splits.items()]
    tables = [layout for layout in layouts if layout.width > 1 and not layout.is_punctuation]
    untitled = [table for table in tables if not table.titles]
    if any(table.header.worded and table.splits and not table.header.spaced for table in untitled):
        tables = untitled  # a good header under one separator is no title under another
    if not tables:
        return _one_column(_rows(lines, NO_SEPARATOR))
    best = max(tables, key=lambda table: table.merit)
    if not best.sure:
        raise BarmError(
            f"{name}: the row on line {best.skip + 1} has more cells than those above; if they are a title, remove "
            f"them; if not, name every column, and put quotes round cells that hold {best.separator!r}"
        )
    return best


def sheet_layout(cells: dict[int, list[str]], name: str) -> Layout:
    """The same for a sheet's first rows that are not empty, by their numbers from 0."""
    rows = [Row(row, range(at, at + 1), False) for at, row in cells.items()]
    layout = _layout(rows, NO_SEPARATOR) if len(rows[0].cells) > 1 else _one_column(rows)
    if not layout.sure:
        raise BarmError(
            f"{name}: row {layout.skip + 1} has more cells than those above; if they are a title, remove them; "
            "if not, name every column"
        )
    return layout


def _one_column(rows: list[Row]) -> Layout:
    """A title has no fewer cells than the header here, so only the header's words give it away."""
    top = next((at for at, row in enumerate(rows[1:4], 1) if names_a_column(row.cells[0])), 0)
    set_apart = top and rows[top].lines.start > rows[top - 1].lines.stop
    is_sure = top == 1 and is_header(rows[1].cells, [row.cells for row in rows[2:]])
    if not set_apart and (not is_sure or names_a_column(rows[0].cells[0])):
        top = 0
    return Layout(NO_SEPARATOR, rows[:top], rows[top], rows[top + 1 :])


def _rows(lines: Sequence[str], separator: str) -> list[Row]:
    rows, start = [], 0
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if reach(cells):
            spaced = separator in ",;" and lines[start].count(separator) == lines[start].count(f"{separator} ")
            rows.append(Row(cells, range(start, reader.line_num), spaced))
        start = reader.line_num
    return rows


def _layout(rows: list[Row], separator: str) -> Layout:
    """Odd rows at the top may be a title, or a header over cells that hold the separator. A title needs evidence."""
    top = _first_full_row(rows)
    plain, titled = Layout(separator, [], rows[0], rows[1:]), Layout(separator, rows[:top], rows[top], rows[top + 1 :])
    if not top or not titled.splits:
        return plain
    header, widest = titled.header, max(reach(title.cells) for title in titled.titles)
    if header.worded and titled.heads_figures:
        return titled
    if header.spaced:
        return plain
    if all(map(names_a_column, header.filled)):
        return titled
    set_apart, regular = titled.skip > rows[top - 1].lines.stop, titled.fitting >= 0.9 * len(titled.body)
    if widest * 2 <= titled.width and (set_apart or (header.worded and regular and titled.width > 2)):
        return titled
    return evolve(titled, sure=False) if widest == 1 and regular else plain


def _first_full_row(rows: list[Row]) -> int:
    """A title is short, or prose. A row that names groups of columns is sparse."""
    usual_reach = max(median_high(reach(row.cells) for row in rows), min(reach(rows[-1].cells), 2))
    usual_filled, usually_spaced = median_high(len(row.filled) for row in rows), median_high(row.spaced for row in rows)
    full = (
        reach(row.cells) >= usual_reach and len(row.filled) > usual_filled / 2 and (usually_spaced or not row.spaced)
        for row in rows
    )
    return next((place for place, is_full in enumerate(full) if is_full), 0)
