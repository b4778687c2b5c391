"""The audit's pages, and its figures in words. A question's page tells nothing of what the run made of the pair."""

import math
from io import BytesIO
from pathlib import Path

from flask import Flask, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from ..pages import STYLE
from ..wording import counted
from .app import PER_PAGE, Decisions, new_app, page_start
from .audit import Audit
from .intervals import CONFIDENCE, Estimate

_NAMES = {"precision": "Precision", "recall": "Recall among the compared pairs"}
_EARLIER = (
    "This sample is of an earlier run: the data, labels, options or version have changed since. The figures are that "
    "run's. To audit the present one, name a new file."
)


def auditing_app(audit: Audit, options: str = "") -> Flask:
    """`options` are the run's, as the user typed them."""

    def revision() -> str:
        audit.refresh()
        return audit.revision

    tabs, decisions = {"Audit": ["question"], "Answers": ["answers"], "Figures": ["figures"]}, Decisions()
    known = {
        "audit": audit,
        "options": options,
        "names": _NAMES,
        "worded": _worded,
        "warning": " ".join(_caveats(audit)),
    }
    app = new_app(lambda: audit.dataset, audit.path, revision, tabs, **known)

    @app.get("/")
    def question() -> ResponseReturnValue:
        if (asked := audit.question()) is None:
            return redirect(url_for("figures"))
        return render_template("audit.html", line=asked[0], pair=asked[1])

    @app.get("/answers")
    def answers() -> str:
        lines = audit.sheet["answer"].is_not_null().arg_true().reverse()
        start = page_start(len(lines))
        return render_template("audit_answers.html", lines=lines.slice(start, PER_PAGE), start=start, total=len(lines))

    @app.get("/figures")
    def figures() -> str:
        return render_template("figures.html")

    @app.get("/audit.html")
    def download() -> ResponseReturnValue:
        return send_file(BytesIO(as_page(app).encode()), as_attachment=True, download_name="audit.html")

    @app.post("/answer/<int:line>")
    def answer(line: int) -> ResponseReturnValue:
        if line >= audit.sheet.height:
            abort(404)
        audit.answer(line, verdict := request.form["verdict"])
        return decisions.saved(verdict)

    @app.post("/undo")
    def undo() -> ResponseReturnValue:
        return decisions.take_back(audit.undo, url_for("question"))

    return app


def as_page(app: Flask) -> str:
    """The figures and the wrong pairs, as one file that holds no script and loads nothing."""
    style = STYLE + Path(str(app.static_folder), "browser.css").read_text(encoding="utf-8")
    return app.jinja_env.get_template("audit_page.html").render(style=Markup(style))


def summary(audit: Audit) -> str:
    lines = [f"Answered: {audit.answered:,} of {audit.sheet.height:,} sampled pairs, in {audit.path}."]
    for name, estimate in audit.strata.estimates().items() if audit.answered else ():
        lines.append("{}: {} ({}).".format(_NAMES[name], *_worded(estimate)))
    finished = "Add --reopen to see the wrong pairs or change an answer, or --report FILE to save them as a page."
    return "\n".join([*lines, "Run this command again to go on." if audit.question() else finished, *_caveats(audit)])


def _caveats(audit: Audit) -> list[str]:
    gone = f"A record is gone from {counted(audit.unaskable, 'unanswered pair')}. Such a pair counts as uncertain."
    return [_EARLIER] * (not audit.current) + [gone] * bool(audit.unaskable)


def _worded(estimate: Estimate) -> tuple[str, str]:
    """The interval is rounded outwards."""
    low, high = math.floor(round(estimate.low * 1000, 6)) / 1000, math.ceil(round(estimate.high * 1000, 6)) / 1000
    value = "no estimate" if estimate.value is None else f"{estimate.value:.1%}"
    return value, f"{CONFIDENCE:.0%} interval: {low:.1%} to {high:.1%}"
