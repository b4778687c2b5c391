"""Pages and their parts. They hold no script and load nothing, and whatever a template is given stays text."""

from collections.abc import Callable
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup

import barm_core as barm
from barm_questions import printable, shortened

from . import charts, waterfall, wording
from .explaining import Explanation
from .marking import marked

if TYPE_CHECKING:
    from .overview import Overview

STYLE = resources.files("barm_review").joinpath("templates/barm.css").read_text(encoding="utf-8")


def _printable(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _scale(explanation: Explanation) -> Callable[[float], float]:
    """From log odds to a place across the waterfall, in percent."""
    stops = [explanation.evidence.start]
    for term in explanation.evidence.terms:
        stops.append(stops[-1] + term.weight)
    low, high = min(*stops, explanation.cut_off - 1), max(*stops, explanation.cut_off + 1)
    return lambda odds: round(3 + 94 * (odds - low) / (high - low), 2)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("barm_review"),
    autoescape=True,
    finalize=_printable,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"style": Markup(STYLE), "marked": marked, "scale": _scale, "waterfall": waterfall}
_TEMPLATES.globals["likelihood"] = wording.likelihood
_TEMPLATES.filters |= {name: getattr(wording, name) for name in ("chance", "counted", "signed", "share")}
_TEMPLATES.filters |= {"number": "{:,}".format, "shortened": shortened}


def explanation(explained: Explanation) -> Markup:
    """The verdict, the waterfall, the path and the rivals, to put within an element of the class `barm`."""
    return _render("explanation.html", explained=explained)


def explanation_page(explained: Explanation) -> Markup:
    return _render("explanation_page.html", explained=explained)


def report(overview: "Overview") -> Markup:
    return _render("report.html", overview=overview, result=overview.result, charts=charts)


def glance(overview: "Overview") -> Markup:
    return _render("glance.html", overview=overview)


def in_notebook(part: Markup) -> str:
    """The last two classes keep MathJax off what lies between two dollar signs."""
    wrapper = Markup('<div class="barm cell tex2jax_ignore mathjax_ignore"><style>{}</style>{}</div>')
    return str(wrapper.format(Markup(STYLE), part))


def check_html(path: str | PathLike[str] | None) -> None:
    if path and Path(path).suffix.lower() not in ("", ".html", ".htm"):
        raise barm.BarmError(f"cannot write {path}: the page is HTML; end its name in .html, and print it for a PDF")


def save(page: str, path: str | PathLike[str]) -> None:
    check_html(path)
    with barm.whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _render(template: str, **values: Any) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))
