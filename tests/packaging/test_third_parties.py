"""An outsider's way to a plugin, in new environments."""

import csv
import re
import shutil

from .test_installing import EXAMPLES, ROOT, assert_good_matches, copy, user  # noqa: F401

# ruff: noqa: F811 (the fixture is imported)
KINDS = ["value-matcher", "blocker", "record-matcher", "trainer", "clusterer", "source", "command", "hooks"]
TABLES = f"'{EXAMPLES}/shop.csv' '{EXAMPLES}/library.csv'"


def test_the_tutorial_as_it_is_written_ends_in_the_example(user):
    user.make_environment("pip")
    user.install("uv pip install --no-editable ./plugins/default ./plugins/tools/harness pytest")
    copy(user.compiled.rglob("*.nb?"), user.compiled, next(user.venv.glob("lib/*/site-packages")))
    copy(EXAMPLES.glob("*.csv"), EXAMPLES, user.home)
    page, package, said = (ROOT / "docs/plugin-tutorial.md").read_text("utf-8"), user.home / "barm-abbreviation", ""
    for verb, file, block in re.findall(r"(?:(\w+) `(\S+)` with:\n\n)?```\w+\n(.*?)```", page, re.DOTALL):
        if file:
            with (package / file).open("a" if verb == "Extend" else "w", encoding="utf-8") as target:
                target.write(block)
        else:
            said += user.run(f"set -e; exec 2>&1\n{block}", package if package.exists() else user.home)

    for file in [*EXAMPLES.glob("barm-abbreviation/*/*.py"), EXAMPLES / "barm-abbreviation/pyproject.toml"]:
        assert (user.home / file.relative_to(EXAMPLES)).read_text("utf-8") == file.read_text("utf-8")
    assert "Publisher = imprint (publisher)" in said
    assert re.search(r"Publisher +abbreviation +0\.", said)
    assert_good_matches(user.home / "matches.csv")
    assert list(package.glob("dist/barm_abbreviation-*.whl"))
    assert "to search for versions of barm" not in (user.home / "pip.log").read_text("utf-8")


def test_new_plugins_pass_with_the_core_alone_and_join_the_example_in_the_harness(user):
    user.make_environment("uv")
    user.install("uv pip install --no-editable . ./plugins/tools/scaffold pytest")
    for kind in KINDS:
        user.run(f"barm new-plugin {kind} my-{kind} --into mine")
    user.run("uv pip uninstall barm-scaffold && uv pip install mine/*")
    assert re.search(r"\b\d\d passed in", user.run("pytest -q mine"))
    assert all(f"barm-my-{kind} " in user.run("barm plugins") for kind in KINDS)

    shutil.copytree(EXAMPLES / "barm-abbreviation", user.home / "example")
    user.run("uv build --wheel -o dist example && rm -r example && uv pip install dist/*.whl")
    user.install("uv pip install --no-editable ./plugins/tools/harness ./plugins/planners/auto ./plugins/sources/files")
    copy(user.compiled.rglob("*.nb?"), user.compiled, next(user.venv.glob("lib/*/site-packages")))
    assert '{name = "Publisher", kind = "publisher"' in user.run(f"barm plan {TABLES}")
    user.run(f"barm compare {TABLES} --truth '{EXAMPLES}/true_matches.csv' -q -o report.csv")
    with (user.home / "report.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["note"] for row in rows if row["verdict"] == "failed"] == []
    assert {"abbreviation", "my-value-matcher", "my-blocker", "my-record-matcher"} <= {row["name"] for row in rows}
    (ours,) = (row for row in rows if (row["name"], row["group"]) == ("abbreviation", "Publisher"))
    assert float(ours["apc"]) > 0.95
