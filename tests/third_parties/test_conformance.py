"""Every installed plugin keeps its contract."""

import polars as pl
import pytest

import barm_core as barm
from barm_core.plugins import registry
from barm_core.testing import check_plugin, checks, common

EVERY = [(kind, name) for kind in registry.GROUPS for name in barm.installed(kind)]
EVERY = [(kind, name) for kind, name in EVERY if not name.startswith("postgres")]  # its own tests have a server
EVERY = [(kind, name) for kind, name in EVERY if name not in ("bib", "ris")]  # these hold only references

WORDS = ["Kestrel", "Dunwick", "Harlow", "Marlpit", "Otter", "Ansty", "Fairbrass", "Lantern"]
# Values for the measures that find nothing to score in the titles of books.
VALUES = {
    "same_initials": [name for word in WORDS for name in (f"{word} Tool Works", f"{word[0]}TW")],
    "same_premises": [f"12 {word} St Apt {number}" for number, word in enumerate(WORDS, 1)],
    "same_quantities": [f"{word} Tea {number}00 g" for number, word in enumerate(WORDS, 1)],
    "same_site": [f"Tool Works, {word}" for word in WORDS],
}
SILENT_ON_EQUAL_VALUES = ("same_initials", "same_site")


def in_another_process(kind, name):
    return [check for check in checks(kind, name) if check.rule is common.same_elsewhere]


@pytest.mark.parametrize(("kind", "name"), EVERY)
def test_a_plugin_keeps_its_contract(kind, name):
    no_header = ["tiny_tables"] * (kind == "source" and "json" in name)  # JSON keeps columns only in its records
    one_sided = ["higher_is_alike"] * (name in SILENT_ON_EQUAL_VALUES)
    sample = pl.DataFrame({"name": VALUES[name], "other": VALUES[name][::-1]}) if name in VALUES else None
    check_plugin(kind, name, sample=sample, skip=[*map(str, in_another_process(kind, name)), *no_header, *one_sided])


def test_all_answer_the_same_in_another_process():
    """One process for all, since each takes a second to start."""
    subjects = [check.subject for plugin in EVERY for check in in_another_process(*plugin)]
    assert len(subjects) > 80
    common.same_elsewhere(*subjects)
