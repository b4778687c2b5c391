"""Who may ask, and which web pages may read the answers."""

import json
import re
import secrets
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from attrs import frozen
from flask import Flask
from werkzeug import Request, Response

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIEnvironment

_LOOPBACK = r"(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_PREFLIGHT = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Allow-Methods": "GET, POST",
}


@frozen
class Gate:
    """The token comes as a bearer token, or first in the path, since OpenRefine can be given only an address."""

    app: Flask
    token: str | None
    local: bool
    origins: Collection[str] = ()

    def __call__(self, environ: "WSGIEnvironment", start_response: "StartResponse") -> Iterable[bytes]:
        request = Request(environ)
        response = self._respond(request)
        response.headers.update(_HEADERS)
        if request.origin and self._is_welcome(request.origin):
            response.headers["Access-Control-Allow-Origin"] = request.origin
        return response(environ, start_response)

    def _is_welcome(self, origin: str) -> bool:
        """OpenRefine is a page on this machine. It needs the token like any other."""
        return origin in self.origins or bool(self.token and re.fullmatch(f"https?://{_LOOPBACK}", origin))

    def _respond(self, request: Request) -> Response:
        # A site can make its own name lead to this machine, and would then count as our origin.
        if self.local and not re.fullmatch(_LOOPBACK, request.headers.get("Host", "")):
            return _refusal(403, "this server answers only as 127.0.0.1 or localhost; use that address")
        if request.origin and not self._is_welcome(request.origin):
            return _refusal(403, "pages of that site may not ask; start the server with --allow-origin to let them")
        if request.method == "OPTIONS":
            return Response(status=204, headers=_PREFLIGHT)
        if self.token is None:
            return Response.from_app(self.app, request.environ)
        first, _, rest = request.environ["PATH_INFO"][1:].partition("/")
        if self._is_token(first):
            return Response.from_app(self.app, request.environ | {"SCRIPT_NAME": f"/{first}", "PATH_INFO": f"/{rest}"})
        if request.authorization and self._is_token(request.authorization.token or ""):
            return Response.from_app(self.app, request.environ)
        refusal = _refusal(401, "the token is missing or wrong; use the address that `barm serve` printed")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), str(self.token).encode())


def _refusal(status: int, message: str) -> Response:
    return Response(json.dumps({"error": message}), status, mimetype="application/json")
