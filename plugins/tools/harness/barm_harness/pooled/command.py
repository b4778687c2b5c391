"""`barm rank`. `barm --help` imports this, so the rest is imported only when it runs."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

import barm_core as barm

_POOLING = find_spec("barm_questions") is not None


def _label_options(command: Callable[..., None]) -> Callable[..., None]:
    if not _POOLING:
        return command
    from barm_questions import dataset_options, pool_options

    return pool_options(dataset_options(command))


@click.command(context_settings={"ignore_unknown_options": not _POOLING})
@click.argument("data", nargs=-1, required=True)
@click.option("--truth", "--labels", metavar="FILE", help="Labelled pairs, every match, or each record's cluster.")
@click.option("-o", "--output", multiple=True, metavar="FILE", help="Also write .html, .csv or .json. Repeatable.")
@click.option("--at", multiple=True, type=click.IntRange(min=1), metavar="M", help="Report at the M best. Repeatable.")
@click.option("--credit", type=float, metavar="SHARE", help="Count an uncertain pair as this much of a match.")
@_label_options
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="For the intervals.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress and no tables.")
def rank(data: tuple[str, ...], output: tuple[str, ...], quiet: bool, **options: Any) -> None:
    """Rank the string measures by their best pairs in DATA: one table or two, or documents with --spans."""
    if not _POOLING:
        barm.load("command", "label")  # raises, saying how to install it
    from ..output import terminal
    from . import evaluating

    barm.check_outputs(output, [*data, *(options[name] for name in ("truth", "spans", "plan"))])
    for path in output:
        if Path(path).suffix.lower() not in (".html", ".htm", ".json"):
            barm.source_for(path)
    with barm.progress_bars(shown=not quiet):
        report = evaluating.rank(*data, **options)
    for path in output:
        report.write(path)
    if not quiet:
        terminal.show(evaluating.abridged(report))
