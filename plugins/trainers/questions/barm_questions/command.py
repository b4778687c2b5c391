"""`barm label`. `barm --help` imports this, so the rest is imported only when it runs."""

from typing import Any

import click

import barm_core as barm

from .guidelines import GUIDELINES
from .options import material_options, pool_options


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("-o", "--labels", "path", required=True, metavar="FILE", help="The labels file, to start or to resume.")
@click.option(
    "--guidelines",
    type=click.Choice(list(GUIDELINES)),
    help="What counts as a match.  [default: the file's, or strict]",
)
@click.option("--infer/--no-infer", default=None, help="Infer labels by transitivity.  [default: if strict]")
@pool_options
@material_options
def label(data: tuple[str, ...], path: str, guidelines: str | None, infer: bool | None, **options: Any) -> None:
    """Label the likeliest pairs in DATA: one table or two, or documents with --spans."""
    from . import terminal
    from .battery import Battery
    from .material import Material
    from .pool import Pool
    from .session import Session

    barm.check_outputs([path], [*data, options["spans"], options["plan"]])
    chosen = {name: options.pop(name) for name in ("measure", "good", "all_pairs")}
    depth, nearest = options.pop("depth"), options.pop("nearest")
    with barm.progress_bars():
        material = Material.read(*data, **options)
        session = Session(material, path, guidelines, infer)
        battery = Battery.of(material, **chosen)
        pool = Pool.of(battery, depth, nearest)
    among = f"{'all' if battery.all_pairs else 'the blockers’'} {len(battery):,}"
    terminal.ask(session, pool, f"{len(battery.measures)} measures pooled {len(pool):,} of {among} pairs.")
