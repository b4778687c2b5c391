"""The commands that take tables."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any

import click

import barm_core as barm

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class Extensible(click.Command):
    """A command that also takes the options that plugins add."""

    @cached_property
    def added(self) -> list[click.Option]:
        return [option for offer in barm.hooks().barm_command_options() for option in offer]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *self.added]


def _together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


_output = click.option("-o", "--output", metavar="FILE", help="Where to write: .csv, .xlsx, .parquet, ...")
_verbatim = click.option("--verbatim", is_flag=True, help="Leave CSV cells that look like formulas as they are.")
planning_options = _together(
    click.option("--id", multiple=True, metavar="COL", help="The id column: once for all tables, or once for each."),
    click.option("--ignore", multiple=True, metavar="COL", help="Leave a column out of the evidence."),
    click.option("--match", multiple=True, metavar="A=B", help="Compare column A with B. A+B joins columns."),
    click.option("--entity", metavar="COL", help="The column that names the thing. The others may vary."),
    click.option("--kind", multiple=True, metavar="COL=KIND", help="Read and compare a column as this kind."),
    click.option("--synonyms", metavar="FILE", help="Words to read as others: value, means and perhaps column."),
    click.option("--encoding", multiple=True, metavar="NAME", help="A text file's encoding: for all, or for each."),
    click.option("--sheet", multiple=True, metavar="NAME", help="A workbook's sheet: for all, or for each."),
    click.option("--plan", metavar="FILE", help="Follow this plan, as `barm plan` prints it."),
    click.option("--preset", metavar="NAME", help="Follow a named recipe."),
    click.option("--blocker", multiple=True, metavar="NAME[:K=V,...]", help="Use this blocker. Repeat to combine."),
)
matching_options = _together(
    click.option("--feedback", metavar="NAME[:K=V,...]", help="Use this feedback blocker, or `none`."),
    click.option("--measure", multiple=True, metavar="COL=NAME[:K=V,...]", help="Also compare a column this way."),
    click.option("--matcher", metavar="NAME[:K=V,...]", help="Use this record matcher."),
    click.option("--threshold", type=float, metavar="P", help="The score that a match needs.  [default: the plan's]"),
    click.option("--min-precision", type=float, metavar="P", help="Raise the threshold until this share is right."),
    click.option("--must-agree", multiple=True, metavar="COL", help="Never join two values of this column."),
    click.option("--same", multiple=True, metavar="COL", help="Always join rows that share a value of this column."),
    click.option(
        "--duplicates",
        multiple=True,
        type=click.Choice(["yes", "no", "infer"]),
        help="Whether a table holds duplicates: once for all tables, or once for each.",
    ),
)
_blocks = click.option("--blocks", multiple=True, metavar="FILE", help="Use pairs that `barm block --save` stored.")
job_options = _together(
    planning_options,
    matching_options,
    _blocks,
    click.option("--labels", metavar="FILE", help="Known pairs: left_id, right_id and label (1, 0 or ?)."),
    click.option("--model", metavar="FILE", help="Reuse a saved model instead of learning."),
    click.option("--memory", metavar="SIZE", help="Work within this much memory, such as 6GB."),
)
_running = _together(
    job_options,
    _verbatim,
    click.option("--save-model", metavar="FILE", help="Save what this run learns."),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary."),
)


def progress_bars(shown: bool = True) -> AbstractContextManager[None]:
    return (barm.hooks().barm_show_progress() if shown else None) or nullcontext()


def check_command(tables: Sequence[str], options: dict[str, Any], *outputs: str | None, resuming: bool = False) -> None:
    """Refuse outputs that would replace one of the tables, or a file that the options name."""
    read = [
        *tables,
        *options.get("blocks", ()),
        *(options.get(name) for name in ("plan", "labels", "model", "synonyms")),
    ]
    barm.check_outputs(outputs, read, resuming)


def _run(command: Extensible, tables: Sequence[str], options: dict[str, Any]) -> None:
    quiet, linking = options.pop("quiet"), command is link
    added = {str(option.name): options.pop(str(option.name)) for option in command.added}
    written = [added[str(option.name)] for option in command.added if getattr(option.type, "writable", False)]
    if not options["output"] and not any(written):
        raise click.UsageError("Missing option '-o' / '--output'.")
    with progress_bars(shown=not quiet):
        summary = barm.hooks().barm_run_elsewhere(tables=tables, linking=linking, options=options, added=added)
        if summary is None:
            output, save_model = options.pop("output"), options.pop("save_model")
            check_command(tables, options, output, save_model, *written)
            if output:
                barm.source_for(output)
            job = barm.Job.of(*tables, linking=linking, **options)
            barm.hooks().barm_before_run(job=job, added=added)
            result = barm.hooks().barm_run(job=job, added=added) or job.run()
            barm.progress("Writing")
            if output:
                result.write(output)
            if save_model:
                result.model.save(save_model)
            barm.hooks().barm_after_run(result=result, added=added)
    if not quiet:
        click.echo(summary or result.summary, err=True)


@click.command(cls=Extensible)
@click.argument("left")
@click.argument("right")
@_output
@click.option("--keep", type=click.Choice(["left", "all"]), help="Also write the unmatched rows.")
@_running
def link(left: str, right: str, **options: Any) -> None:
    """Find the records of LEFT and RIGHT that are the same thing."""
    _run(link, [left, right], options)


@click.command(cls=Extensible)
@click.argument("files", nargs=-1, required=True)
@_together(_output, _running)
def dedupe(files: tuple[str, ...], **options: Any) -> None:
    """Give every row of FILES an entity, with one id across them all."""
    _run(dedupe, files, options)


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", help="Write the plan here instead of printing it.")
@click.option("--dedupe", is_flag=True, help="Plan to deduplicate two files together, not to link them.")
@_together(planning_options, matching_options)
def plan(files: tuple[str, ...], output: str | None, dedupe: bool, **options: Any) -> None:
    """Print the recipe inferred for FILES, to edit and pass back with --plan."""
    check_command(files, options, output)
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
@_together(planning_options, _blocks, _verbatim)
def block(left: str, right: str | None, output: str | None, save: str | None, **options: Any) -> None:
    """List the pairs worth comparing: across LEFT and RIGHT, or within LEFT."""
    if not output and not save:
        raise barm.BarmError("there is nowhere to put the pairs; give -o or --save")
    tables = [left, right] if right else [left]
    check_command(tables, options, output, save)
    with progress_bars():
        blocking = barm.block(*tables, **options)
        pairs = blocking.with_copies().by_id().select("left_id", "right_id")
        if output:
            barm.write(pairs, output, verbatim=options["verbatim"])
        if save:
            blocking.save(save)
    rows = blocking.table.members["source"].value_counts()["count"].to_list()
    possible = (rows[0] * rows[1] if len(rows) == 2 else 0) if right else sum(rows) * (sum(rows) - 1) // 2
    click.echo(f"Kept {len(pairs):,} of {possible:,} possible pairs ({len(pairs) / max(possible, 1):.3%}).", err=True)
