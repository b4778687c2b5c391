"""`--scheduler` for `barm link` and `barm dedupe`."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import click

from barm_core import BarmError, hookimpl


@hookimpl
def barm_command_options() -> list[click.Option]:
    return [
        click.Option(["--scheduler"], metavar="ADDRESS", help="Run on this Dask cluster, on folders of Parquet files."),
        click.Option(["--partition-rows"], type=int, metavar="N", help="The rows of each partition on the cluster."),
    ]


@hookimpl
def barm_run_elsewhere(
    tables: Sequence[str], linking: bool, options: dict[str, Any], added: dict[str, Any]
) -> str | None:
    ours = {name: added[name] for name in ("scheduler", "partition_rows")}
    if ours["scheduler"] is None:
        if ours["partition_rows"] is not None:
            raise BarmError("--partition-rows is for a cluster; add --scheduler ADDRESS, or leave it out")
        return None
    from . import api

    logging.getLogger("distributed.client").disabled = True  # it prints tracebacks of what we say in one line
    ours |= {name: added[name] for name in ("previous", "changes") if added.get(name)}
    api.refuse(name for name, value in added.items() if value and name not in ours)
    run: Callable[..., object] = api.link if linking else api.dedupe
    return str(run(*tables, **ours, **options))
