"""The command-line options of any command that asks about pairs."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import click

import barm_core as barm

Command = Callable[..., None]

DEPTH, NEAREST = 1000, 3  # the paper's
_PLUGIN = "NAME[:K=V,...]"


def text_options(command: Command) -> Command:
    """Add the keywords of `Dataset.read` that find names in text."""
    if not find_spec("barm_text"):
        return click.option("--spans", metavar="FILE", help="Where the names are. Needs the text plugin.")(command)
    from barm_text import corpus_options

    return corpus_options(command)


def dataset_options(command: Command) -> Command:
    """Add the keywords of `Dataset.read`."""
    return _with(
        text_options(command),
        *_as_for_a_run("id", "ignore", "match", "kind", "synonyms", "encoding", "sheet", "plan", "blocker"),
        click.option(
            "--column", multiple=True, metavar="COL", help="Measure only this column. Repeat to join several."
        ),
        click.option("--dedupe", is_flag=True, help="Deduplicate two tables together instead of linking them."),
    )


def learner_options(command: Command) -> Command:
    """Add the keywords of `Dataset.read` that only a learner's run heeds."""
    return _with(command, *_as_for_a_run("matcher", "threshold", "must_agree", "same", "duplicates"))


def pool_options(command: Command) -> Command:
    """Add `measure`, `good` and `all_pairs` for `MeasureSet.of`, and `depth` and `nearest` for `Pool.of`."""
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


def _as_for_a_run(*names: str) -> list[Callable[[Command], Command]]:
    """These of the options of `barm link`."""
    known = click.command()(barm.job_options(lambda: None)).params
    return [
        click.option(*option.opts, multiple=option.multiple, type=option.type, metavar=option.metavar, help=option.help)
        for option in known
        if isinstance(option, click.Option) and option.name in names
    ]


def _with(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
