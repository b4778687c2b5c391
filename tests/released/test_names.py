"""Every name that the released manual shows still exists."""

import inspect
import pkgutil
import tomllib
from pathlib import Path

import click
import pytest

import barm_core as barm
from barm_core.cli import main
from barm_core.testing import checks

NAMES = tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))


def python_names(place):
    owner = pkgutil.resolve_name(place)
    fields = [name for base in getattr(owner, "__mro__", ()) for name in inspect.get_annotations(base)]
    return [*dir(owner), *fields]


def command_options(name):
    command = main.get_command(click.Context(main), name)
    return [flag for each in command.get_params(click.Context(command)) for flag in each.opts + each.secondary_opts]


def plugin_options(plugin):
    kind, name = plugin.split(":")
    return [field.alias for field in getattr(barm.installed(kind)[name].load(), "__attrs_attrs__", ())]


PRESENT = {
    "python": python_names,
    "commands": command_options,
    "plugins": plugin_options,
    "hooks": lambda name: getattr(barm.hooks(), name).spec.argnames,
    "checks": lambda kind: [str(check) for check in checks(kind, "any")],
}


@pytest.mark.parametrize("group", NAMES)
def test_no_released_name_is_gone(group):
    gone = {owner: set(names.split()).difference(PRESENT[group](owner)) for owner, names in NAMES[group].items()}
    assert {owner: names for owner, names in gone.items() if names} == {}
