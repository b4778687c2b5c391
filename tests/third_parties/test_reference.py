"""The reference page runs, and leaves nothing out."""

import doctest
import re
from pathlib import Path

import barm_core as barm
from barm_core.plugins import hookspecs, protocols, registry
from barm_core.testing import checks

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/plugin-reference.md"
CODE = " ".join(re.findall(r"`([^`\n]+)`", PAGE.read_text(encoding="utf-8")))
CONTRACTS = "Table PositioningMatrix BlockingMatrix MatchingMatrix ResolutionMatrix Column Statistics Plan Model Job"


def test_the_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


def test_every_public_name_member_hook_and_rule_is_there():
    classes = [getattr(barm, name) for name in CONTRACTS.split()]
    classes += [kind for kind in vars(protocols).values() if getattr(kind, "__module__", "") == protocols.__name__]
    names = {member for kind in classes for member in [*vars(kind), *kind.__annotations__] if member[0] != "_"}
    names |= {*barm.__all__, *(name for name in vars(hookspecs) if name.startswith("barm_"))}
    names |= {str(check) for kind in registry.GROUPS for check in checks(kind, "any")}
    assert sorted(names - set(re.findall(r"\w+", CODE))) == []
