"""Typed options, `barm plugins NAME`, and plugins that are refused."""

import subprocess
import sys

import pytest

import barm_core as barm
from barm_core.plugins import registry

OPTIONS = '''
from __future__ import annotations
from typing import Literal
from attrs import Factory, field, frozen, validators
import barm_core as barm
@frozen
class Mine(barm.Measure):
    """Says what it does."""
    needed: str
    size: int = field(default=3, validator=[validators.gt(0), validators.le(9)])
    share: float = 0.5
    strict: bool = False
    mode: Literal["near", "far"] = "near"
    columns: tuple[str, ...] = ()
    words: list[str] = Factory(list)
    def score(self, one, other):
        return one == other
'''


def test_options_are_shown_with_types_defaults_and_limits(cli, install):
    install("value matcher", OPTIONS)
    assert [" ".join(line.split()) for line in cli("plugins", "mine").stdout.splitlines() if line] == [
        "mine: value matcher, from outside 1.0",
        "Says what it does.",
        "Options, with their defaults:",
        "needed (required) text",
        "size=3 whole number, > 0, <= 9",
        "share=0.5 number",
        "strict=false true or false",
        "mode=\"near\" one of ['near', 'far']",
        "columns=[] names, as A+B",
        "words=[] list[str]",
    ]


def test_every_installed_plugin_can_be_shown(cli):
    for kind in registry.GROUPS:
        for name in barm.installed(kind):
            assert f"{name}: {kind}, from barm-" in cli("plugins", name).stdout


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("size=2.5", "at size: expected a whole number"),
        ("size=inf", "at size: expected a whole number"),
        ("size=true", "at size: expected a number"),
        ("size=many", "at size: expected a number, not 'many'"),
        ("size=10", "'size' must be <= 9"),
        ("share=nan", "at share: expected a number"),
        ("strict=no", "expected true or false"),
        ("mode=nearer", "did you mean 'near'"),
        ("sise=2", "did you mean 'size'"),
    ],
)
def test_a_wrong_option_is_refused(install, setting, complaint):
    install("value matcher", OPTIONS)
    with pytest.raises(barm.BarmError, match=f"the options of the value matcher 'mine'.*{complaint}"):
        barm.load("value matcher", "mine", needed="yes", **barm.Step.parse(f"mine:{setting}").options)


def test_an_entry_point_may_name_a_plain_function(cli, install, books):
    install("value matcher", "def Mine(one, other):\n    return one[0] == other[0]")
    assert "It has no options." in cli("plugins", "mine").stdout
    assert cli("link", *books, "-o", "a.csv", "--measure", "Title=mine", "--save-model", "model").exit_code == 0
    assert barm.Model.load("model").plan.comparisons[-1].plugin == "mine"
    assert "has no options; leave out 'k'" in cli("link", *books, "-o", "a.csv", "--measure", "Title=mine:k=1").stderr


def test_the_contract_is_checked_from_the_command_line(cli, install):
    install("value matcher", "def Mine(one, other):\n    return one != other")
    run = cli("plugins", "mine", "--check")
    assert (run.exit_code, "breaks the rule `higher_is_alike`" in run.stderr) == (1, True)
    assert "The source 'csv' keeps its contract." in cli("plugins", "csv", "--check").stdout


def test_an_unknown_name_gets_the_nearest(cli):
    assert "there is no plugin 'tpok'; did you mean 'topk'?" in cli("plugins", "tpok").stderr


def test_a_command_of_ours_that_is_missing_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setattr(registry, "installed", lambda kind: {})
    for words in (["new-plugin", "blocker", "mine"], ["plugins", "new-plugin"]):
        assert " . ./plugins/tools/scaffold" in cli(*words).stderr


@pytest.mark.parametrize("requires", ["barm-core>=7", "Barm_Core[all] (<0.1)", "barm-core==0.0.*; python_version>'3'"])
def test_a_plugin_for_another_core_is_refused_by_name_and_never_imported(cli, install, books, requires):
    install("blocker", "raise SystemExit('imported')", requires=requires)
    run = cli("link", *books, "-o", "out.csv", "--blocker", "mine")
    assert run.exit_code == 1
    assert run.stderr.startswith("Error: the blocker 'mine' of outside 1.0 is written for barm-core")
    assert "mine (refused: written for barm-core" in cli("plugins").stdout
    assert "'mine' of outside" in cli("plugins", "--check").stderr


def test_hooks_for_another_core_are_left_out_with_a_warning(install, books, caplog):
    install("hooks", "raise SystemExit('imported')", target="", requires="barm-core>=7")
    barm.infer_plan(*books)
    assert "'mine' of outside 1.0 is written for barm-core>=7" in caplog.text


@pytest.mark.parametrize("requires", ["barm-core>=0.1,<9", "barm-core-extras>=7", "barm-core>=7; extra == 'next'"])
def test_other_requirements_refuse_nothing(install, requires):
    install("value matcher", OPTIONS, requires=requires)
    assert barm.load("value matcher", "mine", needed="yes", size=2.0).size == 2


def test_two_packages_with_one_name_are_both_named(install):
    install("blocker", "", name="topk")
    with pytest.raises(barm.PluginError, match="barm-topk and outside each provide a blocker named 'topk'"):
        barm.load("blocker", "topk")


@pytest.mark.parametrize("word", ["--help", "plugins"])
def test_help_and_the_list_import_no_heavy_library(word):
    code = f"import sys, barm_core.cli as cli; cli.main([{word!r}], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1].split()
    assert not {"numpy", "polars", "barm_auto", "barm_topk", "barm_textkit"} & set(loaded)
