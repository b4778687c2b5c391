"""One page that holds all it needs: no script, and nothing loaded from the network."""

from collections.abc import Sequence
from importlib import resources
from typing import TYPE_CHECKING

import jinja2
import numpy as np

from ..rows import Row
from . import cells, charts

if TYPE_CHECKING:
    from ..report import Report

_NARROWEST = 0.005


def as_html(report: "Report") -> str:
    source = resources.files("barm_harness.output").joinpath("page.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string(source).render(report=report, cells=cells, charts=charts, bars=_bars)


def _bars(rows: Sequence[Row]) -> list[dict[str, float] | None]:
    """Where each row's interval, its estimate and zero lie on one shared scale, as percentages."""
    ends = [end for row in rows if row.difference for end in (row.difference.low, row.difference.high) if end]
    widest = 2.5 * float(np.median(np.abs(ends or [0]))) + _NARROWEST  # one disaster should not flatten the rest
    low, high = max(min([-_NARROWEST, *ends]), -widest), min(max([_NARROWEST, *ends]), widest)

    def place(value: float) -> float:
        return round(100 * (min(max(value, low), high) - low) / (high - low), 1)

    def bar(row: Row) -> dict[str, float] | None:
        if not (gap := row.difference):
            return None
        beyond = (gap.value > high) - (gap.value < low)
        return {
            "low": place(gap.low),
            "high": place(gap.high),
            "value": place(gap.value),
            "zero": place(0),
            "beyond": beyond,
        }

    return list(map(bar, rows))
