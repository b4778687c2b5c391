"""Serves a page to this machine alone, and there only to whoever has its address."""

import _thread
import logging
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click
from attrs import define, field
from flask import Flask
from waitress.server import create_server
from werkzeug import Request, Response
from werkzeug.utils import redirect

from barm_core import BarmError

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIEnvironment

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(app: Flask, port: int, opened: bool) -> None:
    """Until Ctrl-C, or until a page calls `stop`."""
    try:
        listening = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise BarmError(f"port {port} is taken or not allowed; give another, or leave out --port") from error
    gate, origin = TokenGate(app), f"http://{_LOOPBACK}:{listening.getsockname()[1]}"
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(0.0002)  # a request takes the GIL back from the refit hundreds of times, by default in 5 ms
    server = create_server(gate, sockets=[listening])
    click.echo(f"The page is at {origin}/{gate.token}/\nPress Ctrl-C here when you are done.")
    if opened:
        threading.Thread(target=webbrowser.open, args=[f"{origin}/{gate.ticket()}"], daemon=True).start()
    server.run()
    listening.close()


def stop() -> None:
    """As Ctrl-C does, once the page that asked for it has had time to load."""
    threading.Timer(0.5, _thread.interrupt_main).start()


@define
class TokenGate:
    """The token is in the path, since a cookie would also go to every other server on this machine."""

    app: Flask
    token: str = field(factory=lambda: secrets.token_urlsafe(24))
    _tickets: set[str] = field(factory=set, init=False)

    def ticket(self) -> str:
        """A path that leads in once. The browser is started with it, because other users can read its command line."""
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        return ticket

    def __call__(self, environ: "WSGIEnvironment", start_response: "StartResponse") -> Iterable[bytes]:
        response = self._respond(Request(environ))
        response.headers.update(_HEADERS)
        return response(environ, start_response)

    def _respond(self, request: Request) -> Response:
        host = request.headers.get("Host", "")
        if host.partition(":")[0] not in (_LOOPBACK, "localhost") or request.origin not in (None, f"http://{host}"):
            return Response("This page answers only to itself, on this machine.", 403)
        given, _, rest = request.path[1:].partition("/")
        if given in self._tickets:
            self._tickets.discard(given)
            return redirect(f"/{self.token}/")
        if not secrets.compare_digest(given.encode(), self.token.encode()):
            return Response("Open the whole address that barm printed. It changes at every start.", 403)
        return Response.from_app(self.app, request.environ | {"SCRIPT_NAME": f"/{given}", "PATH_INFO": f"/{rest}"})
