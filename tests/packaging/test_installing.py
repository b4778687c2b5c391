"""The documented commands, run as they are written, on a copy of the repository and in new environments."""

import csv
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs/examples"
LINK = f"barm link '{EXAMPLES}/shop.csv' '{EXAMPLES}/library.csv' -o matches.csv"
with_each_installer = pytest.mark.parametrize("installer", ["pip", "uv"])


def documented(heading, start):
    """The command under a heading of the page on installing."""
    section = (ROOT / "docs/installing.md").read_text(encoding="utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    blocks = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
    return [line for line in blocks.splitlines() if line.startswith(start)][-1]


def pairs(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {(row["left_id"], row["right_id"]) for row in csv.DictReader(file)}


def assert_good_matches(path):
    found, true = pairs(path), pairs(EXAMPLES / "true_matches.csv")
    assert 2 * len(found & true) / (len(found) + len(true)) > 0.9


def copy(files, source, target):
    for file in files:
        (target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target / file.relative_to(source))


class User:
    """Someone with a clone of the repository, a folder to work in, and `python3` and `uv` on their path."""

    def __init__(self, home, compiled):
        self.home, self.clone, self.venv, self.compiled = home, home / "barm", home / "venv", compiled
        (home / "bin").mkdir()
        (home / "bin/python3").symlink_to(Path(sys.executable).resolve())
        (home / "bin/uv").symlink_to(find_uv_bin())
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "GIT_INDEX"))},
            "PATH": os.pathsep.join(map(str, [self.venv / "bin", home / "bin", os.defpath, os.environ["PATH"]])),
            "VIRTUAL_ENV": str(self.venv),
            "PIP_LOG": str(home / "pip.log"),
            "URL": self.clone.as_uri(),
        }
        listed = self.run("git ls-files -z --cached --others --exclude-standard", ROOT).split("\0")
        copy(filter(Path.is_file, map(ROOT.joinpath, listed)), ROOT, self.clone)
        git = "git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false"
        self.run(f"git init -q && git add . && {git} commit -qm copy", self.clone)

    def run(self, command, folder=None, fails=False):
        done = subprocess.run(
            command, shell=True, cwd=folder or self.home, env=self.environment, text=True, capture_output=True
        )
        assert bool(done.returncode) == fails, f"{command}\n{done.stdout}\n{done.stderr}"
        return done.stderr if fails else done.stdout

    def make_environment(self, installer):
        """pip takes long over other people's packages, so uv puts those in first."""
        self.run(f"uv venv --python '{sys.executable}' venv")
        if installer == "pip":
            files = [ROOT / "pyproject.toml", *ROOT.glob("plugins/**/pyproject.toml")]
            projects = [tomllib.loads(file.read_text(encoding="utf-8"))["project"] for file in files]
            theirs = {name for project in projects for name in project["dependencies"] if not name.startswith("barm")}
            (self.home / "theirs.txt").write_text("\n".join(theirs))
            self.run("uv pip install pip -r theirs.txt")

    def install(self, command):
        self.run(command, self.clone)
        if "pip install" in command and not command.startswith("uv "):
            log = (self.home / "pip.log").read_text(encoding="utf-8")
            sought = re.findall(r"to search for versions of (\S+)", log)
            assert not [name for name in sought if name.startswith("barm")], "pip looked for us on an index"

    def link(self, options=""):
        """Run the main job. Numba keys what it compiles by the source's content, so environments can share it."""
        packages = next(self.venv.glob("lib/*/site-packages"))
        copy(self.compiled.rglob("*.nb?"), self.compiled, packages)
        self.run(f"{LINK} {options}")
        copy(packages.glob("barm_*/**/*.nb?"), packages, self.compiled)
        assert_good_matches(self.home / "matches.csv")

    def link_without_the_clone(self):
        shutil.rmtree(self.clone)
        self.link()


@pytest.fixture
def user(tmp_path, tmp_path_factory):
    return User(tmp_path, tmp_path_factory.getbasetemp() / "compiled")


def test_the_readmes_first_command(user):
    command = re.search(r"```\w*\n(.*)\n", (ROOT / "README.md").read_text(encoding="utf-8"))[1]
    user.install(command)
    assert_good_matches(user.clone / "matches.csv")
    assert "to search for versions of polars" in (user.home / "pip.log").read_text(encoding="utf-8")
    packages = next(user.clone.glob(".venv/lib/*/site-packages"))
    copy(packages.glob("barm_*/**/*.nb?"), packages, user.compiled)


def test_the_bundle_with_uv_takes_pandas_frames(user):
    user.make_environment("uv")
    user.install(documented("The default bundle", "uv"))
    user.link_without_the_clone()
    user.run("uv pip install pandas")
    program = (
        f"import barm_core, pandas; print(barm_core.dedupe(pandas.read_csv('{EXAMPLES}/shop.csv')).entities.shape)"
    )
    assert user.run(f'python -c "{program}"') == "(202, 9)\n"


@with_each_installer
def test_from_a_git_url(user, installer):
    user.make_environment(installer)
    user.install(documented("From a git URL", installer))
    user.link_without_the_clone()


@with_each_installer
def test_from_wheels(user, installer):
    user.make_environment(installer)
    user.run(documented("From wheels", "uv build"), user.clone)
    user.install(documented("From wheels", installer))
    user.link_without_the_clone()
    listing = user.run("barm plugins --check")
    assert all(f"barm-{name} " in listing for name in ("files", "span", "bayesnet"))


@with_each_installer
def test_the_core_with_one_plugin_and_another_later(user, installer):
    def installed():
        return set(re.findall(r"barm-(\S+)", user.run("barm plugins --check")))

    user.make_environment(installer)
    user.install(documented("The core with chosen plugins", installer))
    assert installed() == {"files"}
    program = f"import barm_core; print(barm_core.load('source', 'csv').read('{EXAMPLES}/shop.csv').height)"
    assert user.run(f'python -c "{program}"') == "202\n"
    assert re.fullmatch(r".*run: .*pip install .*\./plugins/.*\n", user.run(LINK, fails=True))
    user.install(documented("Adding a plugin later", installer))
    assert installed() == {"files", "span"}


def test_the_command_in_a_missing_plugins_error_installs_it(user):
    user.make_environment("pip")
    user.install(documented("The default bundle", "uv"))
    error = user.run(f"{LINK} --blocker canopy", fails=True)
    assert "'canopy' is not installed" in error
    user.install(error.partition("run: ")[2].strip())
    user.link("--blocker canopy")


def test_the_environment_for_working_on_barm_is_editable(user):
    user.make_environment("uv")
    user.install(documented("To work on BARM", "uv"))
    files = user.run("python -c 'import barm_core, barm_span, pytest; print(barm_core.__file__, barm_span.__file__)'")
    assert [Path(file).is_relative_to(user.clone) for file in files.split()] == [True, True]
