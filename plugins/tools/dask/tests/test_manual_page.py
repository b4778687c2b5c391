"""The examples of docs/cluster.md run, against the tests' scheduler."""

import re
from pathlib import Path

import polars as pl
from click.testing import CliRunner

from barm_core.cli import main

PAGE = Path(__file__).parents[4] / "docs/cluster.md"


def test_examples(cluster, people, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(people[:60], "people")
    saved(people[50:90], "customers")
    page = PAGE.read_text(encoding="utf-8").replace("tcp://127.0.0.1:8786", cluster.address)
    examples = dict(re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL))
    for line in examples["sh"].splitlines():
        run = CliRunner().invoke(main, line.split()[1:], catch_exceptions=False)
        assert run.exit_code == 0, run.stderr
    assert pl.read_parquet("matches")["left_id"].n_unique() == 60
    exec(examples["python"], names := {})
    assert names["outcome"].records == pl.read_parquet("entities").height == 60
