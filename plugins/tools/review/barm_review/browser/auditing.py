"""The audit's pages, and its figures in words. A question's page tells nothing of what the run made of the pair."""

import math

from flask import Flask, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from .app import new_app
from .audit import Audit
from .intervals import CONFIDENCE, Estimate

_NAMES = {"precision": "Precision", "recall": "Recall among the compared pairs"}
_EARLIER = (
    "This sample is of an earlier run: the data, labels, options or version have changed since. The figures are that "
    "run's. To audit the present one, name a new file."
)


def auditing_app(audit: Audit) -> Flask:
    tabs = {"Audit": ["question"], "Figures": ["figures"]}
    app = new_app(audit.dataset, audit.path, tabs, audit=audit, warning="" if audit.current else _EARLIER)

    @app.get("/")
    def question() -> ResponseReturnValue:
        if (asked := audit.question()) is None:
            return redirect(url_for("figures"))
        return render_template("audit.html", line=asked[0], pair=asked[1])

    @app.get("/figures")
    def figures() -> str:
        return render_template("figures.html", estimates=audit.strata.estimates(), names=_NAMES, worded=_worded)

    @app.post(f"/answer/<int(max={audit.sheet.height - 1}):line>")
    def answer(line: int) -> ResponseReturnValue:
        audit.answer(line, request.form["verdict"])
        return redirect(url_for("question"), 303)

    @app.post("/undo")
    def undo() -> ResponseReturnValue:
        audit.undo()
        return redirect(url_for("question"), 303)

    return app


def summary(audit: Audit) -> str:
    lines = [f"Answered: {audit.answered:,} of {audit.sheet.height:,} sampled pairs, in {audit.path}."]
    for name, estimate in audit.strata.estimates().items() if audit.answered else ():
        lines.append("{}: {} ({}).".format(_NAMES[name], *_worded(estimate)))
    if audit.answered < audit.sheet.height:
        lines.append("Run this command again to go on.")
    return "\n".join(lines if audit.current else [*lines, _EARLIER])


def _worded(estimate: Estimate) -> tuple[str, str]:
    """The interval is rounded outwards."""
    low, high = math.floor(round(estimate.low * 1000, 6)) / 1000, math.ceil(round(estimate.high * 1000, 6)) / 1000
    value = "no estimate" if estimate.value is None else f"{estimate.value:.1%}"
    return value, f"{CONFIDENCE:.0%} interval: {low:.1%} to {high:.1%}"
