"""Skewed tables take pairs and memory in proportion to their size. The benchmark runs the same shapes in full."""

import runpy
from pathlib import Path

import polars as pl
import pytest

import barm_core as barm
from barm_core.contracts import limits

SKEW = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/skew.py"))
PAIRS_PER_RECORD, MEGABYTES = 15, 1500
each_job = pytest.mark.parametrize("job", ["dedupe", "link"])


def run(job, sides):
    return barm.link(*sides) if job == "link" else barm.dedupe(pl.concat(sides))


@each_job
def test_identical_rows_are_compared_once(job):
    result = run(job, SKEW["identical"](200_000))
    assert len(result.blocking) < PAIRS_PER_RECORD * 2000
    assert result.entities["cluster"].value_counts()["count"].max() == 200_002


@each_job
@pytest.mark.parametrize("shape", ["shared_value", "shared_but_one"])
def test_a_shared_value_brings_no_more_pairs(job, shape):
    assert len(run(job, SKEW[shape](6000)).blocking) < PAIRS_PER_RECORD * 6000


@each_job
def test_a_shared_value_brings_no_more_pairs_where_only_keys_block(job):
    sides = SKEW["shared_value"](160_000)
    assert len(barm.block(*(sides if job == "link" else [pl.concat(sides)]))) < PAIRS_PER_RECORD * 160_000


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="memory is read from /proc")
@pytest.mark.parametrize(("job", "shape"), [("link", "long_cell"), ("dedupe", "long_word")])
def test_a_megabyte_cell_comes_out_whole_under_a_memory_cap(job, shape, tmp_path):
    command = [job, *SKEW["write"](SKEW[shape](1_000_000), job, tmp_path), "-o", tmp_path / "out.csv"]
    assert SKEW["measure"](command, MEGABYTES)[2].startswith("Compared")
    out = pl.read_csv(tmp_path / "out.csv", infer_schema=False)
    assert out.select(pl.max_horizontal(pl.all().str.len_bytes().max())).item() == 1_000_000


def test_500_columns_take_few_comparisons_and_all_come_out():
    result = run("dedupe", [side.head(100) for side in SKEW["wide"](500)])
    assert len(result.plan.attributes) <= 100
    assert (result.entities.width, result.entities["cluster"].n_unique()) == (503, 100)


def test_columns_under_other_headers_are_not_each_tried_against_each(monkeypatch):
    tried = []
    monkeypatch.setattr("barm_auto.pairing._affinity", lambda *pair: tried.append(pair) or 0)
    barm.infer_plan(*(side.head(5) for side in SKEW["wide_and_renamed"](300)))
    assert 0 < len(tried) <= 200 * 200


def test_past_a_limit_a_run_is_refused_before_it_is_planned(monkeypatch):
    monkeypatch.setattr("barm_core.flow.job.plan_for", None)
    with pytest.raises(barm.BarmError, match="5,001 columns, and the limit is 5,000"):
        barm.dedupe({str(number): ["a"] for number in range(limits.MOST_COLUMNS + 1)})
    with pytest.raises(barm.BarmError, match="more than 16 MB in row 2 of 'note'"):
        barm.dedupe({"note": ["short", "x" * (limits.LONGEST_CELL + 1)]})


def test_a_link_of_many_copies_with_many_is_refused_before_its_pairs_are_listed():
    result = run("link", SKEW["identical_on_both_sides"](8000))
    with pytest.raises(barm.BarmError, match="too many to list"):
        len(result.pairs)
