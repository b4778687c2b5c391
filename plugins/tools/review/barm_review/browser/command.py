"""`barm audit`. `barm --help` imports this, so the rest is imported only when it runs."""

from typing import Any

import click

import barm_core as barm

from ..running import read, run_options


@click.command()
@click.option("-o", "--output", "path", required=True, metavar="FILE", help="The audit's file, to start or to resume.")
@click.option(
    "--size", type=click.IntRange(50, 100_000), default=200, show_default=True, metavar="N", help="Pairs to sample."
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The page's.  [default: any]")
@click.option("--no-open", is_flag=True, help="Only print the page's address.")
@run_options
def audit(data: tuple[str, ...], path: str, size: int, port: int, no_open: bool, **options: Any) -> None:
    """Measure a run's precision and recall on DATA, by judging a random sample of its pairs.

    Give the options of the run itself. Once the sample is answered, this only prints the figures.
    """
    from barm_questions import resumable

    from .audit import Audit
    from .auditing import auditing_app, summary
    from .server import serve

    resumable(path)
    with barm.progress_bars():
        dataset = read(data, options, path)
        sample = Audit.of(dataset, dataset.job.run(), path, size)
    if sample.question():
        serve(auditing_app(sample), port, opened=not no_open)
    click.echo(summary(sample))
