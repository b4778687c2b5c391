"""A row's figures as people read them, in the terminal and on the page alike."""

import math

from ..bootstrap import ROUNDING, Difference
from ..rows import Row, Section

INTERVALS = (
    "Differences are in points out of 100, with a 95% interval from a paired bootstrap over entities. "
    "A tie is an interval that includes zero."
)


def titles(section: Section) -> list[str]:
    return [*(heading.title for heading in section.headings), *(["Time", "Memory"] if _costed(section) else [])]


def _costed(section: Section) -> bool:
    return any(row.cost for row in section.rows)


def figures(section: Section, row: Row) -> list[str]:
    values = [(row.figures.get(heading.key, math.nan), heading.format) for heading in section.headings]
    shown = ["–" if math.isnan(value) else format(value, style) for value, style in values]
    if not row.cost:
        return [*shown, "–", "–"] if _costed(section) else shown
    seconds = f"{row.cost.seconds:.2f} s" if row.cost.seconds >= 0.1 else f"{row.cost.seconds * 1000:.0f} ms"
    return [*shown, seconds, f"{row.cost.megabytes:,.0f} MB" if row.cost.megabytes >= 1 else "<1 MB"]


def gap(difference: Difference | None) -> str:
    if not difference:
        return ""
    value, low, high = (_points(share) for share in (difference.value, difference.low, difference.high))
    return f"{value} [{low}, {high}]"


def _points(share: float) -> str:
    """An end that only just misses zero must not look like zero."""
    if abs(share) <= ROUNDING:
        return "0.0"
    return format(100 * share, "+.1f" if abs(share) >= 5e-4 else "+.1g")
