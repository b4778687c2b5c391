import polars as pl
import pytest
from click.testing import CliRunner

import barm_core as barm
from barm_core.cli import main
from barm_questions import Dataset


@pytest.fixture(scope="session")
def named():
    """Dataset whose row numbers are the names' places in the list, and whose ids count from 1."""

    def named(*lists):
        frames = [pl.DataFrame({"name": pl.Series(names, dtype=pl.String)}) for names in lists]
        job = barm.Job.of(*({"name": ["a b"]} for _ in lists))
        return Dataset(barm.Job(job.inputs, job.options, job.plan, barm.Table.of(*frames), job.constraints), ("name",))

    return named


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in an empty folder, and presses the keys."""
    monkeypatch.chdir(tmp_path)
    return lambda line, keys="": CliRunner().invoke(main, line.split(), input=keys, catch_exceptions=False)
