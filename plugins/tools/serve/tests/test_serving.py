"""Set RECONCILIATION_SCHEMAS to a folder of the protocol's JSON schemas to check each answer against them too."""

import datetime
import json
import os
import re
import shlex
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import polars as pl
import pytest
import referencing
from click.testing import CliRunner
from referencing.jsonschema import DRAFT7
from werkzeug.test import Client

from barm_lookup import Index
from barm_serve.app import create_app
from barm_serve.command import serve
from barm_serve.gate import Gate

DOCS = Path(__file__).parents[4] / "docs"
TOKEN = "a-token-for-these-tests"
FIRMS = {
    "id": ["a/1", "b 2", "c&3", "4", "5"],
    "name": ["Quillon Paper Mills", "Okapi Coffee", "Okapi Coffee", "<script>Zephyr</script>", "Nordvik Timber"],
    "city": ["Leeds", "Bergen", "Lisbon", None, "Bergen"],
    "staff": [12, 5, None, 7, 300],
    "share": [0.5, float("nan"), 1, 1, 1],
    "founded": [datetime.date(1990, 1, 2)] * 5,
}


def client(token=TOKEN, accept_records=False, **gate):
    index = Index.build(pl.DataFrame(FIRMS, strict=False), ignore=["staff", "share", "founded"])
    return Client(Gate(create_app(index, accept_records), token, local=True, **gate))


@pytest.fixture(scope="module")
def served():
    return client()


def conforming(response, schema):
    assert response.status_code == 200, response.text
    if folder := os.environ.get("RECONCILIATION_SCHEMAS"):
        schemas = {path.stem: json.loads(path.read_text()) for path in Path(folder).glob("*.json")}
        known = referencing.Registry().with_resource(schemas["type"]["$id"], DRAFT7.create_resource(schemas["type"]))
        jsonschema.Draft7Validator(schemas[schema], registry=known).validate(response.json)
    return response.json


def test_answers_fit_the_openapi_description(served):
    described = served.get(f"/{TOKEN}/openapi.json").json
    operation = described["paths"]["/lookup"]["post"]

    def check(value, part):
        jsonschema.validate(
            value, part["content"]["application/json"]["schema"] | {"components": described["components"]}
        )
        return value

    def ask(**body):
        response = served.post("/lookup", json=check(body, operation["requestBody"]), headers=bearer)
        return check(json.loads(response.text, parse_constant=pytest.fail), operation["responses"]["200"])

    bearer = {"Authorization": f"Bearer {TOKEN}"}
    (found,) = ask(record={"name": "Quilon Paper Mills Ltd"})["candidates"]
    assert (found["id"], found["record"]["founded"], found["reasons"][0]["weight"] > 0) == ("a/1", "1990-01-02", True)
    results = ask(records=[{"name": "Okapi Coffee", "city": "Bergen"}, {"name": None}], top=2)["results"]
    assert [[found["id"] for found in result["candidates"]] for result in results] == [["b 2", "c&3"], []]


def test_a_record_that_is_added_is_found_at_once(served):
    body, accepting = {"record": {"id": 6, "name": "Bluebell Dairy"}}, client(accept_records=True)
    assert served.post(f"/{TOKEN}/records", json=body).status_code == 403
    assert [accepting.post(f"/{TOKEN}/records", json=body).status_code for _ in range(2)] == [201, 400]
    assert accepting.post(f"/{TOKEN}/lookup", json=body).json["candidates"][0]["id"] == "6"
    assert "Bluebell" in accepting.get(f"/{TOKEN}/reconcile/preview?id=6").text


def test_reconciling_and_extending(served):
    service = f"/{TOKEN}/reconcile"
    queries = {
        "q0": {"query": "Quillon Paper Mill", "type": "record", "limit": 1},
        "q1": {"query": "Okapi Coffee"},
        "q2": {"query": "Okapi Coffee", "properties": [{"pid": "city", "v": {"id": "Q597", "name": "Lisbon"}}]},
        "q3": {"query": ""},
    }
    found = conforming(served.post(service, data={"queries": json.dumps(queries)}), "reconciliation-result-batch")
    assert found == served.get(service, query_string={"queries": json.dumps(queries)}).json
    assert [(each["id"], each["match"]) for each in found["q0"]["result"]] == [("a/1", True)]
    assert (found["q1"]["result"][0]["match"], found["q2"]["result"][0]["id"]) == (False, "c&3")
    assert found["q3"] == {"result": []}

    extend = {"ids": ["c&3", "a/1", "gone"], "properties": [{"id": "city"}, {"id": "staff"}]}
    assert conforming(served.post(service, data={"extend": json.dumps(extend)}), "data-extension-response")["rows"] == {
        "c&3": {"city": [{"str": "Lisbon"}], "staff": []},
        "a/1": {"city": [{"str": "Leeds"}], "staff": [{"int": 12}]},
        "gone": {"city": [], "staff": []},
    }


