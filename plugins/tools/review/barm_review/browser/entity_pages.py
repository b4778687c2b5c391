"""The pages of `barm label` that list entities, and split and merge them."""

from functools import lru_cache

import polars as pl
from flask import Flask, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

import barm_core as barm
from barm_questions import Answers, LabellingLoop

from .app import PER_PAGE, Decisions, page_start
from .entities import ORDERS, Entities
from .regrouping import MOST_RECORDS, merge, split_members
from .search import search

_NEIGHBOURS = 5


def add_entity_pages(app: Flask, loop: LabellingLoop, decisions: Decisions) -> None:
    session, count = loop.session, loop.session.dataset.table.members.height

    @lru_cache(1)
    def entities_of(result: barm.Result, answers: Answers) -> Entities:
        return Entities(result.resolution, result.members["cluster"], answers)

    @app.get("/entities")
    def entities() -> str:
        order, words = request.args.get("order", "weakest"), request.args.get("q", "").strip()
        if order not in ORDERS:
            abort(400)
        found = entities_of(loop.result(), session.answers)
        listed = found.listed(order, search(session.dataset, found.clusters, words) if words else None)
        start = page_start(listed.height)
        shown = {"shown": listed.slice(start, PER_PAGE), "start": start, "total": listed.height}
        return render_template("entities.html", found=found, order=order, orders=ORDERS, words=words, **shown)

    @app.get("/entity/<int:member>")
    def entity(member: int) -> str:
        if member >= count:
            abort(404)
        found, words = entities_of(loop.result(), session.answers), request.args.get("q", "").strip()
        others = found.neighbours(member).with_columns(by=None)
        if words:
            named = found.listed("largest", search(session.dataset, found.clusters, words))
            named = named.filter(pl.col("cluster") != found.clusters[member])
            others = named.join(others.drop("member", "by"), "cluster", "left", maintain_order="left")
            others = others.sort(pl.col("by").rle_id(), -pl.col("score"), nulls_last=True, maintain_order=True)
        shown = {"members": found.members(member), "others": others.head(_NEIGHBOURS), "most": MOST_RECORDS}
        return render_template("entity.html", found=found, words=words, **shown)

    @app.post("/split")
    def split_off() -> ResponseReturnValue:
        members, chosen = numbers_in("members", below=count), numbers_in("chosen", below=count)
        split_members(loop, members, chosen)
        return decisions.saved("a split", url_for("entity", member=min({*members} - {*chosen})))

    @app.post("/merge")
    def merge_all() -> ResponseReturnValue:
        members, rows = numbers_in("members", below=count), session.dataset.members["row"]
        # A merge of two entities holds through any of their records, but not if one entity has only discarded ones.
        for field in request.form.getlist("members"):
            if session.answers.discarded[rows.gather(own := list(map(int, field.split())))].all() and own:
                raise barm.BarmError(f"{session.dataset.members['name'][own[0]]} is discarded; restore it first")
        loop.regroup(merge(session.answers, rows.gather(members).to_list()))
        return decisions.saved("one entity", url_for("entity", member=members[0]))


def numbers_in(field: str, below: int) -> list[int]:
    """The row or member numbers that a form has sent."""
    words = " ".join(request.form.getlist(field)).split()
    if not all(word.isdecimal() and int(word) < below for word in words):
        abort(400)
    return sorted(set(map(int, words)))
