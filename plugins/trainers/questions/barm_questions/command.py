"""`barm label`. `barm --help` imports this, so the rest is imported only when it runs."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import barm_core as barm

from .guidelines import GUIDELINES
from .options import learner_options, material_options, pool_options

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
@material_options
def label(data: tuple[str, ...], path: str, in_terminal: bool, port: int, no_open: bool, **options: Any) -> None:
    """Label the pairs most worth a look in DATA: one table or two, or documents with --spans."""
    from . import terminal
    from .material import Material
    from .session import Session, resumable
    from .sitting import Sitting

    resumable(path)
    barm.check_outputs([path], [*data, options["spans"], options["plan"]])
    source = click.get_current_context().get_parameter_source
    pooled = options.pop("pool") or any(source(name) is not ParameterSource.DEFAULT for name in _OF_THE_POOL)
    pool = {name: options.pop(name) for name in _OF_THE_POOL}
    guidelines, infer = options.pop("guidelines"), options.pop("infer")
    with barm.progress_bars():
        session = Session(Material.read(*data, **options), path, guidelines, infer)
        learner, introduction = _pooled(session, **pool) if pooled else _active(session)
    with Sitting(session, learner) as sitting:
        if in_terminal or not find_spec("barm_review"):
            terminal.ask(sitting, introduction)
        else:
            from barm_review import label_on_a_page

            click.echo(introduction)
            label_on_a_page(sitting, port, opened=not no_open)
    terminal.take_leave(sitting)  # only now: while a refit runs, Polars would raise the Ctrl-C here again


def _active(session: "Session") -> tuple["Learner", str]:
    from .learner import Learner

    learner = Learner(session.material)
    compared = learner.refit(session.answers).blocking
    return learner, f"The learner chooses among {len(compared):,} compared pairs."


def _pooled(session: "Session", depth: int, nearest: int, **measures: Any) -> tuple["Learner", str]:
    from .battery import Battery
    from .learner import Learner
    from .pool import Pool

    battery = Battery.of(session.material, **measures)
    pool = Pool.of(battery, depth, nearest)
    among = f"{'all' if battery.all_pairs else 'the blockers’'} {len(battery):,}"
    return Learner(session.material, pool), f"{len(battery.measures)} measures pooled {len(pool):,} of {among} pairs."