def test_the_manifests_addresses_answer(served):
    manifest = conforming(served.get(f"/{TOKEN}/reconcile"), "manifest")

    def at(service, schema, **query):
        return conforming(served.get(service["service_url"] + service["service_path"], query_string=query), schema)

    assert at(manifest["suggest"]["entity"], "suggest-entities-response", prefix="nordv")["result"][0]["id"] == "5"
    assert at(manifest["suggest"]["property"], "suggest-properties-response", prefix="Ci")["result"][0]["id"] == "city"
    proposed = at(manifest["extend"]["propose_properties"], "data-extension-property-proposal", type="record")
    assert [each["id"] for each in proposed["properties"]] == list(FIRMS)
    page = served.get(manifest["preview"]["url"].replace("{{id}}", "4")).text
    assert ("&lt;script&gt;Zephyr" in page, "<script" in page) == (True, False)
    assert served.get(f"/{TOKEN}/reconcile?callback=show").text.startswith('/**/show({"versions"')


def test_no_page_reads_the_reference_unless_it_is_let(served):
    def asked(server, path, **headers):
        response = server.get(path, headers=headers)
        return response.status_code, response.headers.get("Access-Control-Allow-Origin")

    service, refine, site = f"/{TOKEN}/reconcile", "http://127.0.0.1:3333", "https://example.org"
    assert asked(served, service, Origin=refine) == (200, refine)
    assert asked(served, "/reconcile")[0] == asked(served, "/é/reconcile", Authorization="Bearer é")[0] == 401
    assert asked(served, service, Origin=site) == asked(served, service, Host="example.org") == (403, None)
    tokenless = client(token=None, origins={site})
    assert asked(tokenless, "/reconcile", Origin=site) == (200, site)
    assert asked(tokenless, "/reconcile", Origin=refine) == (403, None)
    assert asked(tokenless, "/reconcile?callback=show")[0] == asked(served, f"{service}?callback=a(1)")[0] == 400


@pytest.mark.parametrize(
    ("path", "body", "status", "said"),
    [
        ("lookup", "{", 400, "not valid JSON"),
        ("lookup", "[" * 100_000, 400, "not valid JSON"),
        ("lookup", '{"record": {"name": "\\ud800"}}', 400, "not valid JSON"),
        ("lookup", '{"record": {"name": ' + "[" * 50 + "]" * 50 + "}}", 400, "nested"),
        ("lookup", "[]", 400, "must be an object"),
        ("lookup", '{"name": "Okapi"}', 400, "choose from 'record'"),
        ("lookup", '{"record": {"colour": "red"}}', 400, "none of the compared columns"),
        ("lookup", '{"record": {"name": "a"}, "top": "3"}', 400, "whole number"),
        ("lookup", '{"record": {"name": "a"}, "top": 0}', 400, "1 to 100"),
        ("lookup", '{"record": {"name": "a"}, "threshold": "high"}', 400, "probability"),
        ("lookup", json.dumps({"records": [{"name": "a"}] * 1001}), 400, "split it"),
        ("lookup", " " * 1_000_001, 413, "fewer records"),
        ("lookup", {"record": "a form"}, 415, "send JSON"),
        ("reconcile", '{"q0": {"query": "a"}}', 400, "send a form"),
        ("reconcile", {"queries": '{"q0": {}}'}, 400, "needs a query"),
        ("reconcile", {"queries": '{"q0": {"query": "a", "limit": NaN}}'}, 400, "limit"),
        ("reconcile", {"queries": '{"q0": {"properties": [{"pid": "citi", "v": 1}]}}'}, 400, "did you mean 'city'"),
        ("reconcile", {"extend": '{"ids": [1], "properties": []}'}, 400, "must be a string"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(served, path, body, status, said):
    kind = {"content_type": "application/json"} if isinstance(body, str) else {}
    response = served.post(f"/{TOKEN}/{path}", data=body, **kind)
    assert (response.status_code, said in response.json["error"]) == (status, True), response.text


@pytest.mark.parametrize(
    "cell",
    [10**30, 1e308, True, [], {}, [1, "a", None, {"b": [2]}], {"a": 1}, "\0", "x" * 400_000],
    ids=lambda cell: repr(cell)[:20],
)
def test_any_json_value_is_a_cell(served, cell):
    assert served.post(f"/{TOKEN}/lookup", json={"record": {"name": cell, "city": cell}}).json == {"candidates": []}


def test_a_short_token_is_refused():
    assert "16 or more" in str(CliRunner().invoke(serve, ["firms.csv", "--token", "secret"]).exception)


def test_the_manuals_example_under_eight_clients():
    start, ask = re.findall(r"```sh\n(.*?)\n```", (DOCS / "serving.md").read_text(encoding="utf-8"), re.DOTALL)
    command = [sys.executable, "-m", "barm_core", *shlex.split(start)[1:]]
    with subprocess.Popen(command, cwd=DOCS / "examples", stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(
                r"(http://127\.0\.0\.1:\d+/[\w-]{32})/", server.stdout.readline() + server.stdout.readline()
            )[1]
            *_, url, _, header, _, body = shlex.split(ask.replace("$ADDRESS", address))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def found(_):
                with direct.open(urllib.request.Request(url, body.encode(), dict([header.split(": ")]))) as response:
                    return json.load(response)["candidates"][0]["id"]

            with ThreadPoolExecutor(8) as pool:
                assert set(pool.map(found, range(24))) == {"000136"}
        finally:
            server.terminate()
