"""Plugins of every sort, installed by hand into a folder on the path."""

import sys
from types import SimpleNamespace

import pytest

import barm_core as barm
from barm_core.plugins import catalogue, registry

ENTRY_POINTS = """
[barm.blockers]
unimportable = fake_unimportable:Blocker
stray = fake_plugins:Stray
[barm.value_matchers]
too_high = fake_plugins:TooHigh
[barm.record_matchers]
crashing = fake_plugins:Crashing
[barm.commands]
hello = fake_plugins:hello
wreck = fake_unimportable:command
[barm.hooks]
misspelt = fake_misspelt
watcher = fake_watcher
"""
MODULES = {
    "fake_unimportable": "import a_library_that_is_not_there",
    "fake_misspelt": "from barm_core import hookimpl\n@hookimpl\ndef barm_progres(stage): ...",
    "fake_watcher": """
from barm_core import hookimpl
stages = []
@hookimpl
def barm_progress(stage):
    stages.append(stage)
@hookimpl
def barm_column_kind(header):
    if header == "cursed":
        raise ZeroDivisionError
""",
    "fake_plugins": """
import click, numpy as np, barm_core as barm
class Stray:
    def block(self, table):
        return barm.BlockingMatrix.from_pairs(table, [0], [len(table)])
class TooHigh:
    def prepare(self, table, attributes, statistics):
        return lambda left, right: np.full(len(left), 2.0)
class Crashing:
    def fit(self, matching, labels, weights):
        raise KeyError("oops")
@click.command()
def hello():
    click.echo("hello from a plugin")
""",
}


@pytest.fixture(autouse=True)
def installed(tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    (info := site / "fake-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: fake\nVersion: 1.0\nRequires-Dist: barm-core\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    for name, code in MODULES.items():
        (site / f"{name}.py").write_text(code)
    monkeypatch.syspath_prepend(site)
    forget()
    yield
    forget()


def forget():
    registry._entry_points.cache_clear()
    registry.manager.cache_clear()
    for name in MODULES:
        sys.modules.pop(name, None)


def test_listing_imports_nothing(cli):
    run = cli("plugins")
    assert "stray, unimportable" in run.stdout
    assert not MODULES.keys() & sys.modules.keys()


def test_check_names_each_broken_plugin(cli):
    run = cli("plugins", "--check")
    assert run.exit_code == 1
    assert [line.split("'")[1] for line in run.stderr.splitlines()] == ["unimportable", "wreck", "misspelt"]


def test_broken_plugins_take_nothing_else_down(cli, books, caplog):
    assert cli("link", *books, "-o", "out.csv").exit_code == 0
    assert "'misspelt'" in caplog.text
    assert cli("--help").exit_code == 0
    assert cli("hello").stdout == "hello from a plugin\n"
    assert "'wreck' failed with ModuleNotFoundError" in cli("wreck", "--any").stderr


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"blocker": "unimportable"}, "blocker 'unimportable' failed .* 'a_library_that_is_not_there'"),
        ({"blocker": "stray"}, "blocker 'stray' broke its contract: a pair names a row outside"),
        ({"matcher": "crashing"}, "crashing' failed with KeyError"),
    ],
)
def test_the_plugin_at_fault_is_named(books, options, complaint):
    with pytest.raises(barm.PluginError, match=complaint):
        barm.link(*books, **options)


def test_a_measure_out_of_range_is_named(books):
    plan = barm.Plan.from_toml(barm.infer_plan(*books).to_toml().replace("shared_authors", "too_high"))
    with pytest.raises(barm.PluginError, match=r"'too_high' broke its contract: .* outside 0 to 1"):
        barm.link(*books, plan=plan)


def test_a_failing_hook_is_named():
    with pytest.raises(barm.PluginError, match="'watcher' failed with ZeroDivisionError"):
        barm.dedupe({"cursed": ["a"]})


def test_hooks_watch_progress(books):
    barm.link(*books)
    watcher = sys.modules["fake_watcher"]
    assert list(dict.fromkeys(watcher.stages))[:4] == [
        "Reading",
        "Preparing the columns",
        "Finding candidates",
        "Comparing pairs",
    ]


def test_a_missing_plugin_of_ours_says_how_to_install_it():
    assert str(registry.missing("blocker", "span")).endswith(" . ./plugins/libraries/textkit ./plugins/blockers/span")


@pytest.mark.parametrize(("platform", "quote"), [("win32", '"'), ("linux", "'")])
def test_an_install_hint_is_quoted_for_the_users_shell(monkeypatch, platform, quote):
    monkeypatch.setattr(catalogue, "sys", SimpleNamespace(platform=platform, executable=r"C:\My Python\python.exe"))
    assert rf"{quote}C:\My Python\python.exe{quote}" in catalogue.installer()
