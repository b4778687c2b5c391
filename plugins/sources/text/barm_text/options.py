"""The command-line options of any command that reads a corpus."""

from collections.abc import Callable

import click


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `spans`, `conll`, `recogniser` and `min_frequency`, named as `spellings` names them."""
    options = [
        click.option("--spans", metavar="FILE", help="Where the names are: doc_id, start, end, text and type."),
        click.option("--conll", is_flag=True, help="The documents are CoNLL: a word and its tag on each line."),
        click.option("--recogniser", metavar="MODEL", help="Find the names with this hub model or model folder."),
        click.option(
            "--min-frequency",
            type=click.IntRange(min=1),
            default=1,
            show_default=True,
            metavar="N",
            help="Leave out spellings that occur fewer than N times.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
