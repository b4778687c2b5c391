"""The command-line options of any command that asks about pairs."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import click

Command = Callable[..., None]

DEPTH, NEAREST = 1000, 3  # the paper's
_PLUGIN = "NAME[:K=V,...]"


def text_options(command: Command) -> Command:
    """Add the keywords of `Material.read` that find names in text."""
    if not find_spec("barm_text"):
        return click.option("--spans", metavar="FILE", help="Where the names are. Needs the text plugin.")(command)
    from barm_text import corpus_options

    return corpus_options(command)


def material_options(command: Command) -> Command:
    """Add the keywords of `Material.read`."""
    return _with(
        text_options(command),
        click.option(
            "--id", multiple=True, metavar="COL", help="The id column: once for all tables, or once for each."
        ),
        click.option("--ignore", multiple=True, metavar="COL", help="Leave a column out of the evidence."),
        click.option("--match", multiple=True, metavar="A=B", help="Compare column A with B. A+B joins columns."),
        click.option("--encoding", multiple=True, metavar="NAME", help="A text file's encoding: for all, or for each."),
        click.option("--sheet", multiple=True, metavar="NAME", help="A workbook's sheet: for all, or for each."),
        click.option(
            "--column", multiple=True, metavar="COL", help="Measure only this column. Repeat to join several."
        ),
        click.option("--dedupe", is_flag=True, help="Deduplicate two tables together instead of linking them."),
        click.option("--plan", metavar="FILE", help="Take the columns and blockers from this plan."),
        click.option("--blocker", multiple=True, metavar=_PLUGIN, help="Measure only the pairs of this blocker."),
    )


def learner_options(command: Command) -> Command:
    """Add the keywords of `Material.read` that only a learner's run heeds."""
    return _with(
        command,
        click.option("--matcher", metavar=_PLUGIN, help="Use this record matcher."),
        click.option("--threshold", type=float, metavar="P", help="The score that a match needs.  [default: 0.5]"),
        click.option("--must-agree", multiple=True, metavar="COL", help="Never join two values of this column."),
        click.option(
            "--duplicates",
            multiple=True,
            type=click.Choice(["yes", "no", "infer"]),
            help="Whether a table holds duplicates: once for all tables, or once for each.",
        ),
    )


def pool_options(command: Command) -> Command:
    """Add `measure`, `good` and `all_pairs` for `Battery.of`, and `depth` and `nearest` for `Pool.of`."""
    count: dict[str, Any] = {"type": click.IntRange(0, 10**7), "show_default": True, "metavar": "N"}
    return _with(
        command,
        click.option("--measure", multiple=True, metavar=_PLUGIN, help="Use these measures, not the whole catalogue."),
        click.option("--depth", default=DEPTH, help="Pool each measure's N best pairs.", **count),
        click.option("--nearest", default=NEAREST, help="Then each record's N nearest by each good measure.", **count),
        click.option("--good", multiple=True, metavar=_PLUGIN, help="Use these as the good measures."),
        click.option(
            "--all-pairs/--blocking", default=None, help="Measure all pairs, or a blocker's.  [default: all, if few]"
        ),
    )


def _with(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
