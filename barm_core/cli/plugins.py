"""`barm plugins`: what is installed."""

import textwrap
from collections import defaultdict

import click

from .. import registry
from ..errors import PluginError


@click.command()
@click.option("--check", is_flag=True, help="Also import each plugin, and name those that are broken.")
def plugins(check: bool) -> None:
    """List the installed plugins, without importing them."""
    if not any(map(registry.installed, registry.GROUPS)):
        click.echo("No plugins are installed. In BARM's folder, run: pip install ./plugins/default")
    for kind in filter(registry.installed, registry.GROUPS):
        click.echo(f"{kind.capitalize().removesuffix('s')}s")
        by_package = defaultdict(list)
        for name, point in registry.installed(kind).items():
            by_package[f"{point.dist.name} {point.dist.version}" if point.dist else "?"].append(name)
        for package, names in sorted(by_package.items()):
            click.echo(
                textwrap.fill(", ".join(names), 110, initial_indent=f"  {package:34} ", subsequent_indent=" " * 37)
            )
    if check and (faults := _faults()):
        click.echo("\n".join(faults), err=True)
        raise SystemExit(1)


def _faults() -> list[str]:
    faults = []
    for kind in registry.GROUPS:
        for name in registry.installed(kind):
            try:
                if kind == "hooks":
                    registry.register_hooks(registry.new_manager(), name)
                else:
                    registry.find(kind, name)
            except PluginError as error:
                faults.append(f"Broken: {error}")
    return faults
