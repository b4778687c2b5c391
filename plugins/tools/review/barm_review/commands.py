"""`barm explain` and `barm report`. `barm --help` imports this, so the rest is imported only when they run."""

from typing import Any

import click

import barm_core as barm

from .running import read, run_options


@click.command()
@click.option("-o", "--output", metavar="FILE", help="Also save it, with a chart, in this HTML file.")
@click.option("--details", is_flag=True, help="Also print the log odds, and each record's other candidates.")
@run_options
@click.argument("one", metavar="A")
@click.argument("other", metavar="B")
def explain(data: tuple[str, ...], one: str, other: str, output: str | None, details: bool, **options: Any) -> None:
    """Say why the records with the ids A and B match, or do not.

    DATA is two tables to link, one or more to deduplicate, or documents with --spans. Give the options of your run.
    """
    from rich.console import Console

    from . import pages, terminal
    from .records import Records

    with barm.progress_bars():
        job = read(data, options, output).job
        pages.check_html(output)
        Records(job).find_pair(one, other)  # a mistyped id should not wait for the run
        explanation = job.run().explain(one, other)
    terminal.show(explanation, Console(), details)
    if output:
        pages.save(pages.explanation_page(explanation), output)


@click.command()
@click.option("-o", "--output", required=True, metavar="FILE", help="Where to write the HTML file.")
@run_options
def report(data: tuple[str, ...], output: str, **options: Any) -> None:
    """Describe a run on DATA in one HTML file.

    DATA is two tables to link, one or more to deduplicate, or documents with --spans.
    """
    from . import pages

    with barm.progress_bars():
        job = read(data, options, output).job
        pages.check_html(output)
        result = job.run()
        barm.progress("Writing the report")
        result.report(output)
    click.echo(f"Wrote {output}. It shows some of the records, so share it as you would the data.", err=True)
