"""`barm plugins`: what is installed, and each plugin's options."""

import inspect
import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

import click

from ..basics.errors import PluginError, unknown
from ..plugins import registry
from ..plugins.catalogue import installer

_TYPES = {int: "whole number", float: "number", bool: "true or false", str: "text", tuple[str, ...]: "names, as A+B"}


@click.command()
@click.argument("name", required=False)
@click.option("--check", is_flag=True, help="Import each plugin and name the broken. With NAME, test its contract.")
def plugins(name: str | None, check: bool) -> None:
    """List the installed plugins, or show the options of NAME."""
    if name is None:
        _list()
        faults = list(_import_faults()) if check else []
    else:
        click.echo("\n\n".join(_description(kind, name) for kind in _kinds_of(name)))
        faults = list(_contract_faults(name)) if check else []
    if faults:
        click.echo("\n".join(faults), err=True)
        raise SystemExit(1)


def _title(package: Any) -> str:
    return f"{package.name} {package.version}"


def _list() -> None:
    """Imports no plugin."""
    if not any(map(registry.installed, registry.GROUPS)):
        click.echo(f"No plugins are installed. In BARM's folder, run: {installer()} ./plugins/default")
    for kind in filter(registry.installed, registry.GROUPS):
        click.echo(f"{kind.capitalize().removesuffix('s')}s")
        by_package: dict[Any, list[str]] = defaultdict(list)
        for name, point in registry.installed(kind).items():
            by_package[point.dist].append(name)
        for package in sorted(by_package, key=_title):
            wanted = registry.unmet_core(package)
            names = ", ".join(by_package[package]) + (f" (refused: written for {wanted})" if wanted else "")
            click.echo(textwrap.fill(names, 110, initial_indent=f"  {_title(package):34} ", subsequent_indent=" " * 37))


def _kinds_of(name: str) -> list[str]:
    if kinds := [kind for kind in registry.GROUPS if name in registry.installed(kind)]:
        return kinds
    for kind in registry.GROUPS:
        if name in registry.catalogued(kind):
            raise registry.missing(kind, name)
    raise unknown("plugin", name, [known for kind in registry.GROUPS for known in registry.installed(kind)])


def _description(kind: str, name: str) -> str:
    import attrs

    plugin = registry.find(kind, name)
    lines = [f"{name}: {kind}, from {_title(registry.installed(kind)[name].dist)}", inspect.getdoc(plugin)]
    if kind == "hooks":
        lines.append(f"Hooks: {', '.join(hook for hook in dir(plugin) if hook.startswith('barm_'))}")
    elif kind != "command":
        fields = attrs.fields(attrs.resolve_types(plugin)) if attrs.has(plugin) else ()
        options = [_option(field) for field in fields if field.init]
        lines.append("\n".join(["Options, with their defaults:", *options]) if options else "It has no options.")
    return "\n\n".join(filter(None, lines))


def _option(field: Any) -> str:
    from attrs import NOTHING

    default = field.default.factory() if hasattr(field.default, "factory") else field.default
    setting = f"{field.alias} (required)" if default is NOTHING else f"{field.alias}={json.dumps(default, default=str)}"
    kind = _TYPES.get(field.type) or inspect.formatannotation(field.type)
    if get_origin(field.type) is Literal:
        kind = f"one of {list(get_args(field.type))}"
    # attrs tells what its validators ask only in their reprs.
    limits = re.findall(r"Validator for x (\S+ [^>]+)>", repr(field.validator))
    limits += [f"one of {choices}" for choices in re.findall(r"with options ([^>]+)>", repr(field.validator))]
    return f"  {setting:26} {', '.join([kind, *limits])}"


def _import_faults() -> Iterator[str]:
    for kind in registry.GROUPS:
        for name in registry.installed(kind):
            try:
                if kind == "hooks":
                    registry.register_hooks(registry.new_manager(), name)
                else:
                    registry.find(kind, name)
            except PluginError as error:
                yield f"Broken: {error}"


def _contract_faults(name: str) -> Iterator[str]:
    from ..testing import BrokenRule, check_plugin

    for kind in _kinds_of(name):
        try:
            check_plugin(kind, name)
            click.echo(f"\nThe {kind} {name!r} keeps its contract.")
        except BrokenRule as error:
            yield f"\n{error}"
