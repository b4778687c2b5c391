"""Every installed plugin keeps its contract."""

import pytest

import barm_core as barm
from barm_core.plugins import registry
from barm_core.testing import check_plugin, checks, common

EVERY = [(kind, name) for kind in registry.GROUPS for name in barm.installed(kind)]
EVERY = [(kind, name) for kind, name in EVERY if not name.startswith("postgres")]  # its own tests have a server
EVERY = [
    plugin for plugin in EVERY if plugin not in [("source", "bib"), ("source", "ris")]
]  # these hold only references


def in_another_process(kind, name):
    return [check for check in checks(kind, name) if check.rule is common.same_elsewhere]


@pytest.mark.parametrize(("kind", "name"), EVERY)
def test_a_plugin_keeps_its_contract(kind, name):
    no_header = ["tiny_tables"] * (kind == "source" and "json" in name)  # JSON keeps columns only in its records
    check_plugin(kind, name, skip=[*map(str, in_another_process(kind, name)), *no_header])


def test_all_answer_the_same_in_another_process():
    """One process for all, since each takes a second to start."""
    subjects = [check.subject for plugin in EVERY for check in in_another_process(*plugin)]
    assert len(subjects) > 80
    common.same_elsewhere(*subjects)
