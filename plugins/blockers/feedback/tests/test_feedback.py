import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm

quick = settings(derandomize=True, deadline=None, database=None)
READINGS = ["feedback_equation", "feedback_prose"]


def resolved(sizes, compared, entities, scores=None):
    table = barm.Table.of(*(pl.DataFrame({"name": pl.Series(["x"] * size, dtype=pl.String)}) for size in sizes))
    blocking = barm.BlockingMatrix.from_pairs(table, *np.array(compared, int).reshape(-1, 2).T)
    scores = np.zeros(len(blocking)) if scores is None else np.array(scores)
    return barm.ResolutionMatrix(blocking, scores, [entities.index(entity) for entity in entities])


def widened(name, resolution, **options):
    return barm.load("blocker", name, **options).widen(resolution.compared, resolution)


def pairs(blocking):
    return set(zip(blocking.left.tolist(), blocking.right.tolist(), strict=True))


def cells(blocking):
    """As the paper writes them: 12 is the first left record with the second right one."""
    return {10 * (row + 1) + column + 1 for row, column in np.argwhere(blocking.sparse.toarray())}


def test_the_equation_adds_a_pair_and_keeps_the_one_that_it_would_lose():
    resolution = resolved([3, 3], [(0, 3), (0, 4), (1, 4), (2, 5)], "abcaad")
    assert (cells(resolution.compared), cells(resolution.matches)) == ({11, 12, 22, 33}, {11, 12})
    assert cells(widened("feedback_equation", resolution)) == {11, 12, 21, 22, 33}


def test_with_one_to_one_matches_only_the_prose_adds_pairs():
    resolution = resolved([2, 2], [(0, 2), (0, 3), (1, 2)], "abac")
    assert cells(widened("feedback_equation", resolution)) == {11, 12, 21}
    assert cells(widened("feedback_prose", resolution)) == {11, 12, 21, 22}


def by_dense_products(name, b, r):
    return b | (b @ r.T @ r | r @ r.T @ b if name == "feedback_equation" else b @ r.T @ b)


some_pairs = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=20)
some_entities = st.text("abcdefg", min_size=10, max_size=10)


@pytest.mark.parametrize("name", READINGS)
@quick
@given(some_pairs, some_entities, st.integers(0, 10))
def test_linking_agrees_with_dense_products(name, compared, entities, border):
    resolution = resolved([border, 10 - border], compared, entities)
    expected = by_dense_products(name, resolution.compared.sparse.toarray(), resolution.sparse.toarray())
    assert np.array_equal(widened(name, resolution).sparse.toarray(), expected)


@pytest.mark.parametrize("name", READINGS)
@quick
@given(some_pairs, some_entities)
def test_deduplication_is_the_table_against_itself(name, compared, entities):
    resolution = resolved([10], compared, entities)
    b, r = resolution.compared.sparse.toarray(), resolution.sparse.toarray()
    b, r = b | b.T | np.eye(10, dtype=bool), r | r.T | np.diag((r | r.T).any(axis=0))
    assert np.array_equal(widened(name, resolution).sparse.toarray(), np.triu(by_dense_products(name, b, r), 1))


@pytest.mark.parametrize("name", READINGS)
def test_the_largest_blocks_are_passed_over_with_one_warning(name, caplog):
    resolution = resolved([203], [(0, 1), (1, 2), *itertools.pairwise(range(3, 203))], "aaa" + "b" * 200)
    blocker = barm.load("blocker", name, most=1)
    for _ in range(2):
        assert pairs(blocker.widen(resolution.compared, resolution) - resolution.compared) == {(0, 2)}
    assert len(caplog.messages) == 1
    assert "raise its `most`" in caplog.text
    assert len(widened(name, resolution)) == 3 + 200 * 199 // 2


@pytest.mark.parametrize("name", ["feedback", *READINGS])
@pytest.mark.parametrize("sizes", [[0], [1], [0, 0], [0, 2], [2, 2]])
def test_nothing_follows_from_no_matches(name, sizes):
    assert len(widened(name, resolved(sizes, [], "abcd"[: sum(sizes)]))) == 0


@pytest.mark.parametrize("size", range(3, 10))
def test_the_default_fills_in_a_small_entity(size):
    resolution = resolved([size + 1], list(itertools.pairwise(range(size + 1))), "a" * size + "b")
    assert pairs(widened("feedback", resolution)) == set(itertools.combinations(range(size), 2))


@pytest.mark.parametrize(("score", "expected"), [(0.4, {(0, 2), (0, 3), (1, 3)}), (0.1, set())])
def test_the_default_brings_together_entities_that_a_promising_pair_joins(score, expected):
    resolution = resolved([4], [(0, 1), (1, 2), (2, 3)], "aabb", [0.9, score, 0.9])
    assert pairs(widened("feedback", resolution) - resolution.compared) == expected


def test_the_default_samples_a_large_entity_evenly():
    blocking = widened("feedback", resolved([1000], [], "a" * 1000), reach=8)
    partners = np.bincount(np.append(blocking.left, blocking.right), minlength=1000)
    assert 8 <= partners.min() <= partners.max() <= 10
