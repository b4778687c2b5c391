"""The JSON endpoints."""

from typing import Any

from attrs import asdict
from flask import Flask, request, url_for
from werkzeug.exceptions import Forbidden, HTTPException, RequestEntityTooLarge, UnsupportedMediaType

from barm_core import BarmError, unknown
from barm_lookup import Index

from . import openapi
from .messages import LONGEST_BODY, check_size, expect, parsed, plain
from .reconciliation import reconciliation


def create_app(index: Index, accept_records: bool = False) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config |= {"MAX_CONTENT_LENGTH": LONGEST_BODY, "MAX_FORM_MEMORY_SIZE": LONGEST_BODY}
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.register_blueprint(reconciliation(index))

    @app.get("/")
    def home() -> dict[str, Any]:
        endpoints = {"lookup": "lookup", "openapi": "description", "reconcile": "reconciliation.service"}
        links = {name: url_for(endpoint, _external=True) for name, endpoint in endpoints.items()}
        return {"name": index.reference.name, "records": len(index), "compared": index.reference.compared, **links}

    @app.get("/openapi.json")
    def description() -> dict[str, Any]:
        return openapi.describe(index, request.root_url.rstrip("/"), accept_records)

    @app.post("/lookup")
    def lookup() -> dict[str, Any]:
        body = _body("record", "records", "top", "threshold")
        records, top = _records(body), None if body.get("top") is None else expect(body["top"], int, "top")
        check_size(len(records), 1 if top is None else top)
        found = index.lookup_each(records, top=top, threshold=body.get("threshold"))
        results = [{"candidates": plain(list(map(asdict, candidates)))} for candidates in found]
        return results[0] if "record" in body else {"results": results}

    @app.post("/records")
    def add() -> tuple[dict[str, Any], int]:
        if not accept_records:
            raise Forbidden("this server takes no new records; start it with --accept-records")
        records = _records(_body("record", "records"))
        check_size(len(records), 1)
        index.add(records)
        return {"records": len(index)}, 201

    @app.errorhandler(BarmError)
    def refuse(error: BarmError) -> tuple[dict[str, Any], int]:
        return {"error": str(error)}, 400

    @app.errorhandler(RequestEntityTooLarge)
    def too_large(_: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": f"a request may have {LONGEST_BODY:,} bytes; send fewer records at a time"}, 413

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": error.description}, error.code or 500

    return app


def _body(*keys: str) -> dict[str, Any]:
    if not request.is_json:
        raise UnsupportedMediaType("send JSON, with the header Content-Type: application/json")
    body = parsed(request.get_data(), "the request")
    for key in body.keys() - set(keys):
        raise unknown("field named", key, keys)
    return body


def _records(body: dict[str, Any]) -> list[dict[str, Any]]:
    if ("record" in body) == ("records" in body):
        raise BarmError('give either "record", an object, or "records", an array of them')
    records = [body["record"]] if "record" in body else expect(body["records"], list, "records")
    return [expect(record, dict, "a record") for record in records]
