"""Charts as SVG to put inside the page. Their titles and legends are the page's, so that they wrap on a phone."""

import io
import itertools
import math
from collections.abc import Iterable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

from ..rows import Chart, Series

_INK, _SOFT = "#1c2430", "#5b6675"
# The first six are Okabe and Ito's, which colour-blind readers can tell apart. Markers differ too.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4ba8", "#7a6a3a", "#8a94a0"
_MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼"}
_EDGED = {"markeredgecolor": "white", "markeredgewidth": 0.7}
_MARKS: dict[str, dict[str, Any]] = {
    "baseline": {"markersize": 16, "linestyle": "", "zorder": 4, **_EDGED},
    "points": {"markersize": 7.5, "linestyle": "", **_EDGED},
    "line": {"markersize": 7.5, "linewidth": 1.7, **_EDGED},
    "curve": {"linewidth": 1.7},
    "aside": {"markersize": 4.5, "linestyle": "", "markeredgewidth": 0, "alpha": 0.45, "zorder": 1},
}
_SIDES = {
    (7, 0): ("left", "center"),
    (-7, 0): ("right", "center"),
    (0, 6): ("center", "bottom"),
    (0, -6): ("center", "top"),
}
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "barm",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": "#aab2bd",
    "axes.labelcolor": _INK,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ee",
    "xtick.color": _SOFT,
    "ytick.color": _SOFT,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


def legend(chart: Chart) -> dict[str, tuple[str, str]]:
    """Each name's colour and symbol."""
    symbols = _MARKERS | {"*": "★", "": "━"}
    return {name: (colour, symbols[marker]) for name, (colour, marker) in _looks(chart.series).items()}


def as_svg(chart: Chart) -> str:
    with matplotlib.rc_context(matplotlib.rcParamsDefault | _STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.1, 3.5), layout="constrained")
        axes, looks = figure.subplots(), _looks(chart.series)
        for series in chart.series:
            _draw(axes, series, *looks[series.name])
        _scale(axes, chart)
        _name_points(axes, chart)
        figure.savefig(
            svg := io.StringIO(), format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _looks(series: Iterable[Series]) -> dict[str, tuple[str, str]]:
    supply = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    looks = {}
    for name, style in {each.name: each.style for each in series}.items():
        colour, marker = (_INK, "*") if style == "baseline" else next(supply)
        looks[name] = colour, "" if style == "curve" else marker
    return looks


def _draw(axes: Axes, series: Series, colour: str, marker: str) -> None:
    lone = len(series.x) == 1  # a curve of one point would be invisible
    axes.plot(series.x, series.y, color=colour, marker=marker or "o" * lone, **_MARKS[series.style])


def _scale(axes: Axes, chart: Chart) -> None:
    axes.set(xlabel=chart.x, ylabel=chart.y, xscale="log" if chart.log_x else "linear")
    if all(series.style == "curve" for series in chart.series):  # they part only near their corners
        corner = min(float(np.max(np.minimum(series.x, series.y))) for series in chart.series)
        low = max(0.0, 1 - max(3 * (1 - corner), 0.05))
        axes.set(xlim=(low, 1 + (1 - low) / 40), ylim=(low, 1 + (1 - low) / 40))
    _percentages(axes.yaxis)
    if not chart.log_x:
        if not chart.x_counts:
            _percentages(axes.xaxis)
        return
    low, high = axes.get_xlim()
    decades = math.log10(high / low)
    spread = LogLocator(subs=(1, 2, 5) if decades < 2 else (1,))
    axes.xaxis.set(
        major_locator=MaxNLocator(5, steps=[1, 2, 5]) if decades < 0.8 else spread, minor_locator=NullLocator()
    )
    axes.xaxis.set_major_formatter(lambda x, _: EngFormatter(sep="")(x) if x >= 1000 else f"{x:g}")


def _percentages(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    ticks = MaxNLocator(6, steps=[1, 2, 5]).tick_values(low, high)
    axis.set_ticks([tick for tick in ticks if max(low, 0) <= tick <= min(high, 1 + 1e-9)])
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 4):g}%")


def _name_points(axes: Axes, chart: Chart) -> None:
    """From the top down, each label goes on the first side of its point where it covers nothing."""
    axes.figure.draw_without_rendering()  # type: ignore[union-attr]
    axes.figure.set_layout_engine("none")  # type: ignore[union-attr]
    points = [point for series in chart.series for point in zip(series.x, series.y, series.labels, strict=False)]
    taken = [Bbox([axes.transData.transform(point[:2])] * 2).padded(5) for point in points]
    for x, y, label in sorted(points, key=lambda point: -point[1]):
        for offset, (across, up) in _SIDES.items():
            text = axes.annotate(
                label, (x, y), offset, textcoords="offset points", ha=across, va=up, size=8.5, color=_SOFT
            )
            box = text.get_window_extent()
            if not box.count_overlaps(taken) and axes.bbox.count_contains(box.corners()) == 4:
                taken.append(box)
                break
            text.remove()
