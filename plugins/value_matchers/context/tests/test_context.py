import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import barm_core as barm
from barm_core.testing import check_plugin

SIDE = st.lists(st.sampled_from(["port", "grain", "ship", "rate", "bank", "said", "the", "of"]), max_size=30)


def square(contexts, name="context", **options):
    table, rows = barm.Table.of(pl.DataFrame({"contexts": contexts})), np.arange(len(contexts), dtype=np.int32)
    compare = barm.load("value matcher", name, **options).prepare(table, ("contexts",), barm.Statistics())
    return compare(rows.repeat(len(rows)), np.tile(rows, len(rows))).reshape(len(rows), -1)


def test_it_keeps_the_contract():
    check_plugin("value matcher", "context")


@pytest.mark.parametrize("window", [3, 10, 25])
@settings(derandomize=True, deadline=None, database=None, max_examples=20)
@given(st.lists(st.lists(st.tuples(SIDE.filter(len), SIDE), min_size=1, max_size=3), min_size=1, max_size=5))
def test_it_agrees_with_scikit_learn(window, names):
    near = [[word for before, after in name for word in before[-window:] + after[:window]] for name in names]
    counts = DictVectorizer(sparse=False).fit_transform({word: words.count(word) for word in words} for words in near)
    expected = cosine_similarity(np.log1p(counts) * np.log((len(names) + 100) / (counts > 0).sum(axis=0)))
    contexts = [[" ".join([*before, "<>", *after]) for before, after in name] for name in names]
    assert square(contexts, f"context_{window}") == pytest.approx(expected, abs=1e-5)


def test_only_the_window_counts():
    contexts = [["grain PÖRT <> said rate"], ["bank port <> said ship"]]
    assert square(contexts, window=1)[0, 1] == pytest.approx(1)
    assert square(contexts, window=2)[0, 1] == pytest.approx(0.5, abs=0.1)


def test_a_name_with_no_words_around_it_is_missing():
    assert np.isnan(square([["port <>"], ["<>"], [], None])[0]).tolist() == [False, True, True, True]


def test_the_last_of_many_occurrences_counts():
    assert square([["the port <> said"] * 500 + ["grain <>"], ["grain <>"]])[0, 1] > 0
