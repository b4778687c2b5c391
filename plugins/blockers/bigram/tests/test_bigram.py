import itertools
import math
import random
from fractions import Fraction

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_core.testing import check_plugin


def table_of(*sides):
    return barm.Table.of(*(pl.DataFrame({"name": pl.Series(side, dtype=pl.String)}) for side in sides))


def pairs(table, **options):
    blocking = barm.load("blocker", "bigram", **options).block(table)
    return set(zip(blocking.left.tolist(), blocking.right.tolist(), strict=True))


def sublists(text, threshold, padded, sort):
    text = f"#{text}$" if padded else text
    grams = [text[at : at + 2] for at in range(len(text) - 1)]
    shortest = max(1, (math.ceil if sort else math.floor)(len(grams) * Fraction(str(threshold))))
    grams = sorted(grams) if sort else grams
    return {keys for length in range(shortest, len(grams) + 1) for keys in itertools.combinations(grams, length)}


def by_enumeration(names, **options):
    keys = [sublists(name, **options) for name in names]
    return {(a, b) for a, b in itertools.combinations(range(len(names)), 2) if keys[a] & keys[b]}


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.lists(st.text("abc", min_size=2, max_size=8), max_size=20),
    st.sampled_from([0.1, 0.5, 0.6, 0.7, 0.8, 1.0]),
    st.booleans(),
    st.booleans(),
    st.integers(0, 20),
)
def test_the_pairs_are_those_that_enumeration_gives(names, threshold, padded, sort, border):
    options = {"threshold": threshold, "padded": padded, "sort": sort}
    expected = by_enumeration(names, **options)
    assert pairs(table_of(names), **options) == expected
    assert pairs(table_of(names[:border], names[border:]), **options) == {
        (a, b) for a, b in expected if a < border <= b
    }


def with_typos(count, length, letters="abcdefghijklmnopqrstuvwxyz0123456789"):
    rng = random.Random(0)
    names = ["".join(rng.choices(letters, k=length)) for _ in range(count)]
    return names + [
        name[:at] + rng.choice(letters) + name[at + 1 :] for name in names for at in [rng.randrange(length)]
    ]


def test_enumeration_agrees_where_bigrams_outnumber_a_signatures_bits(caplog):
    names = with_typos(200, 7)
    assert pairs(table_of(names), threshold=0.75) == by_enumeration(names, threshold=0.75, padded=True, sort=False)
    assert not caplog.records


def test_only_the_sorted_variant_forgives_swapped_words():
    table = table_of(["margaret thatcher", "thatcher margaret"])
    assert pairs(table) == set()
    assert pairs(table, sort=True) == {(0, 1)}


@pytest.mark.parametrize("threshold", [0.5, 0.55, 0.6])
def test_long_values_agree_with_the_textbook_subsequence(threshold):
    def common(one, other):
        row = [0] * (len(other) + 1)
        for gram in one:
            above = row.copy()
            for at, other_gram in enumerate(other):
                row[at + 1] = max(row[at], above[at + 1], above[at] + (gram == other_gram))
        return row[-1]

    rng = random.Random(0)
    names = ["".join(rng.choices("ab", k=length)) for length in (60, 61, 62, 63, 70, 110, 123, 124, 125, 130, 140)]
    grams = [list(itertools.pairwise(f"#{name}$")) for name in names]
    expected = {
        (a, b)
        for a, b in itertools.combinations(range(len(names)), 2)
        if common(grams[a], grams[b]) >= int(len(grams[b]) * Fraction(str(threshold)))
    }
    assert 0 < len(expected) < 55
    assert pairs(table_of(names), threshold=threshold) == expected


def test_long_values_need_no_enumeration():
    assert pairs(table_of(with_typos(5, 900))) == {(row, row + 5) for row in range(5)}


def test_a_short_window_still_finds_most_typos_and_says_that_it_capped(caplog):
    found = pairs(table_of(with_typos(3000, 12, "0123456789")), window=10)
    assert len(found & {(row, row + 3000) for row in range(3000)}) > 0.95 * 3000
    assert caplog.messages == ["the blocker 'bigram' capped its pairs on 'name'; raise its `window` to get more"]


def test_values_that_are_all_alike_are_capped(caplog):
    table = table_of([f"the very same long beginning {number}" for number in range(200)])
    assert len(pairs(table)) == 200 * 199 // 2
    assert len(pairs(table, most=1)) <= 10_000
    assert caplog.messages == ["the blocker 'bigram' capped its pairs on 'name'; raise its `most` to get more"]


def test_it_keeps_the_contract():
    check_plugin("blocker", "bigram")
