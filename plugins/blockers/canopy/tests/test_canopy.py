import itertools
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
import barm_textkit as textkit
from barm_core.testing import check_plugin


def table_of(*sides):
    return barm.Table.of(*(pl.DataFrame({"name": pl.Series(side, dtype=pl.String)}) for side in sides))


def pairs(table, **options):
    blocking = barm.load("blocker", "canopy", **options).block(table)
    return set(zip(blocking.left.tolist(), blocking.right.tolist(), strict=True))


def by_dense_cosines(table, loose, tight, seed):
    grams, words = textkit.qgrams(table, ("name",), repeats=True), textkit.words(table, ("name",), repeats=True)
    by_gram, by_word = (textkit.tfidf(bags, textkit.idf(bags.seen)).toarray() for bags in (grams, words))
    cosines, pool, found = 0.75 * by_gram @ by_gram.T + 0.25 * by_word @ by_word.T, np.ones(len(by_gram), bool), set()
    for centre in np.random.default_rng(seed).permutation(len(pool)):
        if pool[centre]:
            rows = np.flatnonzero(cosines[centre, grams.codes] >= loose)
            found |= set(itertools.combinations(rows.tolist(), 2))
            pool &= cosines[centre] < tight
    return found


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text("abc ", min_size=1, max_size=7).filter(str.strip), min_size=1, max_size=20),
    st.sampled_from([(0.21, 0.21), (0.31, 0.62), (0.52, 0.93)]),
    st.integers(0, 3),
    st.integers(0, 20),
)
def test_the_canopies_are_those_of_the_dense_algorithm(names, thresholds, seed, border):
    options = {"loose": thresholds[0], "tight": thresholds[1], "seed": seed}
    expected = by_dense_cosines(table_of(names), **options)
    assert pairs(table_of(names), **options) == expected
    assert pairs(table_of(names[:border], names[border:]), **options) == {
        (a, b) for a, b in expected if a < border <= b
    }


def test_a_value_that_has_left_the_pool_still_joins_later_canopies():
    table = table_of(["abcdefgh", "abcdefgh stuvwxyz", "stuvwxyz"])
    found = [pairs(table, loose=0.3, tight=0.3, seed=seed) for seed in range(8)]
    assert {(0, 1), (1, 2)} in found
    assert all({(0, 1), (1, 2)} <= each for each in found)


def test_the_default_reads_the_whole_record():
    table = barm.Table.of(pl.DataFrame({"a": ["william", "shakespeare", "zoe"], "b": ["shakespeare", "william", "ng"]}))
    assert pairs(table) == {(0, 1)}
    assert pairs(table, attributes=["a", "b"]) == set()


def test_a_small_budget_still_finds_near_copies_and_says_that_it_capped(caplog):
    rng = random.Random(0)
    names = ["the " + "".join(rng.choices("abcdefghijklmnop", k=15)) for _ in range(1000)]
    assert pairs(table_of(names, [name + "s" for name in names]), budget=100) >= {(n, n + 1000) for n in range(1000)}
    assert caplog.messages == ["the blocker 'canopy' capped its pairs on 'name'; raise its `budget` to get more"]


def test_a_canopy_keeps_its_nearest_values_and_says_that_it_capped(caplog):
    table = table_of(
        ["long shared start abc", "long shared start abcd", "long shared start xyz", "long shared start xyzw"]
    )
    assert len(pairs(table)) == 6
    assert pairs(table, largest=2) == {(0, 1), (2, 3)}
    assert caplog.messages == ["the blocker 'canopy' capped its pairs on 'name'; raise its `largest` to get more"]


def test_thresholds_in_the_order_of_distances_are_refused():
    with pytest.raises(barm.BarmError, match="similarities"):
        pairs(table_of(["a"]), loose=0.8, tight=0.4)


def test_it_keeps_the_contract():
    check_plugin("blocker", "canopy")
