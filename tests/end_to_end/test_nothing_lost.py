"""A write that is cut off leaves the earlier output whole, and no output replaces an input."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from click.testing import CliRunner

import barm_core as barm
from barm_core.cli import main

TABLES = ["out.csv", "out.csv.gz", "out.parquet", "out.xlsx", "out.jsonl", "out.json", "out.sqlite"]
WRITES = {name: f"dedupe shop.csv -q -o {name}" for name in TABLES} | {
    "model.barm": "dedupe shop.csv -q -o /dev/null --save-model model.barm",
    "plan.toml": "plan shop.csv library.csv -o plan.toml",
    "blocks.npz": "block shop.csv --save blocks.npz",
    "report.html": "report shop.csv -o report.html",
}
# A limit on the size of files stands for a full disk. Its signal comes in mid-write, which is when to be killed too.
CHILD = """
import os, resource, signal, sys
from click.testing import CliRunner
from barm_core.cli import main

end, *commands = sys.argv[1:]
sys.dont_write_bytecode = True
if int(end):
    signal.signal(signal.SIGXFSZ, lambda *_: os.kill(os.getpid(), int(end)))
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
for command in commands:
    run = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    print(run.exit_code, run.stderr.strip())
"""


def cut_off(end, commands):
    return subprocess.run([sys.executable, "-c", CHILD, str(int(end)), *commands], capture_output=True, text=True)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture(scope="module")
def earlier_outputs(tmp_path_factory, books):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("earlier"))
        for path in books:
            shutil.copy(path, ".")
        for command in WRITES.values():
            assert CliRunner().invoke(main, command.split(), catch_exceptions=False).exit_code == 0
    return folder


@pytest.fixture
def before(cli, earlier_outputs):
    shutil.copytree(earlier_outputs, ".", dirs_exist_ok=True)
    return files()


def test_a_full_disk(before):
    writes = WRITES | {"new.csv": "dedupe shop.csv -o new.csv"}
    run = cut_off(0, writes.values())
    for name, line in zip(writes, run.stdout.splitlines(), strict=True):
        assert line.startswith(f"1 Error: cannot write {name}: ")
        assert "space" in line
    assert run.stderr == ""
    assert files() == before


def test_ctrl_c(before):
    run = cut_off(signal.SIGINT, WRITES.values())
    assert run.stdout.splitlines() == ["1 Aborted!"] * len(WRITES)
    assert files() == before


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.parquet", "out.xlsx", "out.jsonl", "model.barm"])
def test_kill_9(before, name):
    assert cut_off(signal.SIGKILL, [WRITES[name]]).returncode == -signal.SIGKILL
    assert {name: content for name, content in files().items() if not name.endswith(".part")} == before


@pytest.mark.parametrize(
    "command",
    [
        "link shop.csv library.csv -o library.csv",
        "link shop.csv library.csv -o hard.csv",
        "link shop.csv library.csv -o soft.csv",
        "link shop.csv library.csv --labels out.csv -o out.csv",
        "dedupe out.xlsx -o out.xlsx",
        "dedupe out.sqlite -o out.sqlite",
        "dedupe sqlite:///out.sqlite -o sqlite:///./out.sqlite?table=barm_results",
        "dedupe sqlite:///out.sqlite -o new.csv --save-model out.sqlite",
        "dedupe shop.csv -o new.csv --save-model shop.csv",
        "dedupe shop.csv -o new.csv --model model.barm --save-model model.barm",
        "dedupe shop.csv -o sqlite:///out.sqlite?table=a --merged sqlite:///out.sqlite?table=a",
        "dedupe shop.csv -o new.csv --report shop.csv",
        "dedupe shop.csv -o new.csv --merged shop.csv",
        "plan shop.csv library.csv --plan plan.toml -o plan.toml",
        "block shop.csv --blocks blocks.npz --save blocks.npz",
        "block shop.csv -o shop.csv",
        "report shop.csv -o shop.csv",
        "label shop.csv -o shop.csv --terminal",
    ],
)
def test_an_output_never_replaces_an_input(cli, before, command):
    Path("hard.csv").hardlink_to("shop.csv")
    Path("soft.csv").symlink_to("shop.csv")
    run = cli(*command.split())
    assert (run.exit_code, len(run.stderr.splitlines())) == (1, 1)
    assert "would replace" in run.stderr
    assert files() == before | dict.fromkeys(["hard.csv", "soft.csv"], before["shop.csv"])


@pytest.mark.parametrize("ending", ["csv", "tsv.gz", "xlsx", "jsonl", "json", "parquet"])
@pytest.mark.parametrize("option", ["-o", "-o new.csv --merged", "-o new.csv --save-model"])
@pytest.mark.parametrize("verdict", ["Label", "answer"])
def test_an_output_never_replaces_answers(cli, books, ending, option, verdict):
    barm.write(pl.DataFrame({"left_id": ["S1"], "right_id": ["2"], verdict: ["1"]}), f"mine.{ending}")
    before = files()
    run = cli("link", *books, *option.split(), f"mine.{ending}")
    assert (run.exit_code, "would replace a person's answers" in run.stderr, files()) == (1, True, before)


@pytest.mark.parametrize("sheets", [["Sheet1", "Budget"], ["Budget"]])
def test_an_output_never_replaces_other_sheets(cli, books, sheets):
    book = openpyxl.Workbook()
    for name in sheets:
        book.create_sheet(name).append(["rent", 900])
    book.save("work.xlsx")
    before = files()
    run = cli("dedupe", books[0], "-o", "work.xlsx")
    assert (run.exit_code, "other sheets ('Budget')" in run.stderr, files()) == (1, True, before)


@pytest.mark.parametrize("name", TABLES)
def test_an_earlier_result_is_replaced(cli, before, name):
    assert cli("link", "shop.csv", "library.csv", "-o", name).exit_code == 0
    assert "left_id" in barm.Input.read(name, "").frame.columns


def test_a_file_that_is_open_elsewhere_is_refused_before_the_work(cli, before, monkeypatch):
    def locked(path, mode="r", *_, **__):
        assert (path.name, mode) == ("out.xlsx", "r+b"), "nothing else is opened first"
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as windows:
        windows.setattr(Path, "open", locked)
        run = cli("dedupe", "shop.csv", "-o", "out.xlsx")
    assert (run.exit_code, "close it in any program that has it open" in run.stderr) == (1, True)
