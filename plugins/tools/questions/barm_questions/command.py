"""`barm label`. `barm --help` imports this, so the rest is imported only when it runs."""

from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import barm_core as barm

from .guidelines import GUIDELINES
from .options import dataset_options, learner_options, pool_options

if TYPE_CHECKING:
    from .learner import Learner
    from .session import Session

_OF_THE_POOL = "measure", "good", "all_pairs", "depth", "nearest"


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("-o", "--labels", "path", required=True, metavar="FILE", help="The labels file, to start or to resume.")
@click.option("--terminal", "in_terminal", is_flag=True, help="Ask in the terminal, as without the review plugin.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The page's.  [default: any]")
@click.option("--no-open", is_flag=True, help="Only print the page's address.")
@click.option(
    "--guidelines",
    type=click.Choice(list(GUIDELINES)),
    help="What counts as a match.  [default: the file's, or strict]",
)
@click.option("--infer/--no-infer", default=None, help="Infer labels by transitivity.  [default: if strict]")
@click.option("--pool", is_flag=True, help="Ask the pool's pairs, not the learner's. The next five options imply it.")
@pool_options
@learner_options
@dataset_options
def label(data: tuple[str, ...], path: str, in_terminal: bool, port: int, no_open: bool, **options: Any) -> None:
    """Label the pairs most worth a look in DATA: one table or two, or documents with --spans."""
    from . import terminal
    from .dataset import Dataset
    from .loop import LabellingLoop
    from .session import Session, resumable

    resumable(path)
    barm.check_outputs([path], [*data, options["spans"], options["plan"]], resuming=True)
    source = click.get_current_context().get_parameter_source
    pooled = options.pop("pool") or any(source(name) is not ParameterSource.DEFAULT for name in _OF_THE_POOL)
    pool = {name: options.pop(name) for name in _OF_THE_POOL}
    guidelines, infer = options.pop("guidelines"), options.pop("infer")
    with barm.progress_bars():
        session = Session(Dataset.read(*data, **options), path, guidelines, infer)
        learner, introduction = _pooled(session, **pool) if pooled else _active(session)
    page = next(iter(entry_points(group="barm.label_pages")), None)
    with LabellingLoop(session, learner) as loop:
        if in_terminal or page is None:
            terminal.ask(loop, introduction)
        else:
            click.echo(introduction)
            page.load()(loop, port, opened=not no_open)
    terminal.take_leave(loop)  # only now: while a refit runs, Polars would raise the Ctrl-C here again


def _active(session: "Session") -> tuple["Learner", str]:
    from .learner import Learner

    learner = Learner(session.dataset)
    compared = learner.refit(session.answers).blocking
    return learner, f"The learner chooses among {len(compared):,} compared pairs."


def _pooled(session: "Session", depth: int, nearest: int, **measures: Any) -> tuple["Learner", str]:
    from .learner import Learner
    from .measure_set import MeasureSet
    from .pool import Pool

    measure_set = MeasureSet.of(session.dataset, **measures)
    pool = Pool.of(measure_set, depth, nearest)
    among = f"{'all' if measure_set.all_pairs else 'the blockers’'} {len(measure_set):,}"
    return Learner(
        session.dataset, pool
    ), f"{len(measure_set.measures)} measures pooled {len(pool):,} of {among} pairs."
