import itertools
import math
from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import barm_core as barm
from barm_key import RareKeys, search

COLUMNS = "a", "b", "c"


def pairs_of(blocking):
    return set(zip(blocking.left.tolist(), blocking.right.tolist(), strict=True))


def table_of(rows, border=None):
    frame = pl.DataFrame(rows, dict.fromkeys(COLUMNS, pl.String), orient="row")
    return barm.Table.of(frame) if border is None else barm.Table.of(frame[:border], frame[border:])


def brute_force(rows, border, largest, k):
    keys, holders = [{key for key in enumerate(row) if key[1]} for row in rows], defaultdict(set)
    for row, held in enumerate(keys):
        for key in held:
            holders[key].add(row)
    partners = defaultdict(list)
    for one, other in itertools.combinations(range(len(rows)), 2):
        shared = [holders[key] for key in keys[one] & keys[other]]
        rare = any(len(first & second) <= largest for first in shared for second in shared)
        if rare and (border is None or one < border <= other):
            weight = sum(int(16 * math.log2((len(rows) + 1) / len(block))) + 1 for block in shared)
            partners[one].append((weight, other))
            partners[other].append((weight, one))
    return {tuple(sorted((row, other))) for row, found in partners.items() for _, other in sorted(found)[-k:]}


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(
    rows=st.lists(st.tuples(*[st.sampled_from([None, "x", "y", "李", "a\0b", "z" * 2000])] * 3), max_size=40),
    border=st.none() | st.integers(0, 20),
    largest=st.integers(2, 6),
    k=st.sampled_from([1, 3, 10**9]),
)
def test_the_pairs_are_those_of_brute_force_and_chains_within_crowds(rows, border, largest, k):
    blocking = RareKeys(COLUMNS, largest=largest, k=k).block(table_of(rows, border))
    expected = brute_force(rows, border, largest, k)
    assert pairs_of(blocking) >= expected

    def common_keys(row):
        held = {key: sum(other[key[0]] == key[1] for other in rows) for key in enumerate(rows[row]) if key[1]}
        return {key: count for key, count in held.items() if count > 1}

    for one, other in pairs_of(blocking) - expected:
        assert common_keys(one) == common_keys(other)
        assert min(common_keys(one).values()) > largest


@pytest.mark.parametrize("batch", [1, 50, 10_000])
def test_batches_of_any_size_agree_with_brute_force(monkeypatch, batch):
    monkeypatch.setattr(search, "_BATCH", batch)
    rows = np.random.default_rng(0).integers([5, 12, 90], size=(300, 3)).astype(str).tolist()
    assert pairs_of(RareKeys(COLUMNS).block(table_of(rows))) == brute_force(rows, None, 20, 6)


def test_words_are_the_rarest_that_another_row_holds():
    table = barm.Table.of(pl.DataFrame({"title": ["the red unique fox", "fox the", "red the", "red", None]}))
    assert pairs_of(RareKeys(words=("title",), rarest=1).block(table)) == {(0, 1), (2, 3)}
    assert pairs_of(RareKeys(rarest=1).block(table)) == {(0, 1), (2, 3)}
    everything = {(0, 1), (0, 2), (0, 3), (1, 2), (2, 3)}
    assert pairs_of(RareKeys(words=("title",), rarest=10**9).block(table)) == everything


@pytest.mark.parametrize("rows", [0, 1, 3])
def test_missing_values_have_no_words(rows):
    assert not len(RareKeys(words=("a",)).block(table_of([(None, None, None)] * rows)))


@pytest.mark.parametrize("place", range(9))
def test_ends_find_a_slip_anywhere_in_a_lone_name(place):
    names = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefgh"), (2000, 9))]
    slipped = [name[:place] + "z" + name[place + 1 :] for name in names]
    table, true = barm.Table.of({"a": names}, {"a": slipped}), {(row, 2000 + row) for row in range(2000)}
    assert not pairs_of(RareKeys(("a",)).block(table))
    assert pairs_of(RareKeys(ends=("a",)).block(table)) >= true


def test_swapped_names_meet():
    frame = pl.DataFrame({"first": ["Ann", "Lee", "Bo"], "last": ["Lee", "Ann", "Bo"]})
    assert pairs_of(RareKeys().block(barm.Table.of(frame))) == set()
    names = barm.Table.of(frame, kinds={"first": "given_name", "last": "surname"})
    assert pairs_of(RareKeys().block(names)) == {(0, 1)}


def test_a_value_in_every_row_adds_no_pairs():
    table = table_of([("same", "same", str(row // 2)) for row in range(100_000)])
    assert pairs_of(RareKeys().block(table)) == {(row, row + 1) for row in range(0, 100_000, 2)}


@pytest.mark.parametrize("border", [None, 5000])
def test_crowds_of_near_copies_are_chained_apart_from_one_another(border):
    rows = [("same", "xy"[row % 2], f"own {row}") for row in range(10_000)]
    blocking = RareKeys(COLUMNS).block(table_of(rows, border))
    graph = coo_array((np.ones(len(blocking)), (blocking.left, blocking.right)), shape=(len(rows), len(rows)))
    assert connected_components(graph, directed=False)[1].tolist() == [0, 1] * 5000
    assert len(blocking) <= 3 * len(rows)
