"""The pages of `barm label`: the questions, the entities, and why a pair matched."""

from functools import lru_cache

import polars as pl
from flask import Flask, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

import barm_core as barm
from barm_questions import LabellingLoop

from .. import Review
from ..pages import explanation
from ..wording import counted
from .app import new_app
from .entities import MOST_RECORDS, ORDERS, Entities, merge, search, split
from .records import rows_named
from .server import serve

_TABS = {"Label": ["question"], "Entities": ["entities", "entity"], "Why": ["why"]}
_PER_PAGE = 20
_NEIGHBOURS = 5


def label_on_a_page(loop: LabellingLoop, port: int = 0, opened: bool = True) -> None:
    """Serve the pages until Ctrl-C."""
    serve(labelling_app(loop), port, opened)


def labelling_app(loop: LabellingLoop) -> Flask:
    session, dataset, table = loop.session, loop.session.dataset, loop.session.dataset.table
    notices: list[str] = []  # for the next page
    steps: list[str] = []  # what an undo would take back
    app = new_app(dataset, session.path, _TABS, loop=loop, notices=notices, most=MOST_RECORDS)
    entities_of = lru_cache(1)(Entities)

    def current() -> Entities:
        return entities_of(loop.result().resolution, session.answers)

    def rows_in(field: str) -> list[int]:
        words = " ".join(request.form.getlist(field)).split()
        if not all(word.isdecimal() and int(word) < len(table) for word in words):
            abort(400)
        return sorted(set(map(int, words)))

    def done(notice: str, to: str | None = None) -> ResponseReturnValue:
        notices[:] = [notice]
        return redirect(to or request.referrer or url_for("question"), 303)

    def saved(step: str, to: str | None = None) -> ResponseReturnValue:
        steps.append(step)
        return done(f"Saved: {step}", to)

    @app.before_request
    def check_the_row() -> None:
        if request.view_args and request.view_args.get("row", -1) >= len(table):
            abort(404)

    @app.template_global("why")
    def why_link(one: int, other: int, then: str | None = None) -> str:
        return url_for("why", left=dataset.ids[min(one, other)], right=dataset.ids[max(one, other)], then=then)

    @app.get("/")
    def question() -> str:
        return render_template("question.html", pair=loop.question())

    @app.get("/entities")
    def entities() -> str:
        order, words = request.args.get("order", "weakest"), request.args.get("q", "").strip()
        if order not in ORDERS:
            abort(400)
        found = current()
        listed = found.listed(order, search(dataset, words) if words else None)
        start = max(request.args.get("start", 0, int), 0)
        shown = {"shown": listed.slice(min(start, listed.height), _PER_PAGE), "start": start, "total": listed.height}
        return render_template(
            "entities.html", found=found, order=order, orders=ORDERS, words=words, step=_PER_PAGE, **shown
        )

    @app.get("/entity/<int:row>")
    def entity(row: int) -> str:
        found, words = current(), request.args.get("q", "").strip()
        others = found.neighbours(row)
        if words:
            named = found.listed("largest", search(dataset, words))
            named = named.filter(pl.col("entity") != found.resolution.entities[row])
            others = named.join(others, on="entity", how="left").sort(-pl.col("score"), "entity", nulls_last=True)
        return render_template("entity.html", found=found, row=row, words=words, others=others.head(_NEIGHBOURS))

    @app.get("/why")
    def why() -> str:
        ids = [request.args.get(side, "").strip() for side in ("left", "right")]
        if not all(ids):
            return render_template("why.html", ids=ids, pair=None, problem="")
        try:
            pair = rows_named(dataset, *ids)
        except barm.BarmError as error:
            return render_template("why.html", ids=ids, pair=None, problem=str(error))
        told = explanation(Review(loop.result()).explain_rows(*pair))
        return render_template("why.html", ids=ids, pair=pair, problem="", told=told)

    @app.post("/answer")
    def answer() -> ResponseReturnValue:
        rows, verdict = rows_in("rows"), request.form["verdict"]
        if len(rows) != 2 or not len(barm.BlockingMatrix.from_pairs(table, rows[:1], rows[1:])):
            abort(400)
        loop.answer((rows[0], rows[1]), verdict)
        to = url_for("question") if "then" in request.args else None
        return saved(f"{dataset.ids[rows[0]]} and {dataset.ids[rows[1]]}, {verdict}", to)

    @app.post("/discard/<int:row>")
    def discard(row: int) -> ResponseReturnValue:
        loop.discard(row)
        return saved(f"{dataset.ids[row]}, discarded")

    @app.post("/split")
    def split_off() -> ResponseReturnValue:
        rows, chosen = rows_in("rows"), rows_in("chosen")
        loop.regroup(verdicts := split(table, rows, chosen))
        return saved(f"a split, as {counted(len(verdicts), 'label')}", url_for("entity", row=min({*rows} - {*chosen})))

    @app.post("/merge")
    def merge_all() -> ResponseReturnValue:
        loop.regroup(verdicts := merge(session.answers, rows := rows_in("rows")))
        return saved(f"one entity, as {counted(len(verdicts), 'label')}", url_for("entity", row=rows[0]))

    @app.post("/undo")
    def undo() -> ResponseReturnValue:
        return done(f"Taken back: {steps.pop()}" if loop.undo() else "There is nothing of this session to take back.")

    return app
