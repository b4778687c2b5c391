"""Whole runs on databases give what they give on files, and keep the password to themselves."""

import logging
import re
import runpy
import shlex
import shutil
import traceback
import zipfile
from pathlib import Path

import polars as pl
import pytest

import barm_core as barm

ROOT = Path(__file__).parents[2]
PLUGINS = runpy.run_path(str(ROOT / "plugins/sources/sql/tests/conftest.py"))
server, postgresql, sqlite, database = (PLUGINS[name] for name in ("server", "postgresql", "sqlite", "database"))
PASSWORD = PLUGINS["PASSWORD"]


def load(database, books):
    for path in books:
        database.source.write(pl.read_csv(path, infer_schema=False), database.table(path.stem))
    return database.table("shop"), database.query("SELECT * FROM library")


def test_tables_match_as_their_files_do(cli, database, books):
    assert cli("link", *load(database, books), "-o", database.table("matches")).exit_code == 0
    assert database.run("SELECT * FROM matches") == barm.link(*books).pairs.rows()


def test_a_result_does_not_replace_its_own_input(database, books):
    shop, _ = load(database, books)
    with pytest.raises(barm.BarmError, match="would replace"):
        barm.dedupe(shop).write(shop)


def test_the_password_is_in_nothing_that_a_run_says_or_writes(cli, postgresql, books, caplog):
    caplog.set_level(logging.DEBUG)
    shop, library = load(postgresql, books)
    one, other = barm.link(*books).pairs.row(0)[:2]
    runs = [
        cli("dedupe", shop, library, "-o", "all.csv", "--save-model", "model.barm", "--report", "all.html"),
        cli("link", shop, shop, "-o", postgresql.table("matches")),
        cli("plan", shop, library),
        cli("block", shop, "--save", "blocks.npz"),
        cli("report", shop, library, "-o", "report.html"),
        cli("explain", shop, library, one, other, "-o", "why.html"),
    ]
    assert [run.exit_code for run in runs] == [0] * len(runs)
    assert pl.read_csv("all.csv", infer_schema=False)["source"].unique().sort().to_list() == ["shop", "the query"]
    said = [caplog.text, *(run.output for run in runs), repr(barm.Job.of(shop))]
    said.append(str(postgresql.run("SELECT *, obj_description('matches'::regclass) FROM matches")))
    for path in Path().iterdir():
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                said += [str(archive.read(name)) for name in archive.namelist()]
        else:
            said.append(path.read_text(encoding="utf-8"))
    assert [text[:80] for text in said if PASSWORD in text] == []


@pytest.mark.parametrize(
    "command",
    [
        "link SHOP SHOP URL -o out.csv",
        "URL",
        "dedupe URL --id nothing -o out.csv",
        "dedupe URL -o URL",
        "dedupe SHOP --threshold URL -o out.csv",
        "dedupe SHOP -o out.csv --labels URL",
        "dedupe SHOP -o out.csv --plan URL",
        "dedupe SHOP -o out.csv --model URL",
        "dedupe SHOP -o out.csv --blocks URL",
        "plan SHOP -o URL2",
        "dedupe ONE_SLASH -o out.csv",
        "dedupe SHOP -o ONE_SLASH",
        "mentions URL -o out.csv",
    ],
)
def test_the_password_is_in_no_complaint(cli, postgresql, books, command):
    url, _ = load(postgresql, books)
    words = {"SHOP": books[0], "URL": url, "URL2": f"{url}2", "ONE_SLASH": url.replace("://", ":/")}
    run = cli(*(words.get(word, word) for word in command.split()))
    assert run.exit_code
    assert PASSWORD not in run.output


def test_a_url_passed_as_a_path_is_in_no_traceback(postgresql):
    with pytest.raises(barm.BarmError, match="write a URL as text") as caught:
        barm.dedupe(Path(postgresql.table("shop")))
    assert PASSWORD not in "".join(traceback.format_exception(caught.value))


def test_the_manuals_examples(cli, postgresql, books):
    load(postgresql, books)
    for path in books:
        shutil.copy(path, ".")
    page = (ROOT / "docs/databases.md").read_text(encoding="utf-8")
    page = page.replace("postgresql://ann@localhost/books", postgresql.url)
    commands = re.findall(r"^barm (.*)", page.replace("\\\n", ""), re.MULTILINE)
    assert commands
    for command in commands:
        run = cli(*shlex.split(command))
        assert run.exit_code == 0, run.stderr
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    assert postgresql.run("SELECT count(*) FROM entities") == [(len(pl.read_csv(books[0])),)]


@pytest.mark.parametrize(
    ("other", "refused"),
    [("sqlite:///out.db", True), ("sqlite:///./out.db?table=A", True), ("sqlite:///out.db?table=b", False)],
)
def test_two_outputs_cannot_be_one_table(cli, books, other, refused):
    run = cli("link", *books, "-o", "sqlite:///out.db?table=a", "--merged", other)
    assert run.exit_code == refused
    assert ("would replace another" in run.stderr) == refused
