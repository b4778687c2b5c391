"""`--previous` and `--changes`. Every run loads this, so the rest is imported only when it is needed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import click

import barm_core as barm

from .names import HIGHEST


@barm.hookimpl
def barm_command_options() -> list[click.Option]:
    return [
        click.Option(
            ["--previous"],
            is_eager=True,
            callback=_deduplicating,
            metavar="RESULT",
            help="In a deduplication, keep the ids of this earlier result.",
        ),
        click.Option(
            ["--changes"],
            type=click.Path(writable=True),
            callback=_beside_previous,
            metavar="FILE",
            help="With --previous, list the new, merged, split and retired entities.",
        ),
    ]


@barm.hookimpl
def barm_run(job: barm.Job, added: dict[str, Any]) -> barm.Result | None:
    if added.get("previous") is None:
        return None
    from .api import carry_on
    from .previous import Previous

    # The result alone may replace the previous one, and is written after the changes, so a failed run can be repeated.
    barm.check_outputs([added.get(name) for name in ("changes", "merged", "report")], [added["previous"]])
    result, changes = carry_on(job, Previous.read(added["previous"]))
    if added["changes"]:
        barm.write(changes, added["changes"], **job.options.writing)
    return result


@barm.hookimpl(tryfirst=True)
def barm_plan(inputs: Sequence[barm.Input], options: barm.Options, linking: bool) -> barm.Plan | None:
    """A result may come back as an input, and our column in it is no evidence."""
    from attrs import evolve

    marks = {header for given in inputs for header in given.frame.columns if re.fullmatch(f"(barm_)*{HIGHEST}", header)}
    if not (unheeded := sorted(marks - set(options.ignore))):
        return None
    options = evolve(options, ignore=(*options.ignore, *unheeded))
    plan: barm.Plan | None = barm.hooks().barm_plan(inputs=inputs, options=options, linking=linking)
    return plan


def _deduplicating(context: click.Context, _option: click.Parameter, previous: str | None) -> str | None:
    if previous is not None and context.command.name == "link":
        raise barm.BarmError("a link's pairs have no ids to keep; use --previous with `barm dedupe`")
    return previous


def _beside_previous(context: click.Context, _option: click.Parameter, location: str | None) -> str | None:
    if location:
        if not isinstance(context.params.get("previous"), str):
            raise barm.BarmError("--changes lists what changed since an earlier result; add --previous RESULT")
        barm.source_for(location)
    return location
