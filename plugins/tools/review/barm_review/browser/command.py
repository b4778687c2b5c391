"""`barm audit`. `barm --help` imports this, so the rest is imported only when it runs."""

import shlex
from typing import Any

import click
from click.core import ParameterSource

import barm_core as barm

from ..running import read, run_options


@click.command()
@click.option("-o", "--output", "path", required=True, metavar="FILE", help="The audit's file, to start or to resume.")
@click.option(
    "--size", type=click.IntRange(50, 100_000), default=200, show_default=True, metavar="N", help="Pairs to sample."
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The page's.  [default: any]")
@click.option("--no-open", is_flag=True, help="Only print the page's address.")
@click.option("--reopen", is_flag=True, help="Serve the pages even if the sample is answered.")
@click.option("--report", metavar="FILE", help="Save the figures and the wrong pairs in this HTML file.")
@run_options
def audit(
    data: tuple[str, ...],
    path: str,
    size: int,
    port: int,
    no_open: bool,
    reopen: bool,
    report: str | None,
    **options: Any,
) -> None:
    """Measure a run's precision and recall on DATA, by judging a random sample of its pairs.

    Give the options of the run itself. Once the sample is answered, this only prints the figures.
    """
    from barm_questions import resumable

    from ..pages import check_html, save
    from .audit import Audit
    from .auditing import as_page, auditing_app, summary
    from .server import serve

    resumable(path)
    with barm.progress_bars():
        dataset = read(data, options, path, report, resuming=True)
        check_html(report)
        sample = Audit.of(dataset, dataset.job.run(), path, size)
    app = auditing_app(sample, _as_typed(options))
    if reopen or sample.question():
        serve(app, port, opened=not no_open)
    if report:
        save(as_page(app), report)
    click.echo(summary(sample))


def _as_typed(options: dict[str, Any]) -> str:
    """Those of the run's options that the user gave. A URL may hold a password, so it is left out."""
    context, words = click.get_current_context(), []
    for option in context.command.params:
        if option.name in options and context.get_parameter_source(option.name) is not ParameterSource.DEFAULT:
            for value in options[option.name] if option.multiple else [options[option.name]]:
                words += [option.opts[-1]] + ([] if value is True else ["URL" if "://" in str(value) else str(value)])
    return shlex.join(words)
