"""The commands that take tables."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

import barm_core as barm

from .progress import progress_bars

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

if TYPE_CHECKING:
    from ..result import Result


def _together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


_output = click.option("-o", "--output", required=True, metavar="FILE", help="Where to write: .csv, .tsv or .parquet.")
_planning = _together(
    click.option("--id", multiple=True, metavar="COL", help="The id column: once for all tables, or once for each."),
    click.option("--ignore", multiple=True, metavar="COL", help="Leave a column out of the evidence."),
    click.option("--match", multiple=True, metavar="A=B", help="Compare column A with B. A+B joins columns."),
    click.option("--plan", metavar="FILE", help="Follow this plan, as `barm plan` prints it."),
    click.option("--preset", metavar="NAME", help="Follow a named recipe."),
    click.option("--blocker", multiple=True, metavar="NAME[:K=V,...]", help="Use this blocker. Repeat to combine."),
)
_matching = _together(
    click.option("--feedback", metavar="NAME[:K=V,...]", help="Use this feedback blocker, or `none`."),
    click.option("--measure", multiple=True, metavar="COL=NAME[:K=V,...]", help="Also compare a column this way."),
    click.option("--matcher", metavar="NAME[:K=V,...]", help="Use this record matcher."),
    click.option("--threshold", type=float, metavar="P", help="The score that a match needs.  [default: 0.5]"),
    click.option(
        "--duplicates",
        multiple=True,
        type=click.Choice(["yes", "no", "infer"]),
        help="Whether a table holds duplicates: once for all tables, or once for each.",
    ),
)
_blocks = click.option("--blocks", multiple=True, metavar="FILE", help="Use pairs that `barm block --save` stored.")
_running = _together(
    _blocks,
    click.option("--labels", metavar="FILE", help="Known pairs: left_id, right_id and label (1, 0 or ?)."),
    click.option("--model", metavar="FILE", help="Reuse a saved model instead of learning."),
    click.option("--save-model", metavar="FILE", help="Save what this run learns."),
    click.option(
        "--partitions", type=int, default=1, metavar="N", help="Work in N partitions. The answer is the same."
    ),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary."),
)


def _check(tables: Sequence[str], options: dict[str, Any], *outputs: str | None) -> None:
    read = [*tables, *options.get("blocks", ()), *(options.get(name) for name in ("plan", "labels", "model"))]
    barm.check_outputs(outputs, read)


def _run(job: Callable[..., "Result"], tables: Sequence[str], options: dict[str, Any]) -> None:
    from ..registry import progress

    output, save_model, quiet = (options.pop(name) for name in ("output", "save_model", "quiet"))
    _check(tables, options, output, save_model)
    barm.source_for(output)
    with progress_bars(shown=not quiet):
        result = job(*tables, **options)
        progress("Writing")
        result.write(output)
        if save_model:
            result.model.save(save_model)
    if not quiet:
        click.echo(result.summary, err=True)


@click.command()
@click.argument("left")
@click.argument("right")
@_output
@click.option("--keep", type=click.Choice(["left", "all"]), help="Also write the unmatched rows.")
@_together(_planning, _matching, _running)
def link(left: str, right: str, **options: Any) -> None:
    """Find the records of LEFT and RIGHT that are the same thing."""
    _run(barm.link, [left, right], options)


@click.command()
@click.argument("files", nargs=-1, required=True)
@_together(_output, _planning, _matching, _running)
def dedupe(files: tuple[str, ...], **options: Any) -> None:
    """Give every row of FILES an entity, with one id across them all."""
    _run(barm.dedupe, files, options)


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", help="Write the plan here instead of printing it.")
@click.option("--dedupe", is_flag=True, help="Plan to deduplicate two files together, not to link them.")
@_together(_planning, _matching)
def plan(files: tuple[str, ...], output: str | None, dedupe: bool, **options: Any) -> None:
    """Print the recipe inferred for FILES, to edit and pass back with --plan."""
    _check(files, options, output)
    text = barm.infer_plan(*files, linking=False if dedupe else None, **options).to_toml().encode()
    if output is None:
        click.echo(text, nl=False)
        return
    with barm.whole_file(output) as draft:
        draft.write_bytes(text)


@click.command()
@click.argument("left")
@click.argument("right", required=False)
@click.option("-o", "--output", metavar="FILE", help="Write the pairs here: left_id, right_id.")
@click.option("--save", metavar="FILE", help="Store the blocking matrix, for --blocks.")
@_together(_planning, _blocks)
def block(left: str, right: str | None, output: str | None, save: str | None, **options: Any) -> None:
    """List the pairs worth comparing: across LEFT and RIGHT, or within LEFT."""
    from ..inputs import write

    if not output and not save:
        raise barm.BarmError("there is nowhere to put the pairs; give -o or --save")
    tables = [left, right] if right else [left]
    _check(tables, options, output, save)
    with progress_bars():
        blocking = barm.block(*tables, **options)
        pairs = blocking.with_copies().by_id().select("left_id", "right_id")
        if output:
            write(pairs, output)
        if save:
            blocking.save(save)
    rows = blocking.table.members["source"].value_counts()["count"].to_list()
    possible = (rows[0] * rows[1] if len(rows) == 2 else 0) if right else sum(rows) * (sum(rows) - 1) // 2
    click.echo(f"Kept {len(pairs):,} of {possible:,} possible pairs ({len(pairs) / max(possible, 1):.3%}).", err=True)
