import itertools
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
import barm_textkit as textkit

NO_VALUES = np.empty(0, np.int32)


def table_of(*sides):
    return barm.Table.of(*(pl.DataFrame({"name": pl.Series(side, dtype=pl.String)}) for side in sides))


def pairs(blocking):
    return set(zip(blocking.left.tolist(), blocking.right.tolist(), strict=True))


def on_equal_values(table, *attributes, most=50):
    def equal(key, budget):
        return textkit.Alike(textkit.values(table, key).codes, NO_VALUES, NO_VALUES)

    return textkit.composite(table, "equal", textkit.blocking_keys(table, attributes), most, equal)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.integers(-1, 4), max_size=12), min_size=1, max_size=2),
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=8),
)
def test_rows_are_paired_exactly_when_their_values_are_alike(sides, links):
    codes = np.array(list(itertools.chain(*sides)), np.int32)
    links = [link for link in links if max(link) <= codes.max(initial=-1)]
    table = table_of(*(["x"] * len(side) for side in sides))
    alike = textkit.Alike(codes, *np.array(links, np.int32).reshape(-1, 2).T)
    expected = {
        (a, b)
        for a, b in itertools.combinations(range(len(codes)), 2)
        if (len(sides) == 1 or a < len(sides[0]) <= b) and min(codes[a], codes[b]) >= 0
        if codes[a] == codes[b] or {(codes[a], codes[b]), (codes[b], codes[a])} & set(links)
    }
    assert pairs(textkit.composite(table, "test", [("name",)], 50, lambda key, budget: alike)) == expected


def test_named_attributes_are_simple_blockers_joined_by_or(caplog):
    table = barm.Table.of(pl.DataFrame({"title": ["a", "A!", "b", None, None], "author": ["x", "y", "y", "z", None]}))
    assert pairs(on_equal_values(table, "title")) == {(0, 1)}
    assert pairs(on_equal_values(table, "title", "author")) == {(0, 1), (1, 2)}
    assert not caplog.records
    with pytest.raises(barm.BarmError, match="did you mean 'title'"):
        on_equal_values(table, "titel")


@pytest.mark.parametrize("linking", [False, True])
def test_a_huge_block_is_thinned_to_the_nearest_records_with_one_warning(linking, caplog):
    names = [f"{number:05}" for number in random.Random(0).sample(range(100_000), 1000)]
    frames = [pl.DataFrame({"land": "Peru", "sky": "blue", "name": names}) for _ in range(2)]
    table = barm.Table.of(*frames) if linking else barm.Table.of(pl.concat(frames))
    found = pairs(on_equal_values(table, "land", "sky", most=1))
    assert 9_000 <= len(found) <= 10_000
    assert {(row, row + 1000) for row in range(1000)} <= found
    assert caplog.messages == ["the blocker 'equal' capped its pairs on 'land', 'sky'; raise its `most` to get more"]


def test_a_common_value_that_is_like_every_other_stays_within_the_cap():
    codes = np.arange(-5000, 5001, dtype=np.int32).clip(0)
    alike = textkit.Alike(codes, np.zeros(5000, np.int32), codes[5001:])
    blocking = textkit.composite(table_of(["x"] * len(codes)), "test", [("name",)], 2, lambda key, budget: alike)
    assert len(blocking) <= 2 * len(codes)
    assert set(blocking.right.tolist()) >= set(range(5001, 10_001))


def test_small_blocks_stay_whole_beside_a_thinned_one():
    found = pairs(on_equal_values(table_of(["rare"] * 4 + ["common"] * 1000), "name", most=1))
    assert set(itertools.combinations(range(4), 2)) <= found
    assert len(found) <= 10_000


@pytest.mark.parametrize(
    ("budget", "expected", "capped_by"),
    [(4, [(5, 3), (5, 1), (3, 1), (0, 2)], set()), (3, [(5, 3), (3, 1), (0, 2)], {"most"})],
)
def test_groups_give_all_their_pairs_within_the_budget(budget, expected, capped_by):
    alike = textkit.Alike.within(NO_VALUES, np.array([5, 3, 1, 4, 0, 2], np.int32), np.array([3, 1, 0, 2]), budget)
    assert list(zip(alike.one, alike.other, strict=True)) == expected
    assert alike.capped_by == capped_by


def drawn(seed, distinct, rows=1000):
    return [f"v{number}" for number in random.Random(seed).choices(range(distinct), k=rows)]


def test_default_keys_are_a_full_name_rare_values_and_common_ones_joined():
    columns = {
        "first": drawn(1, 100),
        "last": drawn(2, 300),
        "sex": drawn(3, 2),
        "mail": drawn(4, 10**6),
        "born": drawn(5, 500),
        "town": drawn(6, 20),
        "essay": [text * 50 for text in drawn(7, 10**6)],
        "blank": pl.Series([None] * 1000, dtype=pl.String),
    }
    kinds = {"first": "given_name", "last": "surname", "sex": "gender", "born": "birth_date"}
    table = barm.Table.of(pl.DataFrame(columns), kinds=kinds)
    assert textkit.telling_attributes(table) == ("mail", "born", "last", "first", "town")
    assert set(textkit.blocking_keys(table, ())) == {("last", "first"), ("mail",), ("born", "town")}


def test_a_serial_number_does_not_displace_a_name_with_many_duplicates():
    table = barm.Table.of(pl.DataFrame({"serial": drawn(1, 10**9), "name": drawn(2, 5)}))
    assert textkit.blocking_keys(table, ()) == [("serial",), ("name",)]


@pytest.mark.parametrize("kind", ["text", "surname", "category"])
def test_a_lone_column_is_the_key_whatever_it_holds(kind):
    table = barm.Table.of(pl.DataFrame({"only": [text * 99 for text in drawn(1, 3)]}), kinds={"only": kind})
    assert textkit.blocking_keys(table, ()) == [("only",)]


def test_an_attribute_that_one_side_lacks_is_no_default_key():
    table = barm.Table.of(pl.DataFrame({"title": ["a", "b"], "publisher": ["x", "y"]}), pl.DataFrame({"title": ["a"]}))
    assert textkit.blocking_keys(table, ()) == [("title",)]


def test_alphabetical_order_is_that_of_the_cleaned_text():
    column = textkit.values(table_of(["Zoe", None, "émile", "adam", "ZOE"]), ("name",))
    assert textkit.alphabetical(column.texts, column.codes).tolist() == [2, -1, 1, 0, 2]


def test_closest_agrees_with_the_dense_cosines():
    grams = textkit.qgrams(table_of(["anna", "annabel", "hannah", "anne", "zoe", "joanna"]), ("name",))
    matrix = textkit.tfidf(grams, textkit.idf(grams.seen))
    expected = (matrix @ matrix.T).toarray()[0, 1:]
    own, best, cosines = np.zeros(matrix.shape[1], np.float32), np.zeros(2, np.int32), np.zeros(2, np.float32)
    passed = textkit.closest(textkit.Vectors.of(matrix), 0, np.arange(1, 6, dtype=np.int32), 0.1, own, best, cosines)
    assert passed == (expected >= 0.1).sum() > 2
    assert best.tolist() == (np.argsort(-expected)[:2] + 1).tolist()
    assert cosines == pytest.approx(expected[best - 1])
    assert not own.any()
