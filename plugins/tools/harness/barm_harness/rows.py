"""What an experiment finds, as data that every kind of output can show."""

from collections.abc import Sequence
from typing import Literal, Self

from attrs import evolve, field, frozen

from barm_core import Floats, Plan

from .bootstrap import Difference, Figure
from .cost import Cost


@frozen(eq=False)
class Row:
    """One contender. It is ranked by its `score`, among the rows of its `group`.

    `verdict` is best, baseline, better, tie, worse or failed, or empty for a row that cannot be ranked.
    """

    name: str
    setting: str = ""
    group: str = ""
    figures: dict[str, float] = field(factory=dict)
    score: Figure | None = field(default=None, repr=False)
    cost: Cost | None = None
    note: str = ""
    verdict: str = ""
    against: str = ""
    difference: Difference | None = None
    plugins: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # kind and name
    plan: Plan | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.setting})" if self.setting else self.name

    def set_against(self, other: Self, own_verdict: str) -> Self:
        if self is other:
            return evolve(self, verdict=own_verdict)
        if self.score and other.score and (difference := self.score - other.score):
            return evolve(self, verdict=difference.verdict, against=other.label, difference=difference)
        return self


def ranked(rows: Sequence[Row]) -> list[Row]:
    """Each group from its best row down, every row set against that one. Of equals, the earlier comes first."""
    ordered = []
    for group in dict.fromkeys(row.group for row in rows):
        rivals = sorted((row for row in rows if row.group == group), key=_rank)
        ordered += [row.set_against(rivals[0], "best") if row.score else row for row in rivals]
    return ordered


def _rank(row: Row) -> float:
    return -round(row.score.value, 6) if row.score else 1 + (row.verdict == "failed")


@frozen(eq=False)
class Series:
    """A `line` has its points marked, a `curve` has not, and an `aside` is faint. One name has one colour."""

    name: str
    x: Sequence[float] | Floats
    y: Sequence[float] | Floats
    style: Literal["line", "curve", "points", "baseline", "aside"] = "points"
    labels: Sequence[str] = ()  # of the points, shown where there is room


@frozen(eq=False)
class Chart:
    title: str
    caption: str
    x: str
    y: str
    series: list[Series]
    log_x: bool = False
    x_counts: bool = False  # otherwise a linear axis shows shares


@frozen
class Heading:
    """A column of figures: its `key` in `Row.figures`, and how to show it."""

    key: str
    title: str
    format: str = ".1%"
    minor: bool = False  # a narrow terminal leaves it out


@frozen(eq=False)
class Section:
    """One experiment's table. `labels` titles the rows' name, setting and group, and `score` what ranks them."""

    key: str
    title: str
    method: str
    labels: tuple[str, str, str]
    score: str
    headings: tuple[Heading, ...]
    rows: list[Row]
    charts: list[Chart] = field(factory=list)
    crossed: bool = False  # whether every name meets every setting, so that the scores form a grid

    @property
    def groups(self) -> dict[str, list[Row]]:
        return {name: [row for row in self.rows if row.group == name] for name in (row.group for row in self.rows)}

    def row(self, name: str, setting: str = "", group: str = "") -> Row | None:
        return next((row for row in self.rows if (row.name, row.setting, row.group) == (name, setting, group)), None)
