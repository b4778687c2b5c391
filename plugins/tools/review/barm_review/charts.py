"""A report's two charts, as SVG to put inside the page. They hold only numbers, and none of the user's text."""

import io
from collections.abc import Callable

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator

from barm_core import ResolutionMatrix

from .wording import chance

_INK, _SOFT, _JOINED, _APART = "#1c2430", "#5b6675", "#0b7a53", "#aab2bd"
_BINS = 20
_SIZES = np.array([1, 2, 3, 4, 5, 6, 11, 21, 101, 1001])  # where each bar starts


def scores(resolution: ResolutionMatrix, threshold: float) -> Markup:
    def draw(axes: Axes) -> None:
        bins = np.minimum((resolution.scores * _BINS).astype(np.int64), _BINS - 1)
        apart, joined = np.bincount(bins + _BINS * resolution.matched, minlength=2 * _BINS).reshape(2, -1)
        for counts, colour, offset in ((apart, _APART, 0.29), (joined, _JOINED, 0.71)):
            axes.bar((np.arange(_BINS) + offset) / _BINS, counts, 0.42 / _BINS, color=colour)
        axes.set(xlabel="Score", xlim=(0, 1), ylim=(0.6, 2 * max(apart.max(), joined.max(), 5)), yscale="log")
        axes.yaxis.set(major_formatter=EngFormatter(sep=""), minor_locator=NullLocator())
        axes.grid(axis="y", color="#e6e9ee")
        axes.axvline(threshold, color=_INK, linewidth=1, linestyle=(0, (4, 3)), clip_on=False)
        side = "left" if threshold < 0.1 else "right" if threshold > 0.9 else "center"
        axes.text(threshold, 1.02, f"cut-off {chance(threshold)}", ha=side, transform=axes.get_xaxis_transform())

    return _svg("scores", draw)


def sizes(of_entities: np.ndarray) -> Markup:
    def draw(axes: Axes) -> None:
        counts = np.bincount(np.searchsorted(_SIZES, of_entities, side="right") - 1, minlength=4)
        lasts = (_SIZES[1:] - 1).tolist()
        labels = [f"{a}–{b}" if a < b else str(a) for a, b in zip(_SIZES, lasts, strict=False)] + [f">{lasts[-1]}"]
        bars = axes.barh(labels[: len(counts)], counts, 0.7, color=[_APART, *[_JOINED] * (len(counts) - 1)])
        axes.bar_label(bars, [f"{count:,}" for count in counts], padding=4)
        axes.set(xticks=[], xlim=(0, 1.2 * max(counts.max(), 1)), ylim=(len(counts) - 0.4, -0.6), ylabel="Size")
        axes.spines["bottom"].set_visible(False)

    return _svg("sizes", draw)


def _svg(name: str, draw: Callable[[Axes], None]) -> Markup:
    style = {"svg.fonttype": "none", "svg.hashsalt": name, "font.size": 11, "text.color": _INK, "axes.axisbelow": True}
    with matplotlib.rc_context(matplotlib.rcParamsDefault | style):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.1, 3.2), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(_APART)
        axes.tick_params(length=0, colors=_SOFT, pad=6)
        draw(axes)
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(svg := io.StringIO(), format="svg", metadata=unsigned)
    return Markup(svg.getvalue()[svg.getvalue().index("<svg") :])
