"""The same input gives the same entities, however the run is arranged."""

import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import barm_core as barm
from barm_core.flow import train as sampling


@pytest.fixture(params=["dedupe", "link"])
def job(request, people, books):
    if request.param == "dedupe":
        return barm.dedupe, [people.drop("person")]
    return barm.link, [
        pl.read_csv(path, infer_schema=False).rename({"record_id": "id"}, strict=False) for path in books
    ]


@pytest.fixture(params=["all pairs", "a sample"], autouse=True)
def training_on(request, monkeypatch):
    if request.param == "a sample":
        monkeypatch.setattr(sampling, "MOST_TRAINING_PAIRS", 2000)


def test_shuffled_rows(job, groups):
    run, tables = job
    shuffled = [table.sample(fraction=1, shuffle=True, seed=3) for table in tables]
    before, after = run(*tables), run(*shuffled)
    assert groups(before.entities) == groups(after.entities)
    assert np.array_equal(before.resolution.scores, after.resolution.scores)


def test_letter_case_and_padding(job, groups):
    run, tables = job
    shouted = [table.with_columns((" " + pl.exclude("id").str.to_uppercase() + " ").name.keep()) for table in tables]
    assert groups(run(*tables).entities) == groups(run(*shouted).entities)


@pytest.mark.parametrize("training_on", ["all pairs"], indirect=True)
def test_threads_and_hash_seed(people, tmp_path):
    people.drop("person").write_csv(tmp_path / "people.csv")
    for number in ("1", "3"):
        command = [sys.executable, "-m", "barm_core", "dedupe", "people.csv", "-o", f"{number}.csv"]
        settings = {"POLARS_MAX_THREADS": number, "PYTHONHASHSEED": number}
        subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True)
    assert (tmp_path / "1.csv").read_bytes() == (tmp_path / "3.csv").read_bytes()
