import itertools

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_core.testing import check_plugin


def table_of(*sides):
    return barm.Table.of(*(pl.DataFrame({"name": pl.Series(side, dtype=pl.String)}) for side in sides))


def pairs(table, **options):
    blocking = barm.load("blocker", "sorted_neighbourhood", **options).block(table)
    return set(zip(blocking.left.tolist(), blocking.right.tolist(), strict=True))


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.none() | st.text("abc", min_size=1, max_size=3), max_size=25),
    st.integers(2, 6),
    st.booleans(),
    st.integers(0, 25),
)
def test_the_pairs_are_those_of_a_window_slid_by_hand(names, window, distinct, border):
    line = sorted((name, 0 if distinct else row) for row, name in enumerate(names) if name)
    line = list(dict.fromkeys(line))
    place = {row: line.index((name, 0 if distinct else row)) for row, name in enumerate(names) if name}
    expected = {(a, b) for a, b in itertools.combinations(place, 2) if abs(place[a] - place[b]) < window}
    options = {"attributes": "name", "window": window, "distinct": distinct}
    assert pairs(table_of(names), **options) == expected
    assert pairs(table_of(names[:border], names[border:]), **options) == {
        (a, b) for a, b in expected if a < border <= b
    }


@pytest.mark.parametrize("window", [2, 5, 10])
def test_one_pass_gives_the_known_number_of_pairs(window):
    table = table_of([f"name {number % 7}" for number in range(100)])
    assert len(pairs(table, attributes="name", window=window)) == (window - 1) * (100 - window / 2)


def test_a_window_of_one_distinct_value_is_key_blocking():
    assert pairs(table_of(["b", "a", "b", "c", "b"]), attributes="name", window=1, distinct=True) == {
        (0, 2),
        (0, 4),
        (2, 4),
    }
    with pytest.raises(barm.BarmError, match="distinct=true"):
        pairs(table_of(["a"]), window=1)


def test_a_second_pass_finds_what_a_slip_in_the_first_letter_hid():
    table = barm.Table.of(pl.DataFrame({"name": ["carl", "dora", "karl"], "town": ["bonn", "ulm", "bonn"]}))
    assert pairs(table, attributes="name", window=2) == {(0, 1), (1, 2)}
    assert pairs(table, attributes=["name", "town"], window=2) == {(0, 1), (1, 2), (0, 2)}


def test_ties_are_settled_by_the_rest_of_the_record():
    table = barm.Table.of(pl.DataFrame({"surname": "smith", "given": ["anna", "zoe", "mia", "anne"]}))
    assert pairs(table, attributes="surname", window=2) == {(0, 3), (2, 3), (1, 2)}


def test_by_default_a_narrow_table_is_also_sorted_on_rare_words():
    table = table_of(["acme kettle kx200", *(f"mixer {number}" for number in range(30)), "the kx200"])
    assert (0, 31) not in pairs(table, attributes="name")
    assert (0, 31) in pairs(table)


def test_a_huge_window_is_narrowed_with_a_warning(caplog):
    found = pairs(table_of([f"{number:04}" for number in range(1000)]), attributes="name", window=10**9, most=1)
    assert found == {(a, b) for a in range(1000) for b in range(a + 1, min(a + 11, 1000))}
    assert len(caplog.messages) == 1
    assert "raise its `most`" in caplog.text


def test_it_keeps_the_contract():
    check_plugin("blocker", "sorted_neighbourhood")
