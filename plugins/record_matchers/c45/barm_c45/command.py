"""`barm tree`. `barm --help` imports this, so the rest is imported only when it runs."""

import click

import barm_core as barm


@click.command()
@click.argument("model")
def tree(model: str) -> None:
    """Print the C4.5 decision tree of a saved MODEL."""
    from .matcher import C45

    saved = barm.Model.load(model)
    if not isinstance(saved.matcher, C45):
        used = saved.plan.record_matcher.plugin
        raise barm.BarmError(f"{model} was learnt by {used!r} and holds no tree; save one with --matcher c45")
    click.echo(saved.matcher.to_text(), nl=False)
