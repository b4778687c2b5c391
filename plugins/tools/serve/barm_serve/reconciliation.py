"""The Reconciliation Service API 0.2, of the W3C's Entity Reconciliation Community Group."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, jsonify, render_template, request, url_for
from werkzeug.exceptions import NotFound

from barm_core import BarmError, unknown
from barm_lookup import Candidate, Index, Reference, named

from .messages import MOST_CANDIDATES, check_size, expect, parsed, plain

Json = dict[str, Any]

_TYPE = {"id": "record", "name": "Record"}
_USUAL_LIMIT, _SUGGESTIONS = 3, 10


def reconciliation(index: Index) -> Blueprint:
    routes = Blueprint("reconciliation", __name__, url_prefix="/reconcile")

    @routes.route("", methods=["GET", "POST"], strict_slashes=False)
    @_or_padded
    def service() -> Json:
        if "queries" in request.values:
            return _reconcile(index, parsed(request.values["queries"], "queries"))
        if "extend" in request.values:
            return _extend(index.reference, parsed(request.values["extend"], "extend"))
        if request.content_length and request.mimetype != "application/x-www-form-urlencoded":
            raise BarmError("send a form with the field queries or extend; JSON goes to /lookup")
        return _manifest(index.reference)

    @routes.get("/preview")
    def preview() -> str:
        reference = index.reference
        for id_, record in reference.by_id([request.args.get("id", "")]).items():
            cells = {header: text for header, cell in record.items() if (text := "; ".join(_texts(cell)))}
            return render_template("preview.html", name=_entity(reference, id_, record)["name"], cells=cells)
        raise NotFound("there is no record with that id")

    @routes.get("/properties")
    @_or_padded
    def propose_properties() -> Json:
        limit = request.args.get("limit", type=int)
        return {"type": _TYPE["id"], "properties": [{"id": h, "name": h} for h in _headers(index.reference)][:limit]}

    @routes.get("/suggest/property")
    @_or_padded
    def suggest_property() -> Json:
        typed = request.args.get("prefix", "").casefold()
        return _page([{"id": h, "name": h} for h in _headers(index.reference) if typed in h.casefold()])

    @routes.get("/suggest/entity")
    @_or_padded
    def suggest_entity() -> Json:
        found = index.lookup(request.args.get("prefix", ""), top=_SUGGESTIONS)
        return _page([_entity(index.reference, candidate.id, candidate.record) for candidate in found])

    return routes


def _or_padded(view: Callable[[], Json]) -> Callable[[], Response]:
    """OpenRefine's pages ask for JSONP. Any page could run that, so it is given only to an address with the token."""

    @wraps(view)
    def respond() -> Response:
        if (callback := request.args.get("callback")) is None:
            return jsonify(view())
        if not request.script_root or not re.fullmatch(r"[\w$.]{1,100}", callback, re.ASCII):
            raise BarmError("a callback must be a plain name, and needs the token in the address; leave it out")
        return Response(f"/**/{callback}({jsonify(view()).get_data(as_text=True)})", mimetype="text/javascript")

    return respond


def _manifest(reference: Reference) -> Json:
    base = url_for(".service", _external=True)
    space = f"urn:barm:{quote(reference.name)}"  # projects keep it, so it holds no token
    return {
        "versions": ["0.2"],
        "name": reference.name,
        "identifierSpace": f"{space}:records",
        "schemaSpace": f"{space}:columns",
        "defaultTypes": [_TYPE],
        "view": {"url": f"{base}/preview?id={{{{id}}}}"},
        "preview": {"url": f"{base}/preview?id={{{{id}}}}", "width": 430, "height": 220},
        "suggest": {kind: {"service_url": base, "service_path": f"/suggest/{kind}"} for kind in ("entity", "property")},
        "extend": {"propose_properties": {"service_url": base, "service_path": "/properties"}},
    }


