"""From a command's arguments to a job, for tables or for names in text. `barm --help` imports this."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import barm_core as barm
import barm_questions

if TYPE_CHECKING:
    from barm_questions import Dataset


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the argument `data`, and the options that `read` takes."""
    dedupe = click.option("--dedupe", is_flag=True, help="Deduplicate two tables together instead of linking them.")
    data = click.argument("data", nargs=-1, required=True)
    return data(dedupe(barm.job_options(barm_questions.text_options(command))))


def read(data: Sequence[str], options: dict[str, Any], *outputs: str | None, resuming: bool = False) -> "Dataset":
    """The data with its job, once it is clear that the outputs replace nothing that the job reads."""
    documents = [str(path) for folder in data if os.path.isdir(folder) for path in Path(folder).rglob("*.txt")]
    barm.check_command([*data, *documents, options["spans"]], options, *outputs, resuming=resuming)
    return barm_questions.Dataset.read(*data, **options)
