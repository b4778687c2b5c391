"""Who is let in."""

import http.client
import mimetypes
import socket
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import urlsplit

import pytest
from flask import Flask
from werkzeug.test import Client

import barm_core as barm
from barm_questions import Dataset
from barm_review.browser import server
from barm_review.browser.app import new_app


def test_only_the_token_at_our_own_host_and_origin_is_served(start):
    Path("firms.csv").write_text("name\nNorthwind Traders\nNorthwind Trader\n")
    address = urlsplit(start("label firms.csv -o labels.csv")[1])

    def send(path, body=None, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection.request("POST" if body else "GET", path, body, headers)
        with connection.getresponse() as response:
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
            assert response.headers["Cache-Control"] == "no-store"
            return response.status, b"Northwind" in response.read()

    assert send(address.path) == send(address.path, Host=f"localhost:{address.port}") == (200, True)
    for path in ["/", "/entities", "/static/browser.js", address.path[:-2] + "/", "/%C3%A9/"]:
        assert send(path) == (403, False)
    answer = address.path + "answer", "rows=0+1&verdict=match"
    foreign = [{"Host": host} for host in ("example.test", f"127.0.0.1.example.test:{address.port}")]
    foreign += [
        {"Origin": origin} for origin in ("http://example.test", "null", f"http://127.0.0.1:{address.port - 1}")
    ]
    for headers in foreign:
        assert send(address.path, **headers) == send(*answer, **headers) == (403, False)
    for rows in ("0+0", "0+2", "0+-1", "0"):
        assert send(answer[0], f"rows={rows}&verdict=match")[0] == 400
    assert send(address.path + "entity/2")[0] == 404
    assert not Path("labels.csv").exists()
    assert send(*answer, Origin=f"http://{address.netloc}")[0] == 303
    assert Path("labels.csv").exists()


def test_it_listens_on_loopback_and_the_browser_is_not_started_with_the_token(monkeypatch, capsys):
    opened = SimpleQueue()
    monkeypatch.setattr("sys.setswitchinterval", lambda _: None)
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("waitress.server.BaseWSGIServer.run", lambda self: opened.put(self.socket.getsockname()[0]))
    server.serve(Flask("empty"), 0, opened=True)
    host, address = sorted(opened.get(timeout=30) for _ in range(2))
    assert host == "127.0.0.1"
    assert urlsplit(address).path not in capsys.readouterr().out


def test_a_ticket_leads_in_once():
    gate = server.TokenGate(Flask("empty"))
    ticket = f"/{gate.ticket()}"
    assert Client(gate).get(ticket).location == f"/{gate.token}/"
    assert Client(gate).get(ticket).status_code == 403


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as ours, pytest.raises(barm.BarmError, match="is taken"):
        server.serve(Flask("empty"), ours.getsockname()[1], opened=False)


def test_the_script_is_served_as_one_whatever_the_system_calls_it(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    app = new_app(lambda: Dataset.read({"name": ["Ann", "Bo"]}), "labels.csv", str, {})
    with app.test_client().get("/static/browser.js") as response:
        assert response.mimetype == "text/javascript"
