"""One use of each library that we depend on. tox runs these under the newest versions and under the oldest."""

import numpy as np
import polars as pl
import pytest

import barm_core as barm


@pytest.mark.parametrize("ending", ["csv.gz", "xlsx", "jsonl", "parquet", "sqlite"])
def test_each_format_out_and_in(cli, books, book_f1, ending):
    assert cli("link", *books, "-o", f"out.{ending}").exit_code == 0
    assert book_f1(barm.Input.read(f"out.{ending}", "").frame) > 0.95


def test_a_run_is_reported_merged_explained_and_saved(cli, books, book_f1):
    outputs = "--report report.html --merged merged.csv --save-model model -o out.csv"
    assert cli("link", *books, *outputs.split()).exit_code == 0
    assert "match" in cli("explain", *books, "S1001", "004508", "--model", "model").stdout
    assert book_f1(barm.link(*books, model="model").pairs) > 0.95


@pytest.mark.parametrize("matcher", ["svm", "boosted:trees=20", "naive_bayes"])
def test_record_matchers(books, book_f1, matcher):
    assert book_f1(barm.link(*books, matcher=matcher).pairs) > 0.9


def test_dates_as_the_paper_compares_them():
    table = barm.Table.of(pl.DataFrame({"born": ["1984-03-17", "1984-03-17", "1951-02-30"]}))
    compare = barm.load("value matcher", "date").prepare(table, ("born",), barm.Statistics())
    same, other = compare(np.int32([0, 0]), np.int32([1, 2]))
    assert same > other