def _reconcile(index: Index, queries: Json) -> Json:
    check_size(len(queries), 1)
    reference, records, limits = index.reference, [], []
    for query in queries.values():
        records.append(_record(reference, expect(query, dict, "a query")))
        limit = query.get("limit") or _USUAL_LIMIT
        if type(limit) not in (int, float) or not limit >= 1:
            raise BarmError("limit must be a number from 1 up")
        limits.append(int(min(limit, MOST_CANDIDATES)))
    answers = {}
    check_size(len(queries), max(limits, default=1))
    for limit in set(limits):  # a longer list has more rivals, which must not touch the other queries' scores
        asked = {key: record for key, record, own in zip(queries, records, limits, strict=True) if own == limit}
        for key, found in zip(asked, index.lookup_each(list(asked.values()), top=limit), strict=True):
            answers[key] = {"result": [_result(reference, candidate) for candidate in found]}
    return {key: answers[key] for key in queries}


def _record(reference: Reference, query: Json) -> Json:
    """The query's text is the record's name, and its properties are other columns."""
    if "query" not in query and not query.get("properties"):
        raise BarmError("a query needs a query text or some properties")
    record = named(expect(query.get("query", ""), str, "query"), reference)
    for given in expect(query.get("properties", []), list, "properties"):
        header = _header(reference, expect(given, dict, "a property").get("pid"))
        values = given.get("v") if isinstance(given.get("v"), list) else [given.get("v")]
        texts = [value.get("name", value.get("id")) if isinstance(value, dict) else value for value in values]
        record[header] = texts[0] if len(texts) == 1 else _texts(texts)
    return record


def _result(reference: Reference, candidate: Candidate) -> Json:
    return _entity(reference, candidate.id, candidate.record) | {
        "type": [_TYPE],
        "score": round(100 * candidate.score, 2),
        "match": candidate.match and candidate.review != "another record fits as well",
        "features": [{"id": " + ".join(reason.columns), "value": reason.weight} for reason in candidate.reasons],
    }


def _entity(reference: Reference, id_: Any, record: Json) -> Json:
    name = " ".join(_texts([record.get(header) for header in reference.naming]))
    rest = [cell for header, cell in record.items() if header in reference.compared and header not in reference.naming]
    id_ = str(id_).removesuffix(".0") if isinstance(id_, float) else str(id_).strip()
    return {"id": id_, "name": name or id_, "description": ", ".join(_texts(rest))[:200]}


def _extend(reference: Reference, query: Json) -> Json:
    ids = [expect(id_, str, "an id") for id_ in expect(query.get("ids"), list, "ids")]
    asked = expect(query.get("properties"), list, "properties")
    headers = dict.fromkeys(_header(reference, expect(given, dict, "a property").get("id")) for given in asked)
    check_size(len(ids), 1)
    records = reference.by_id(ids)
    rows = {id_: {header: _cells(records.get(id_, {}).get(header)) for header in headers} for id_ in ids}
    return {"meta": [{"id": header, "name": header} for header in headers], "rows": rows}


def _cells(cell: Any) -> list[Json]:
    kind = {int: "int", float: "float"}.get(type(cell := plain(cell)))
    return [{kind: cell}] if kind else [{"str": text} for text in _texts(cell)]


def _texts(cell: Any) -> list[str]:
    if isinstance(cell := plain(cell), dict | list):
        return [text for part in (cell.values() if isinstance(cell, dict) else cell) for text in _texts(part)]
    return [] if cell in (None, "") else [str(cell)]


def _headers(reference: Reference) -> list[str]:
    return list(dict.fromkeys([*reference.records.settled.columns, *reference.compared]))


def _header(reference: Reference, given: Any) -> str:
    if expect(given, str, "a property's id") not in _headers(reference):
        raise unknown(f"column in {reference.name} named", given, _headers(reference))
    return str(given)


def _page(items: list[Json]) -> Json:
    return {"result": items[max(request.args.get("cursor", 0, int), 0) :]}
