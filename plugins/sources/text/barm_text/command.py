"""`barm mentions`."""

from pathlib import Path
from typing import Any

import click

import barm_core as barm
import barm_text

from .folders import CONLL_ENDINGS, files_in
from .options import corpus_options


@click.command()
@click.argument("documents")
@click.option("-o", "--output", required=True, metavar="FILE", help="Where to write a row per spelling.")
@click.option("--mentions", "each", metavar="FILE", help="Also write every mention with its group.")
@corpus_options
@click.option("--labels", metavar="FILE", help="Known pairs of spellings: left_id, right_id and label (1, 0 or ?).")
@click.option("--threshold", type=float, metavar="P", help="The score that a match needs.  [default: 0.5]")
@click.option("--blocker", multiple=True, metavar="NAME[:K=V,...]", help="Use this blocker. Repeat to combine.")
@click.option("--measure", multiple=True, metavar="COL=NAME[:K=V,...]", help="Also compare a column this way.")
@click.option("--matcher", metavar="NAME[:K=V,...]", help="Use this record matcher.")
@click.option("--plan", metavar="FILE", help="Follow this plan, as --save-plan wrote it.")
@click.option("--save-plan", metavar="FILE", help="Save the plan that this run follows, to edit.")
@click.option("--model", metavar="FILE", help="Reuse a saved model instead of learning.")
@click.option("--save-model", metavar="FILE", help="Save what this run learns.")
@click.option("--report", metavar="FILE", help="Also describe the run in an HTML file.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary.")
def mentions(documents: str, quiet: bool, **options: Any) -> None:
    """Group the spellings of the names in DOCUMENTS by what they name.

    DOCUMENTS is JSON Lines or a table with the columns id and text, a .txt or CoNLL file, or a folder of those files.
    """
    outputs = output, each, save_plan, save_model, report = [
        options.pop(name) for name in ("output", "each", "save_plan", "save_model", "report")
    ]
    inputs = [documents, *(options[name] for name in ("spans", "labels", "plan", "model"))]
    barm.check_outputs(outputs, [*inputs, *files_in(Path(documents), (".txt", *CONLL_ENDINGS))])
    writers = {path: barm.source_for(path) for path in (output, each) if path}
    if report and "report" not in barm.installed("command"):
        barm.load("command", "report")  # raises, saying how to install it
    with barm.progress_bars(shown=not quiet):
        groups = barm_text.mentions(documents, **options)
        writers[output].write(groups.names, output)
        if each:
            writers[each].write(groups.mentions, each)
        if save_plan:
            with barm.whole_file(save_plan) as draft:
                draft.write_text(groups.result.plan.to_toml(), encoding="utf-8")
        if save_model:
            groups.result.model.save(save_model)
        if report:
            groups.result.report(report)
    if not quiet:
        click.echo(groups.summary, err=True)
