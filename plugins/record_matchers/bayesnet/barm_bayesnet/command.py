"""`barm net`. `barm --help` imports this, so the rest is imported only when it runs."""

import click

import barm_core as barm


@click.command()
@click.argument("model")
@click.option(
    "-o", "--output", "outputs", multiple=True, metavar="FILE", help="Write a picture (.svg) or BIF (.bif). Repeatable."
)
def net(model: str, outputs: tuple[str, ...]) -> None:
    """Draw or export the Bayesian network of a saved MODEL. Without -o, print it as BIF."""
    from .matcher import BayesNet

    saved = barm.Model.load(model)
    if not isinstance(saved.matcher, BayesNet):
        used = saved.plan.record_matcher.plugin
        raise barm.BarmError(f"{model} was learnt by {used!r} and holds no net; save one with --matcher bayesnet")
    barm.check_outputs(outputs, [model])
    for output in outputs:
        saved.matcher.export(output)
    if not outputs:
        click.echo(saved.matcher.to_bif(), nl=False)
