"""Charts as SVG to put inside the page. Their titles and legends are the page's, so that they wrap on a phone."""

import io
import itertools
import math
from collections.abc import Iterable

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter

from ..rows import Chart, Series

_INK = "#1c2430"
# The first six are Okabe and Ito's, which colour-blind readers can tell apart. Markers differ too.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4ba8", "#7a6a3a", "#8a94a0"
_MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼"}
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "barm",
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": "#aab2bd",
    "axes.labelcolor": _INK,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ee",
    "xtick.color": "#5b6675",
    "ytick.color": "#5b6675",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


def legend(chart: Chart) -> dict[str, tuple[str, str]]:
    """Each name's colour and symbol."""
    symbols = _MARKERS | {"*": "★", "": "━"}
    return {name: (colour, symbols[marker]) for name, (colour, marker) in _looks(chart.series).items()}


def as_svg(chart: Chart) -> str:
    with matplotlib.rc_context(matplotlib.rcParamsDefault | _STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.6, 3.7), layout="constrained")
        axes, looks = figure.subplots(), _looks(chart.series)
        for series in chart.series:
            _draw(axes, series, *looks[series.name])
        _label(axes, chart)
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
    size, line, layer = {
        "baseline": (16, "", 4),
        "points": (7.5, "", 3),
        "line": (7.5, "-", 3),
        "curve": (0, "-", 2),
        "aside": (4, "", 1),
    }[series.style]
    axes.plot(
        series.x,
        series.y,
        color=colour,
        marker=marker or ("o" if len(series.x) == 1 else ""),
        markersize=size or 6,
        markeredgecolor="white",
        markeredgewidth=0.7 * (series.style != "aside"),
        alpha=0.4 if series.style == "aside" else 1,
        linestyle=line,
        linewidth=1.7,
        zorder=layer,
    )


def _label(axes: Axes, chart: Chart) -> None:
    axes.set(xlabel=chart.x, ylabel=chart.y)
    if chart.log_x:
        axes.set_xscale("log")
        low, high = axes.get_xlim()
        decades = math.log10(high / low)
        axes.xaxis.set_major_locator(
            MaxNLocator(5) if decades < 0.8 else LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,))
        )
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: EngFormatter(sep="")(x) if x >= 1000 else f"{x:g}"))
    else:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    if all(series.style == "curve" for series in chart.series):  # they part only near their corners
        corner = min(float(np.max(np.minimum(series.x, series.y))) for series in chart.series)
        low = max(0.0, 1 - max(3 * (1 - corner), 0.05))
        axes.set(xlim=(low, 1 + (1 - low) / 40), ylim=(low, 1 + (1 - low) / 40))
    low, high = axes.get_ylim()
    axes.set_yticks(
        [
            tick
            for tick in MaxNLocator(6, steps=[1, 2, 5]).tick_values(low, high)
            if max(low, 0) <= tick <= min(high, 1 + 1e-9)
        ]
    )
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{round(100 * y, 4):g}%"))
