"""Writes `names.toml`: all that the release both has and shows in its manual. Give it the release's source folder."""

import importlib
import inspect
import re
import sys
import textwrap
from pathlib import Path

import barm_core as barm
from barm_core import hookspecs, registry
from barm_core.cli import main
from barm_core.testing import checks

PACKAGES = "core core.testing dask harness harness.pooled questions review text textkit"
ONLY_NAMED = {"Alike", "Bags", "Comparer", "Key", "Rivals", "Texts", "Values", "Vectors"}  # their members are not shown


def code_in_manual(root):
    pages = [root / "README.md", *root.glob("docs/**/*.md"), *root.glob("plugins/**/README.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    code = " ".join(block or span for block, span in re.findall(r"```(.*?)```|`([^`\n]+)`", text, re.DOTALL))
    return {*re.findall(r"\w+", code), *re.findall(r"[\w.-]+", code)} - {"material"}  # only an example's variable


def python_names():
    for package in (f"barm_{name}" for name in PACKAGES.split()):
        module = importlib.import_module(package)
        yield package, module.__all__
        for name in set(module.__all__) & SHOWN - ONLY_NAMED:
            if inspect.isclass(kind := getattr(module, name)) and kind.__module__.startswith("barm_"):
                own = [base for base in kind.__mro__ if base.__module__.startswith("barm_")]
                yield f"{package}:{name}", [each for base in own for each in [*vars(base), *base.__annotations__]]


def command_options():
    for name in main.list_commands(None):
        command = main.get_command(None, name)
        context = command.context_class(command)
        yield (
            name,
            [
                flag
                for each in command.get_params(context)
                for flag in each.opts + each.secondary_opts
                if flag[0] == "-"
            ],
        )


def plugin_options():
    for kind in registry.GROUPS:
        for name in barm.installed(kind):
            fields = getattr(registry.find(kind, name), "__attrs_attrs__", ())
            if name in SHOWN or kind in ("source", "command"):
                yield f"{kind}:{name}", [field.alias for field in fields if field.init]


def table(title, entries):
    yield f"\n[{title}]"
    for key, names in sorted(entries):
        listed = " ".join(sorted(name for name in set(names) & SHOWN if name[0] != "_"))
        lines = textwrap.wrap(listed, 116, break_on_hyphens=False)
        fits = len(key) + len(listed) < 112
        yield f'"{key}" = "{listed}"' if fits else '"{}" = """\n{}"""'.format(key, "\n".join(lines))


SHOWN = code_in_manual(Path(sys.argv[1]))
hooks = {name: hook for name, hook in vars(hookspecs).items() if name.startswith("barm_") and callable(hook)}
lines = [
    "# The names that the manual of 0.1.0 shows. One may go only with an upgrade step in the changelog.",
    *table("python", python_names()),
    *table("commands", command_options()),
    *table("plugins", plugin_options()),
    *table("hooks", [(name, inspect.signature(hook).parameters) for name, hook in hooks.items()]),
    *table("checks", [(kind, map(str, checks(kind, "any"))) for kind in registry.GROUPS]),
]
Path(__file__).with_name("names.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")
