"""Finds the separator and the header from the first rows of a file."""

import csv
import re
from collections.abc import Sequence
from itertools import count
from statistics import fmean, median_high

from attrs import evolve, frozen

from barm_core import BarmError

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\0"  # for a file of one column: text never holds it
_FIGURE = re.compile(r"\S*\d\S*")  # a number, date or code


@frozen
class Layout:
    """The header starts after `skip` lines. `titles` are the lines among those that say something."""

    separator: str
    skip: int
    titles: tuple[str, ...] = ()


def reach(cells: Sequence[str]) -> int:
    """How many cells a row has, up to the last that is not blank."""
    return next((len(cells) - place for place, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def distinct(names: Sequence[str]) -> list[str]:
    """A name that repeats takes the first free number: `phone`, `phone_2`."""
    taken, given = set(names), dict[str, None]()
    for name in names:
        if name in given:
            name = next(free for number in count(2) if (free := f"{name}_{number}") not in taken)
            taken.add(name)
        given[name] = None
    return list(given)


@frozen
class _Trial:
    """The rows that are not empty under one separator, the line that each starts on, and which is the header."""

    separator: str
    rows: list[list[str]]
    starts: list[int]
    ends: list[int]
    top: int = 0

    @classmethod
    def of(cls, lines: Sequence[str], separator: str) -> "_Trial":
        trial, start = cls(separator, [], [], []), 0
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for row in reader:
            if reach(row):
                trial.rows.append(row)
                trial.starts.append(start)
                trial.ends.append(reader.line_num)
            start = reader.line_num
        return trial

    @property
    def header(self) -> list[str]:
        return self.rows[self.top]

    @property
    def body(self) -> list[list[str]]:
        return self.rows[self.top + 1 :]

    @property
    def fit(self) -> float:
        """The share of all rows that have the header's columns."""
        least, most = reach(self.header), len(self.header)
        return sum(least <= len(row) and reach(row) <= most for row in self.rows[self.top :]) / len(self.rows)

    @property
    def splits(self) -> bool:
        return not self.body or fmean(len(row) > 1 for row in self.body) >= 0.75

    @property
    def heads_figures(self) -> bool:
        """Whether a column of figures has a word above it, as only a header does."""
        columns = ([cell for row in self.body for cell in row[at : at + 1] if cell] for at in range(len(self.header)))
        return any(
            cells and all(_FIGURE.fullmatch(cell.strip()) for cell in cells) and re.fullmatch(r"\D+", name)
            for name, cells in zip(self.header, columns, strict=True)
        )


def find_layout(lines: Sequence[str], name: str, usual: str) -> Layout:
    """The reading of these first lines that makes the most regular table. The `usual` separator wins a tie."""
    declared = re.fullmatch(r'"?sep=([\t -~])"?\1*\r?\n?', lines[0], re.IGNORECASE)
    if declared:
        lines = ["", *lines[1:]]
    separators = declared[1] if declared else dict.fromkeys(usual + SEPARATORS)
    trials = [_Trial.of(lines, separator) for separator in separators]
    if not all(trial.rows for trial in trials):
        raise BarmError(f"{name} is empty; name a file with a header row")
    readings = [_with_header(trial, lines) for trial in trials]
    tables = [(trial, sure) for trial, sure in readings if len(trial.header) > 1 and _separates(trial, lines)]
    if not tables:
        return Layout(NO_SEPARATOR, trials[0].starts[0])
    best, sure = max(tables, key=lambda table: _merit(table[0], lines))
    if not sure:
        raise BarmError(
            f"{name}: the row on line {best.starts[best.top] + 1} has more cells than those above; if they are a "
            "title, remove them; if not, name every column, and put quotes round cells that hold "
            f"{best.separator!r}"
        )
    titles = tuple(lines[start].strip(f"{best.separator}\r\n ") for start in best.starts[: best.top])
    return Layout(best.separator, best.starts[best.top], titles)


def _merit(trial: _Trial, lines: Sequence[str]) -> tuple[float, int, bool, int]:
    return trial.fit, -trial.top, not _spaced(trial, lines), len(trial.header)


def _spaced(trial: _Trial, lines: Sequence[str]) -> bool:
    """Whether the header's separators read as punctuation, as in `Holm, Petra`."""
    line = lines[trial.starts[trial.top]]
    return trial.separator in ",;" and line.count(trial.separator) == line.count(f"{trial.separator} ")


def _separates(trial: _Trial, lines: Sequence[str]) -> bool:
    return trial.splits or not _spaced(trial, lines)


def _with_header(trial: _Trial, lines: Sequence[str]) -> tuple[_Trial, bool]:
    """The trial with its header found, and whether that is sure.

    Short rows at the top may be a title, or a header over cells that hold the separator. A title needs evidence.
    """
    typical = max(median_high(map(reach, trial.rows)), min(reach(trial.rows[-1]), 2))
    filled = [sum(bool(cell.strip()) for cell in row) for row in trial.rows]
    half = median_high(filled) / 2  # a row that names groups of columns is long but sparse
    full = (at for at, row in enumerate(trial.rows) if reach(row) >= typical and filled[at] > half)
    lower = evolve(trial, top=next(full, 0))
    if not lower.top or not lower.splits:
        return trial, True
    worded = not any(cell[:1].isdigit() for cell in lower.header)
    if worded and lower.heads_figures:
        return lower, True
    if _spaced(lower, lines):
        return trial, True
    widest = max(map(reach, trial.rows[: lower.top]))
    short, set_apart = widest * 2 <= len(lower.header), trial.starts[lower.top] > trial.ends[lower.top - 1]
    regular = evolve(lower, rows=trial.rows[lower.top :], top=0).fit >= 0.9
    if short and (set_apart or (worded and regular and len(lower.header) > 2)):
        return lower, True
    return (lower, False) if widest == 1 and regular else (trial, True)
