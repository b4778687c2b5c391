"""A decision counts only if it was made on a page that showed the file as it now is."""

import threading
from collections.abc import Callable

from flask import Flask, Response, g, request

_STALE = "the answers were changed in another tab or in the file. This page now shows how things stand"


def refuse_stale_pages(app: Flask, revision: Callable[[], str]) -> None:
    """Optimistic locking: each page holds the file's `revision`, and sends it back with a decision."""
    one_at_a_time = threading.Lock()

    @app.before_request
    def check() -> Response | None:
        if request.method == "POST":
            g.locked = one_at_a_time.acquire()
        g.revision = revision()
        if request.form.get("revision", g.revision) != g.revision:
            return Response(_STALE, 412, mimetype="text/plain")
        return None

    @app.teardown_request
    def release(_: BaseException | None) -> None:
        if g.pop("locked", False):
            one_at_a_time.release()
