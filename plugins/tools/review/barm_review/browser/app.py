"""What the labelling pages and the audit's have in common."""

import mimetypes
import os
from collections.abc import Callable
from pathlib import Path

from flask import Flask, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined

from barm_core import BarmError
from barm_questions import Dataset

from ..pages import STYLE
from .guard import refuse_stale_pages
from .records import Records

PER_PAGE = 20
# Windows' registry may call these plain text, which a browser refuses to use.
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class Decisions:
    """This session's decisions, each with the tab that made it, since a tab may take back only its own."""

    def __init__(self) -> None:
        self._made: list[tuple[str | None, str]] = []
        self.notices: list[str] = []  # for the next page

    def saved(self, description: str, to: str | None = None) -> ResponseReturnValue:
        self._made.append((request.form.get("tab"), description))
        return self._go_on(f"Saved: {description}", to)

    def take_back(self, undo: Callable[[], object], to: str | None = None) -> ResponseReturnValue:
        if not self._made:
            return self._go_on("There is nothing of this session to take back.", to)
        if self._made[-1][0] != request.form.get("tab"):
            raise BarmError("the last decision was made in another tab; undo it there, or change it under Answers")
        undo()
        return self._go_on(f"Taken back: {self._made.pop()[1]}", to)

    def _go_on(self, notice: str, to: str | None) -> ResponseReturnValue:
        self.notices[:] = [notice]
        return redirect(to or request.referrer or url_for("question"), 303)


def new_app(
    dataset: Callable[[], Dataset],
    path: str | os.PathLike[str],
    revision: Callable[[], str],
    tabs: dict[str, list[str]],
    **known: object,
) -> Flask:
    """Each tab lists its views. Every template sees what is `known`, and Flask escapes whatever they print."""
    for ending, kind in _STATIC_TYPES.items():
        mimetypes.add_type(kind, ending)
    app = Flask(__name__)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(
        known, path=path, tabs=tabs, records=Records(dataset), in_text=dataset().corpus is not None, step=PER_PAGE
    )
    app.jinja_env.filters.update(n="{:,}".format, basename=lambda path: Path(path).name)
    refuse_stale_pages(app, revision)

    @app.get("/barm.css")
    def style() -> Response:
        return Response(STYLE, mimetype="text/css")

    @app.errorhandler(BarmError)
    def refuse(error: BarmError) -> Response:
        return Response(str(error), 409, mimetype="text/plain")

    return app


def page_start(total: int) -> int:
    """Where in a list the page that is asked for begins."""
    return min(max(request.args.get("start", 0, int), 0), max(total - 1, 0))
