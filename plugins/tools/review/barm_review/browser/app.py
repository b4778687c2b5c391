"""What the labelling pages and the audit's have in common."""

import os
from pathlib import Path

from flask import Flask, Response
from jinja2 import StrictUndefined

from barm_core import BarmError
from barm_questions import Dataset

from ..pages import STYLE
from .records import Records


def new_app(dataset: Dataset, path: str | os.PathLike[str], tabs: dict[str, list[str]], **known: object) -> Flask:
    """Each tab lists its views. Every template sees what is `known`, and Flask escapes whatever they print."""
    app = Flask(__name__)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(
        known, path=path, tabs=tabs, records=Records(dataset), in_text=dataset.corpus is not None
    )
    app.jinja_env.filters.update(n="{:,}".format, basename=lambda path: Path(path).name)

    @app.get("/barm.css")
    def style() -> Response:
        return Response(STYLE, mimetype="text/css")

    @app.errorhandler(BarmError)
    def refuse(error: BarmError) -> Response:
        return Response(str(error), 409, mimetype="text/plain")

    return app
