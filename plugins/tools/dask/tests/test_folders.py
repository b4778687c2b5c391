"""The command line, the folders that it reads and writes, and what it refuses."""

import os
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

from barm_core.cli import main
from barm_dask.folders import publish, scratch_beside


@pytest.fixture
def barm(cluster, people, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(people[:90], "people")
    return lambda line: CliRunner().invoke(
        main, [*line.split(), "--scheduler", cluster.address], catch_exceptions=False
    )


def test_a_folder_as_other_tools_write_it(barm):
    files = {
        "zip=01/part.2.parquet": {"name": ["Ann Lee"], "note": [None]},
        "zip=01/part.10.parquet": {"name": ["Bo Chen"], "note": ["x"], "age": [3]},
        "zip=__HIVE_DEFAULT_PARTITION__/[a].parquet": {"name": ["Cy Dunn"]},
        "_temporary/part.0.parquet": {"name": ["Left Over"]},
    }
    for name, columns in files.items():
        Path("hive", name).parent.mkdir(parents=True, exist_ok=True)
        with Path("hive", name).open("wb") as file:
            pl.DataFrame(columns).write_parquet(file)
    Path("hive/_SUCCESS").touch()
    assert "Records: 3. Entities: 3." in barm("dedupe hive -o out").stderr
    assert pl.read_parquet("out").select("name", "note", "age", "zip").rows() == [
        ("Ann Lee", None, None, "01"),
        ("Bo Chen", "x", 3, "01"),
        ("Cy Dunn", None, None, None),
    ]


def test_an_earlier_answer_is_replaced_whole_or_left_alone(barm, people):
    Path("out").mkdir()
    people[:1].write_parquet("out/barm-00007.parquet")
    people[:1].write_parquet("people/part.3.parquet")
    failed = barm("dedupe people -o out --blocker key --partition-rows 50")
    assert "people uses the id '0' twice" in failed.stderr
    assert os.listdir("out") == ["barm-00007.parquet"]
    os.remove("people/part.3.parquet")
    assert barm("dedupe people -o out").exit_code == 0
    assert (sorted(os.listdir()), os.listdir("out")) == (["out", "people"], ["barm-00000.parquet"])


REFUSED = {
    "people -o out --partition-rows 50": "the blocker 'topk' needs all the rows at once",
    "people -o out --partition-rows 50 --blocker key --feedback feedback_prose": "'feedback_prose' needs all the pairs",
    "people -o out --partition-rows 0": "at least one row",
    "people -o out --save-model model": "--save-model works only on one machine",
    "people -o out.csv": "writes a folder of Parquet files",
    "people -o people/out": "would change a table that this run needs",
    "people -o notes": "is not an earlier run's folder",
    "notes -o out": "list.txt is damaged or is not a Parquet file",
    "nobody -o out": "cannot open nobody",
    "people -o out --id key": "there is no column in people named 'key'",
}


@pytest.mark.parametrize("line", REFUSED)
def test_refusals_take_one_line_and_leave_nothing(barm, line):
    Path("notes").mkdir()
    Path("notes/list.txt").write_text("milk")
    run = barm(f"dedupe {line}")
    assert (run.exit_code, len(run.stderr.splitlines())) == (1, 1)
    assert REFUSED[line] in run.stderr
    assert (sorted(os.listdir()), os.listdir("notes")) == (["notes", "people"], ["list.txt"])


def test_an_earlier_answer_stays_if_the_new_one_cannot_take_its_place(tmp_path):
    (output := tmp_path / "out").mkdir()
    (output / "barm-00000.parquet").write_text("earlier")
    with pytest.raises(FileNotFoundError), scratch_beside(output, []) as scratch:
        publish(scratch / "lost", output)
    assert (output / "barm-00000.parquet").read_text() == "earlier"
