"""The pages of `barm label`: the questions, the earlier answers, why a pair matched, and the end."""

import tempfile
from io import BytesIO
from pathlib import Path

from flask import Flask, abort, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

import barm_core as barm
from barm_questions import LabellingLoop

from .. import Review
from ..pages import explanation
from .app import PER_PAGE, Decisions, new_app, page_start
from .entity_pages import add_entity_pages, numbers_in
from .server import serve, stop

_TABS = {
    "Label": ["question"],
    "Answers": ["answers"],
    "Entities": ["entities", "entity"],
    "Why": ["why"],
    "Finish": ["finish", "finished"],
}


def label_on_a_page(loop: LabellingLoop, port: int = 0, opened: bool = True) -> None:
    """Serve the pages until the user finishes there, or presses Ctrl-C."""
    serve(labelling_app(loop), port, opened)


def labelling_app(loop: LabellingLoop) -> Flask:
    session, decisions = loop.session, Decisions()

    def revision() -> str:
        loop.refresh()
        return session.revision

    app = new_app(lambda: session.dataset, session.path, revision, _TABS, labelling=loop, notices=decisions.notices)
    add_entity_pages(app, loop, decisions)

    @app.template_global("why")
    def why_link(one: int, other: int, then: str | None = None) -> str:
        ids = session.dataset.ids
        return url_for("why", left=ids[min(one, other)], right=ids[max(one, other)], then=then)

    @app.get("/")
    def question() -> str:
        return render_template("question.html", pair=loop.question())

    @app.get("/answers")
    def answers() -> str:
        dataset, labels = session.dataset, session.labels.answered
        given = labels.by_row(dataset.table, dataset.sources).reverse()
        named = sorted(labels.discarded)
        discarded = zip(named, labels.discarded_rows(dataset.table, dataset.sources), strict=True)
        start = page_start(given.height)
        shown = {"shown": given.slice(start, PER_PAGE), "start": start, "total": given.height}
        return render_template("answers.html", discarded=list(discarded), **shown)

    @app.get("/why")
    def why() -> str:
        ids = [request.args.get(side, "").strip() for side in ("left", "right")]
        if not all(ids):
            return render_template("why.html", ids=ids, pair=None, problem="")
        try:
            explained = Review(loop.result()).explain(*ids)
        except barm.BarmError as error:
            return render_template("why.html", ids=ids, pair=None, problem=str(error))
        pair = sorted([explained.left.row, explained.right.row])
        return render_template("why.html", ids=ids, pair=pair, problem="", told=explanation(explained))

    @app.get("/finish")
    def finish() -> str:
        return render_template("finish.html", changes=loop.learner.changes(session.answers), result=loop.result())

    @app.get("/result.csv")
    def download() -> ResponseReturnValue:
        dataset = session.dataset
        with tempfile.TemporaryDirectory() as folder:
            dataset.write(dataset.job_with(session.labels).run(), path := Path(folder, "result.csv"))
            name = "names" if dataset.corpus else "matches" if dataset.table.linking else "entities"
            return send_file(BytesIO(path.read_bytes()), as_attachment=True, download_name=f"{name}.csv")

    @app.post("/finish")
    def finished() -> str:
        stop()
        return render_template("finished.html")

    @app.post("/answer")
    def answer() -> ResponseReturnValue:
        table, verdict = session.dataset.table, request.form["verdict"]
        rows = numbers_in("rows", below=len(table))
        if len(rows) != 2 or not len(barm.BlockingMatrix.from_pairs(table, rows[:1], rows[1:])):
            abort(400)
        one, other = session.dataset.ids.gather(rows)
        before = session.answers.contradictions.height
        loop.answer((rows[0], rows[1]), verdict)
        caveat = ". It contradicts your other answers" * (session.answers.contradictions.height > before)
        to = url_for("question") if "then" in request.args else None
        return decisions.saved(f"{one} and {other}, {verdict}{caveat}", to)

    @app.post("/discard/<int:row>")
    def discard(row: int) -> ResponseReturnValue:
        if row >= len(ids := session.dataset.ids):
            abort(404)
        loop.discard(row)
        return decisions.saved(f"{ids[row]}, discarded")

    @app.post("/withdraw")
    def withdraw() -> ResponseReturnValue:
        left, right = (request.args.get(side) or None for side in ("left", "right"))
        loop.withdraw(left, right)
        return decisions.saved(f"no answer on {left} and {right}" if left and right else f"{left or right}, restored")

    @app.post("/undo")
    def undo() -> ResponseReturnValue:
        return decisions.take_back(loop.undo)

    return app
