"""`barm new-plugin`. Each module in `templates` is a working plugin, in which the new name replaces `Yours`."""

import re
import shutil
from importlib import metadata, resources, util
from pathlib import Path
from string import Template

import click

import barm_core as barm

# For each kind: its entry-point group, what the entry point names in the module, and a way to use it.
_KINDS = {
    "value-matcher": ("value_matchers", ":YoursMeasure", "dedupe table.csv -o entities.csv --measure COLUMN=yours"),
    "blocker": ("blockers", ":YoursBlocker", "dedupe table.csv -o entities.csv --blocker yours"),
    "record-matcher": ("record_matchers", ":YoursMatcher", "dedupe table.csv -o entities.csv --matcher yours"),
    "trainer": ("trainers", ":YoursTrainer", "plan table.csv -o plan.toml  # name it there, and pass --plan"),
    "clusterer": ("clusterers", ":YoursClusterer", "plan table.csv -o plan.toml  # name it there, and pass --plan"),
    "source": ("sources", ":YoursSource", "dedupe table.csv -o entities.yours"),
    "command": ("commands", ":command", "yours table.csv"),
    "hooks": ("hooks", "", "plan table.csv --preset yours"),
}
_LIBRARIES = {"attrs": "attrs>=24.1", "click": "click>=8.2", "numpy": "numpy>=2.0", "polars": "polars>=2.0"}


@click.command("new-plugin")
@click.argument("kind", type=click.Choice(list(_KINDS), case_sensitive=False), metavar="KIND")
@click.argument("name")
@click.option("--into", default=".", metavar="FOLDER", help="Make the new folder here.")
@click.pass_context
def new_plugin(context: click.Context, kind: str, name: str, into: str) -> None:
    """Start a plugin of your own, in the folder barm-NAME.

    KIND is value-matcher, blocker, record-matcher, trainer, clusterer, source, command or hooks.
    """
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or len(name) > 40:
        raise barm.BarmError(
            f"{name!r} cannot name a package; use up to 40 lower-case letters and digits, as in my_idea"
        )
    folder, shell = Path(into, f"barm-{name.replace('_', '-')}"), context.find_root().command
    if folder.exists():
        raise barm.BarmError(f"{folder} exists already; choose another name, or another place with --into")
    is_command = kind == "command" and isinstance(shell, click.Group) and shell.get_command(context, name)
    if is_command or name in barm.installed(kind.replace("-", " ")) or util.find_spec(folder.name.replace("-", "_")):
        raise barm.BarmError(f"an installed plugin or package is already named {name!r}; choose another name")
    _write(folder, _files(kind, name))
    click.echo(f"Wrote {folder}. In that folder, with BARM's environment active, install it and run its tests:")
    click.echo("\n  pip install -e . pytest\n  pytest")


def _files(kind: str, name: str) -> dict[str, str]:
    def template(file: str) -> str:
        return resources.files(__name__).joinpath("templates", file).read_text(encoding="utf-8")

    def named(text: str) -> str:
        return re.sub("Yours|yours", lambda word: name if word[0] == "yours" else camel_case, text)

    (group, target, usage), word = _KINDS[kind], name.replace("-", "_")
    camel_case, code = word.title().replace("_", ""), template(f"{kind.replace('-', '_')}.py")
    major, minor = map(int, metadata.version("barm-core").split(".")[:2])
    needs = [f"barm-core>={major}.{minor},<" + (f"{major + 1}" if major else f"0.{minor + 1}")]
    needs += [need for library, need in _LIBRARIES.items() if re.search(rf"^(import|from) {library}", code, re.M)]
    facts = {
        "name": name,
        "kind": kind.replace("-", " "),
        "package": f"barm-{name.replace('_', '-')}",
        "group": group,
        "target": f"barm_{word}{named(target)}",
        "needs": ", ".join(f'"{need}"' for need in needs),
        "usage": named(usage),
    }
    places = {"pyproject.toml": "pyproject.txt", "README.md": "readme.txt", f"tests/test_{word}.py": "test.txt"}
    files = {place: Template(template(file)).substitute(facts) for place, file in places.items()}
    return files | {f"barm_{word}/__init__.py": named(code), f"barm_{word}/py.typed": ""}


def _write(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True)
    try:
        for place, text in files.items():
            (folder / place).parent.mkdir(exist_ok=True)
            (folder / place).write_text(text, encoding="utf-8")
    except OSError:
        shutil.rmtree(folder)
        raise
