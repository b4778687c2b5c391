"""`barm --help` imports this module, so import slow libraries inside the command."""

import click

import barm_core as barm


@click.command("yours")
@click.argument("table")
def command(table: str) -> None:
    """Count the missing values in each column of TABLE."""
    given = barm.Input.read(table, "the table")
    for column in given.frame.columns:
        click.echo(f"{column}: {given.text(column).null_count()} of {given.frame.height} missing")
