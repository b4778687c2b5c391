"""The commands in the manual's page on reviewing serve their pages, as they do for tables too small to ask about."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

MANUAL = (Path(__file__).parents[2] / "docs/reviewing.md").read_text(encoding="utf-8")


@contextmanager
def serving(line, folder):
    command = [sys.executable, "-m", "barm_core", *line.split(), "--no-open"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for said in process.stdout if (found := re.search(r"http://\S+", said)))
            yield lambda path="": build_opener(ProxyHandler({})).open(address + path).read().decode()
        finally:
            process.kill()


@pytest.mark.parametrize("line", re.findall(r"```sh\nbarm (.*)\n```", MANUAL))
def test_the_manuals_commands(line, books, tmp_path):
    for path in books:
        shutil.copy(path, tmp_path)
    with serving(line, tmp_path) as get:
        assert "Are these the same?" in get()


def test_the_manuals_audit_file_resumes(books, tmp_path):
    for path in books:
        shutil.copy(path, tmp_path)
    (tmp_path / "audit.csv").write_text(re.search(r"```csv\n(.*?)```", MANUAL, re.DOTALL)[1])
    with serving("audit shop.csv library.csv -o audit.csv", tmp_path) as get:
        assert "000262" in get()


@pytest.mark.parametrize("rows", ["", "a,Leonor Fairbrass\n"])
def test_no_row_or_one(rows, tmp_path):
    (tmp_path / "people.csv").write_text("id,name\n" + rows)
    with serving("label people.csv -o labels.csv", tmp_path) as get:
        assert "Nothing is left to ask" in get()
        assert "No two records are in one entity" in get("entities")
        assert ("Fairbrass" in get("entities?q=leonor")) == bool(rows)
