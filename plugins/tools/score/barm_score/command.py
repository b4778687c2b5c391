"""The command that judges given pairs."""

from typing import Any

import click

import barm_core as barm


@click.command()
@click.argument("left")
@click.argument("right", required=False)
@click.option("--pairs", required=True, metavar="FILE", help="The pairs to judge: left_id and right_id.")
@click.option("-o", "--output", required=True, metavar="FILE", help="Where to write: left_id, right_id, score, match.")
@barm.job_options
@click.option("--save-model", metavar="FILE", help="Save what this run learns.")
@click.option("--verbatim", is_flag=True, help="Leave CSV cells that look like formulas as they are.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary.")
def score(
    left: str, right: str | None, pairs: str, output: str, save_model: str | None, quiet: bool, **options: Any
) -> None:
    """Judge given pairs of records: across LEFT and RIGHT, or within LEFT."""
    from .judging import judge

    tables = [left, right] if right else [left]
    barm.check_command([*tables, pairs], options, output, save_model)
    barm.source_for(output)
    with barm.progress_bars(shown=not quiet):
        job = barm.Job.of(*tables, **options)
        scores, result = judge(job, pairs)
        barm.write(scores, output, **job.options.writing)
        if save_model:
            result.model.save(save_model)
    if not quiet:
        click.echo(f"{scores['match'].sum():,} of {len(scores):,} pairs match.", err=True)
