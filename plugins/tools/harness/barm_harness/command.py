"""`barm compare`. `barm --help` imports this, so the rest is imported only when it runs."""

from pathlib import Path
from typing import Any

import click

import barm_core as barm

_PLUGIN = "NAME[:K=V,...]"


@click.command()
@click.argument("data", nargs=-1)
@click.option("--truth", "--labels", metavar="FILE", help="Every match, each record's cluster, or labelled pairs.")
@click.option("--set", "sets", multiple=True, metavar="NAME", help="Download a well-known set, such as dblp-acm.")
@click.option("-o", "--output", multiple=True, metavar="FILE", help="Also write .html, .csv or .json. Repeatable.")
@click.option("--save-plan", metavar="FILE", help="Write the best plan, for --plan.")
@click.option("--save-matrix", metavar="FILE", help="Write M with its labels and folds: .csv or .parquet.")
@click.option("--only", multiple=True, metavar="WHAT", help="Run only: blockers, measures, matchers, plans, answers.")
@click.option("--blocker", multiple=True, metavar=_PLUGIN, help="Compare these blockers, not all that are installed.")
@click.option("--measure", multiple=True, metavar=_PLUGIN, help="Compare these value matchers.")
@click.option("--matcher", multiple=True, metavar=_PLUGIN, help="Compare these record matchers.")
@click.option("--sweep", multiple=True, metavar="NAME:K=V,V...", help="Sweep a blocker's option over these values.")
@click.option("--plan", multiple=True, metavar="FILE", help="Start from this plan. Further ones join the comparison.")
@click.option("--paper", is_flag=True, help="Rerun the BARM paper's experiments, and check its claims.")
@click.option("--id", multiple=True, metavar="COL", help="The id column: once for all tables, or once for each.")
@click.option("--ignore", multiple=True, metavar="COL", help="Leave a column out of the evidence.")
@click.option("--match", multiple=True, metavar="A=B", help="Compare column A with B. A+B joins columns.")
@click.option("--encoding", multiple=True, metavar="NAME", help="A text file's encoding: for all, or for each.")
@click.option("--sheet", multiple=True, metavar="NAME", help="A workbook's sheet: for all, or for each.")
@click.option("--dedupe", is_flag=True, help="Deduplicate two tables together instead of linking them.")
@click.option("--seed", type=int, default=0, show_default=True, help="For the folds, samples and intervals.")
@click.option("--timeout", type=float, default=120, show_default=True, metavar="SECONDS", help="For any one stage.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress and no tables.")
def compare(data: tuple[str, ...], output: tuple[str, ...], quiet: bool, **options: Any) -> None:
    """Find which plugins are best on DATA: one or two tables with --truth, or folders of benchmark sets."""
    from . import comparing, published
    from .benchmarks import gather
    from .output import terminal

    plan_file, matrix_file = options.pop("save_plan"), options.pop("save_matrix")
    sets = gather([*data, *map(published.load, options.pop("sets"))], options.pop("truth"))
    read = [*options["plan"], *(path for data_set in sets for path in data_set.paths)]
    barm.check_outputs([*output, plan_file, matrix_file], read)
    for path in [
        *(path for path in output if Path(path).suffix.lower() not in (".html", ".htm", ".json")),
        matrix_file,
    ]:
        if path:
            barm.source_for(path)
    if (plan_file or matrix_file) and len(sets) > 1:
        raise barm.BarmError("each data set has a plan and a matrix of its own; compare on one set to save them")
    skipped = {"plans"} if options["paper"] else set(comparing.SECTIONS) - set(options["only"] or comparing.SECTIONS)
    if (plan_file and "plans" in skipped) or (matrix_file and "matchers" in skipped):
        raise barm.BarmError("--save-plan needs the experiment `plans`, and --save-matrix `matchers`; run that too")

    with barm.progress_bars(shown=not quiet):
        report = comparing.compare(*sets, **options)
    for path in output:
        report.write(path)
    if not quiet:
        terminal.show(report)
    if plan_file:
        report.save_plan(plan_file)
    if matrix_file:
        report.save_matrix(matrix_file)
