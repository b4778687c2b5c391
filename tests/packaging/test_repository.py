"""The files that list the plugins agree with the plugins, and no documented command asks PyPI for our names."""

import configparser
import re
import shlex
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = sorted(path for path in ROOT.glob("plugins/*/*/") if any(path.glob("barm_*/*.py")))
each_plugin = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def toml(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


def project(folder):
    return toml(folder / "pyproject.toml")["project"]


def names(requirements):
    return {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}


def needs(folder):
    """The folders of our packages that this one depends on, at any remove, apart from the core."""
    direct = {other for other in FOLDERS if project(other)["name"] in names(project(folder)["dependencies"])}
    return direct.union(*map(needs, direct))


def place(folder):
    return folder.relative_to(ROOT / "plugins").as_posix()


@each_plugin
def test_a_plugin_has_its_extra_and_its_tox_environment(folder):
    name, root = project(folder)["name"], toml(ROOT / "pyproject.toml")
    extras = root["project"]["optional-dependencies"]
    assert extras.get(name.removeprefix("barm-")) == [name]
    assert name in extras["default"] + extras["all"]
    assert root["tool"]["uv"]["sources"].get(name) == {"workspace": True}
    tox = configparser.ConfigParser()
    tox.read(ROOT / "tox.ini", encoding="utf-8")
    assert folder.name in re.findall(r"\w+", tox["tox"]["env_list"])


@each_plugin
def test_a_plugin_registers_the_kind_that_its_folder_names(folder):
    if (kind := folder.parent.name) not in ("libraries", "planners", "tools"):
        assert f"barm.{kind}" in project(folder)["entry-points"]


def test_the_catalogue_says_what_each_plugin_offers_and_needs():
    catalogue = toml(ROOT / "barm_core/plugins/catalogue.toml")
    assert set(catalogue) == set(map(place, FOLDERS))
    for folder in FOLDERS:
        listed = {key: set(values) for key, values in catalogue[place(folder)].items()}
        assert listed.pop("needs", set()) == set(map(place, needs(folder))), folder.name
        for hook in listed.pop("answers", ()):
            assert f"def {hook}(" in next(folder.glob("barm_*/hooks.py")).read_text(encoding="utf-8")
        groups = project(folder).get("entry-points", {})
        assert listed == {group.removeprefix("barm."): set(points) for group, points in groups.items()}, folder.name


def test_the_bundle_is_the_default_extra_with_a_path_for_all_that_it_needs():
    bundle, root = project(ROOT / "plugins/default")["dependencies"], project(ROOT)
    assert names(bundle) == names(root["optional-dependencies"]["default"]) | {"barm-core"}
    for folder in needs(ROOT / "plugins/default"):
        assert f"{project(folder)['name']} @ {{root:parent:uri}}/{place(folder)}" in bundle


def test_ci_runs_the_readmes_test_command():
    command = (ROOT / ".ci/run").read_text(encoding="utf-8").splitlines()[-1]
    assert "tox" in command
    assert command in (ROOT / "README.md").read_text(encoding="utf-8").splitlines()


def asks_pypi_for_us(command):
    words = [word for word in shlex.split(command.partition(" install ")[2], comments=True) if word[0] != "-"]
    if any(re.match(r"barm(?![\w-]*/)", word) for word in words):
        return True
    if command.startswith("uv "):  # it follows the workspace
        return False
    paths = {(ROOT / re.sub(r"^git\+[^#]*(#subdirectory=)?|\[\w+\]$", "", word)).resolve() for word in words}
    if (bundle := ROOT / "plugins/default") in paths:
        paths |= {ROOT, *needs(bundle)}
    wanted = {path for folder in paths.intersection(FOLDERS) for path in (ROOT, *needs(folder))}
    return any(word.startswith(".[") for word in words) or not wanted <= paths


@pytest.mark.parametrize(
    "command",
    [
        "pip install barm",
        "uv pip install barm-core",
        'pip install ".[default]"',
        "pip install ./plugins/sources/files",
        "pip install . ./plugins/blockers/topk",
        'pip install "git+file:///barm#subdirectory=plugins/sources/files"',
    ],
)
def test_a_command_that_asks_pypi_for_us_is_recognised(command):
    assert asks_pypi_for_us(command)


def test_no_documented_command_asks_pypi_for_us():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("plugins/**/*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    commands = re.findall(r"(?:uv )?pip install [^`&|\n]+", text)
    assert commands
    assert list(filter(asks_pypi_for_us, commands)) == []
