"""`barm lookup` and `barm index`."""

from typing import Any

import click

import barm_core as barm

# Options that need two tables, or that steer the learning from them.
NOT_FOR_AN_INDEX = {
    "labels",
    "blocks",
    "blocker",
    "feedback",
    "matcher",
    "min_precision",
    "duplicates",
    "memory",
    "keep",
}
_OF_A_LOOKUP_ALONE = NOT_FOR_AN_INDEX | {"rows", "reference", "output", "top", "verbatim", "quiet"}

_quiet = click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary.")


@click.command()
@click.argument("rows")
@click.argument("reference")
@click.option("-o", "--output", required=True, metavar="FILE", help="Where to write: .csv, .xlsx, .parquet, ...")
@click.option("--top", type=int, metavar="K", help="List each row's K best candidates, whether they match or not.")
@barm.job_options
@click.option("--verbatim", is_flag=True, help="Leave CSV cells that look like formulas as they are.")
@_quiet
def lookup(rows: str, reference: str, output: str, top: int | None, quiet: bool, **options: Any) -> None:
    """Put beside each of ROWS its best match in REFERENCE, a table or an index."""
    from .joining import join

    barm.check_command([rows, reference], options, output)
    barm.source_for(output)
    with barm.progress_bars(shown=not quiet):
        joined = join(rows, reference, top, options)
        barm.write(joined.frame, output, **barm.Options(verbatim=options["verbatim"]).writing)
    if not quiet:
        click.echo(joined.summary, err=True)


def index_options(command: click.Command) -> click.Command:
    """Add those of a job's options that say how to read and compare one table."""
    command.params += [option for option in lookup.params if option.name not in _OF_A_LOOKUP_ALONE]
    return command


@index_options
@click.command()
@click.argument("reference")
@click.option("-o", "--output", required=True, metavar="INDEX", help="Where to save it.")
@_quiet
def index(reference: str, output: str, quiet: bool, **options: Any) -> None:
    """Prepare REFERENCE once, for `barm lookup`, `barm serve` and Python."""
    from .index import Index

    barm.check_command([reference], options, output)
    with barm.progress_bars(shown=not quiet):
        prepared = Index.of(reference, **options)
        barm.progress("Writing")
        prepared.save(output)
    if not quiet:
        click.echo(f"Indexed {len(prepared):,} records by {', '.join(prepared.reference.compared)}.", err=True)
