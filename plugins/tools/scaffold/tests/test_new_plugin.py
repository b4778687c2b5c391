"""What the command writes and refuses. That each package installs and passes its tests is in `tests/packaging`."""

import importlib
import tomllib
from importlib.metadata import EntryPoint

import pytest
from click.testing import CliRunner

from barm_core.cli import main
from barm_core.testing import check_plugin


@pytest.fixture
def new_plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, ["new-plugin", *words], catch_exceptions=False)


@pytest.mark.parametrize("kind", ["value-matcher", "blocker", "record-matcher", "trainer", "clusterer", "source"])
def test_the_entry_point_names_a_plugin_that_keeps_its_contract(new_plugin, kind, tmp_path, monkeypatch):
    assert new_plugin(kind, f"my_{kind}-2", "--into", "new/place").exit_code == 0
    folder = tmp_path / f"new/place/barm-my-{kind}-2"
    monkeypatch.syspath_prepend(folder)
    importlib.invalidate_caches()
    project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    target = project["entry-points"][f"barm.{kind.replace('-', '_')}s"][f"my_{kind}-2"]
    check_plugin(kind.replace("-", " "), EntryPoint("", target, "").load())
    assert project["dependencies"][0] == "barm-core>=0.1,<0.2"
    assert not [file for file in folder.rglob("*.py") if "yours" in file.read_text("utf-8").lower()]


@pytest.mark.parametrize("name", ["", "Upper", "2nd", "a b", "../up", "a.b", "end_", "naïve", "x" * 41, "a\n"])
def test_a_name_that_is_no_package_name_is_refused(new_plugin, name, tmp_path):
    assert "cannot name a package" in new_plugin("blocker", name).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("kind", "name"), [("blocker", "core"), ("command", "link"), ("command", "new-plugin")])
def test_a_name_that_is_taken_is_refused(new_plugin, kind, name):
    assert "already named" in new_plugin(kind, name).stderr


def test_nothing_is_overwritten(new_plugin, tmp_path):
    new_plugin("blocker", "mine")
    (module := tmp_path / "barm-mine/barm_mine/__init__.py").write_text("my work")
    run = new_plugin("hooks", "mine")
    assert (run.exit_code, module.read_text()) == (1, "my work")
    assert "exists already" in run.stderr
