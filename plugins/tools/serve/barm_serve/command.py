"""`barm serve`."""

import ipaddress
import logging
import re
import secrets
import socket
from typing import Any

import click

import barm_core as barm
from barm_lookup import index_options


@index_options
@click.command()
@click.argument("reference")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any that is free]")
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen.")
@click.option("--token", envvar="BARM_TOKEN", metavar="TEXT", help="Use this token, or $BARM_TOKEN, not a new one.")
@click.option("--no-token", is_flag=True, help="Answer whoever can reach the port.")
@click.option("--allow-origin", multiple=True, metavar="URL", help="Let this site's pages read the answers.")
@click.option("--accept-records", is_flag=True, help="Take new records, and keep them until the server stops.")
def serve(
    reference: str,
    port: int,
    host: str,
    token: str | None,
    no_token: bool,
    allow_origin: tuple[str, ...],
    accept_records: bool,
    **options: Any,
) -> None:
    """Answer lookups in REFERENCE, a table or an index, over HTTP: as JSON, and for OpenRefine."""
    from waitress.server import create_server

    from barm_lookup import Index

    from .app import create_app
    from .gate import Gate
    from .messages import LONGEST_BODY

    if token and no_token:
        raise barm.BarmError("a token is set, by --token or $BARM_TOKEN; remove it, or leave out --no-token")
    if token and not re.fullmatch(r"[A-Za-z0-9_-]{16,}", token):
        raise barm.BarmError("a token needs 16 or more letters, digits, - and _; choose another")
    token = None if no_token else token or secrets.token_urlsafe(24)
    with _listening(host, port) as listening:
        with barm.progress_bars():
            index = Index.of(reference, **options)
            index.lookup("a first record, which loads the plugins", top=1)
        address, port, *_ = listening.getsockname()
        local = ipaddress.ip_address(address).is_loopback
        gate = Gate(create_app(index, accept_records), token, local, {origin.rstrip("/") for origin in allow_origin})
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(gate, sockets=[listening], max_request_body_size=8 * LONGEST_BODY)
        base = f"http://{f'[{address}]' if ':' in address else address}:{port}" + (f"/{token}" if token else "")
        click.echo(
            f"Serving {len(index):,} records of {index.reference.name}.\n"
            f"For OpenRefine: {base}/reconcile\nFor programs:   {base}/lookup, described at {base}/openapi.json\n"
            + ("" if local else "It listens beyond this machine, and does not encrypt: put it behind HTTPS.\n")
            + "Press Ctrl-C to stop."
        )
        server.run()


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise barm.BarmError(f"cannot listen on {host}, port {port}; choose another --port or --host") from error
