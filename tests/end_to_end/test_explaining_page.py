"""The examples of docs/explaining.md run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

DOCS = Path(__file__).parents[2] / "docs"


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / "explaining.md").read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def among_the_examples(cli):
    shutil.copytree(DOCS / "examples", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("line", "".join(examples("sh")).splitlines())
def test_commands(line, cli):
    _, *words = shlex.split(line)
    run = cli(*words)
    assert run.exit_code == 0, run.stderr
    assert Path(words[-1]).stat().st_size > 1000


def test_python():
    (example,) = examples("python")
    exec(example, {})
    assert Path("books.csv").exists()


@pytest.mark.parametrize(
    "options", [["--ignore", "ssn"], ["--ignore", "ssn", "--must-agree", "ssn"], ["--plan", "plan"]]
)
def test_an_ignored_column_is_in_no_page(cli, people, options):
    secrets = ["n/a (withheld)" if row % 9 else f"078-05-{row:04}" for row in range(300)]
    people.drop("person").sort("surname", "dob").head(300).with_columns(ssn=pl.Series(secrets)).write_csv("people.csv")
    one, other = map(str, pl.read_csv("people.csv")["id"][0:10:9])
    cli("plan", "people.csv", "--ignore", "ssn", "-o", "plan")
    cli("report", "people.csv", *options, "-o", "report.html")
    said = cli("explain", "people.csv", one, other, *options, "-o", "why.html").output
    for text in said, Path("report.html").read_text("utf-8"), Path("why.html").read_text("utf-8"):
        assert "surname" in text
        assert not re.search("078-05|withheld", re.sub("<[^>]*>", "", text))


@pytest.mark.parametrize("command", ["report a.csv -o", "explain a.csv 1 2 -o", "dedupe a.csv -o b.csv --report"])
def test_a_page_is_not_written_under_another_formats_name(cli, command):
    Path("a.csv").write_text("name\nAnn\nBo\n")
    ran = cli(*command.split(), "x.pdf")
    assert (ran.exit_code, "end its name in .html" in ran.output) == (1, True)


def test_an_explanation_is_piped_in_a_windows_code_page(tmp_path):
    (tmp_path / "a.csv").write_text("name,born\nŁucja Dvořák,1984-03-17\nŁucja Dvořák,1950-01-02\n", "utf-8")
    command = [sys.executable, "-m", "barm_core", "explain", tmp_path / "a.csv", "1", "2", "--details"]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode("cp1252")
    assert re.search(r"-\d\.\d", said)
    assert "?ucja Dvo?ák" in said
