"""The answers that `review` gives. Every run loads this, so the rest is imported only when it is needed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import barm_core as barm

from . import rules

if TYPE_CHECKING:
    import click

    from .reviewing import Review


@barm.hookimpl
def barm_review(result: barm.Result) -> Review:
    from .reviewing import Review

    return Review(result)


@barm.hookimpl
def barm_command_options() -> list[click.Option]:
    import click

    file: dict[str, Any] = {"type": click.Path(writable=True), "metavar": "FILE"}
    return [
        click.Option(["--report"], help="Also describe the run in an HTML file.", **file),
        click.Option(["--merged"], is_eager=True, callback=_writable, help="Also write one row per entity.", **file),
        click.Option(
            ["--merge"],
            multiple=True,
            callback=_rules,
            metavar="[COL=]RULE",
            help="How --merged chooses a value: common, longest, any, all, min, max, newest:COL, oldest:COL or "
            "source:TABLE.  [default: common]",
        ),
    ]


@barm.hookimpl
def barm_before_run(job: barm.Job, added: dict[str, Any]) -> None:
    if added.get("report"):
        from .pages import check_html

        check_html(added["report"])
    if added.get("merge"):
        from .merging import check

        check(job, *rules.split(added["merge"]))


@barm.hookimpl
def barm_after_run(result: barm.Result, added: dict[str, Any]) -> None:
    if added.get("report"):
        barm.progress("Writing the report")
        result.report(added["report"])
    if added.get("merged"):
        barm.progress("Merging")
        by_column, default = rules.split(added["merge"])
        result.merged(by_column, default=default, output=added["merged"])


# These two find a mistake before the tables are read.
def _writable(_context: click.Context, _option: click.Parameter, location: str | None) -> str | None:
    if location:
        barm.source_for(location)
    return location


def _rules(context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    if given and not context.params.get("merged"):
        raise barm.BarmError("--merge is a rule for the merged table; add --merged FILE")
    rules.split(given)
    return given
