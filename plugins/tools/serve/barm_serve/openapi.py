"""The OpenAPI 3.1 description of the JSON endpoints, with this reference's columns."""

from importlib import metadata
from typing import Any

from barm_lookup import Index

from .messages import MOST_CANDIDATES, MOST_RECORDS

Schema = dict[str, Any]


def describe(index: Index, address: str, accept_records: bool) -> Schema:
    reference = index.reference
    choices = {
        "top": {
            "type": "integer",
            "minimum": 1,
            "maximum": MOST_CANDIDATES,
            "description": "List this many candidates.",
        },
        "threshold": {"type": "number", "exclusiveMinimum": 0, "maximum": 1, "description": "What a match must score."},
    }
    answers = {"oneOf": [_named("Answer"), _object(results=_array(_named("Answer")))]}
    paths = {"/lookup": _operation("lookup", "Find each record's match, or its candidates.", choices, "200", answers)}
    if accept_records:
        count = _object(records={"type": "integer"})
        paths["/records"] = _operation("add", "Make new records findable until the server stops.", {}, "201", count)
    cell = {"type": ["string", "number", "boolean", "array", "object", "null"]}
    schemas = {
        "Record": {"type": "object", "properties": dict.fromkeys(reference.compared, cell), "minProperties": 1},
        "Answer": _object(candidates=_array(_named("Candidate"))),
        "Candidate": _object(
            id={"type": ["string", "number"]},
            score={"type": "number", "minimum": 0, "maximum": 1},
            match={"type": "boolean"},
            review={"type": ["string", "null"]},
            record=_named("Record"),
            reasons=_array(_object(columns=_array({"type": "string"}), weight={"type": "number"})),
        ),
        "Error": _object(error={"type": "string"}),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": f"Lookups in {reference.name}", "version": metadata.version("barm-serve")},
        "servers": [{"url": address}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}, {}],  # the token may be in the address instead
    }


def _operation(name: str, summary: str, choices: Schema, status: str, answer: Schema) -> Schema:
    given = {"record": _named("Record")}, {"records": _array(_named("Record")) | {"maxItems": MOST_RECORDS}}
    bodies = [
        _object(**records) | {"properties": records | choices, "additionalProperties": False} for records in given
    ]
    responses = {
        status: {"description": "Done.", **_json(answer)},
        "4XX": {"description": "Refused, with the cause and the remedy.", **_json(_named("Error"))},
    }
    body = {"required": True, **_json({"oneOf": bodies})}
    return {"post": {"operationId": name, "summary": summary, "requestBody": body, "responses": responses}}


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}
