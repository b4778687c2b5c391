import itertools
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import barm_core as barm
import barm_textkit as textkit
from barm_core.testing import check_plugin
from barm_span.bipartition import modularity, second_vector
from barm_span.tree import grow

quick = settings(derandomize=True, deadline=None, database=None)


def table_of(*sides):
    return barm.Table.of(*(pl.DataFrame({"name": pl.Series(side, dtype=pl.String)}) for side in sides))


def pairs(table, **options):
    blocking = barm.load("blocker", "span", **options).block(table)
    return set(zip(blocking.left.tolist(), blocking.right.tolist(), strict=True))


def matrix_of(names):
    grams = textkit.qgrams(table_of(names), ("name",), repeats=True)
    return textkit.tfidf(grams, textkit.idf(grams.seen))


def node_of(matrix):
    return textkit.Vectors.of(matrix), matrix.shape[1]


def phrases(count, seed=0):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(count // 2 + 4)]
    return list(dict.fromkeys("the " + " ".join(rng.sample(words, 3)) for _ in range(count)))


def leaves_of(tree):
    return [set(tree.order[tree.start[leaf] : tree.end[leaf]].tolist()) for leaf in tree.leaves()]


def depth_of(tree):
    nodes, depth = tree.leaves(), 0
    while len(nodes := tree.parent[nodes][nodes > 0]):
        depth += 1
    return depth


def dense_modularity(matrix, side):
    rows = matrix.toarray().astype(float)
    cosines = rows @ rows.T
    np.fill_diagonal(cosines, 0)
    degrees, links = cosines.sum(axis=1), cosines.sum()
    return ((cosines - np.outer(degrees, degrees) / links) * np.equal.outer(side, side)).sum() / links


def dense_second_vector(matrix):
    rows = matrix.toarray().astype(float)
    vector = np.linalg.svd(rows / np.sqrt((rows @ rows.T).sum(axis=1))[:, None], full_matrices=False)[0][:, 1]
    return vector * np.sign(vector[0])


def test_the_three_grams_of_databases():
    grams = textkit.qgrams(table_of(["DATABASES"]), ("name",), repeats=True)
    spelt = " ".join(grams.vocabulary.to_list()[token] for token in grams.tokens)
    assert spelt.upper() == "##D #DA DAT ATA TAB ABA BAS ASE SES ES$ S$$"


def test_the_padding_cannot_come_from_the_data():
    grams = textkit.qgrams(table_of(["c## d", "a $$"]), ("name",))
    assert {gram for gram in grams.vocabulary.to_list() if "##" in gram or "$$" in gram} == {"##c", "##a", "d$$", "a$$"}


def test_the_papers_two_tables_keep_their_matches():
    left = {"Title": ["Databases", "Metasearch Engines"], "Authors": ["Clement Yu", "Weiyi Meng"]}
    right = {
        "Title": ["Databases", "Databases", "Harry Potter", "Metasearch Engines"],
        "Authors": ["Clement Yu", "Weiyi Meng", "J. K. Rowling", "W. Meng"],
    }
    table = barm.Table.of(
        pl.DataFrame(left | {"Publisher": ["Prentice", "Elsevier"]}),
        pl.DataFrame(right | {"Year": [2001] * 3 + [2003]}),
    )
    title, authors, both = (
        barm.load("blocker", "span", attributes=names).block(table)
        for names in ("Title", "Authors", ["Title", "Authors"])
    )
    assert title.sparse[0, 0] & title.sparse[0, 1] & title.sparse[1, 3]
    assert not authors.sparse[0, 1] | authors.sparse[1, 0]
    assert authors.sparse[0, 0] & authors.sparse[1, 1] & authors.sparse[1, 3]
    assert np.array_equal(both.sparse.toarray(), title.sparse.toarray() | authors.sparse.toarray())


@quick
@given(st.integers(0, 1000), st.lists(st.booleans(), min_size=3, max_size=30))
def test_sparse_modularity_equals_the_dense_formula(seed, side):
    matrix = matrix_of(phrases(len(side), seed))
    side = np.array(side[: matrix.shape[0]])
    assert modularity(*node_of(matrix), side) == pytest.approx(dense_modularity(matrix, side), abs=1e-12)


def test_known_modularities():
    def of(names, side):
        return modularity(*node_of(matrix_of(names)), np.array(side, bool))

    assert of(["anna", "anne"], [1, 0]) == pytest.approx(-0.5)
    assert of(["anna", "anne", "tom", "tim"], [1, 1, 0, 0]) == pytest.approx(0.5, abs=0.2)
    assert np.isnan(of(["anna", "tom"], [1, 0]))
    assert all(of(phrases(9), np.arange(9) == alone) <= 0 for alone in range(9))


@quick
@given(st.integers(0, 1000), st.integers(4, 17))
def test_the_split_follows_the_second_singular_vector(seed, count):
    rows = np.random.default_rng(seed).random((count, 20), np.float32) ** 6
    matrix = csr_array(rows / np.linalg.norm(rows, axis=1, keepdims=True))
    vector = second_vector(*node_of(matrix))
    assert vector / np.linalg.norm(vector) == pytest.approx(dense_second_vector(matrix), abs=1e-4)


def test_a_large_node_is_split_as_the_dense_decomposition_splits_it():
    names = [f"{topic} {phrase}" for topic in ("organic chemistry", "medieval history") for phrase in phrases(150)]
    matrix = matrix_of(names)
    tree = grow(matrix, 0.0, 50)
    assert set(tree.order[: tree.end[1]]) == set(np.flatnonzero(dense_second_vector(matrix) >= 0)) == set(range(150))


def test_a_higher_threshold_stops_sooner():
    names = phrases(300)
    trees = [leaves_of(grow(matrix_of(names), threshold, 50)) for threshold in (0.0, 0.1, 0.3)]
    for finer, coarser in itertools.pairwise(trees):
        assert sorted(itertools.chain(*coarser)) == list(range(len(names)))
        assert len(finer) > len(coarser)
        assert all(any(leaf <= larger for larger in coarser) for leaf in finer)
    assert pairs(table_of(names), threshold=0.0) < pairs(table_of(names), threshold=0.3)


def test_every_even_split_of_a_small_node_is_above_the_threshold_and_no_leaf_could_be():
    matrix = matrix_of(phrases(16))
    tree = grow(matrix, 0.05, 50)
    for node in np.flatnonzero(tree.end - tree.start > 2):
        rows = matrix[tree.order[tree.start[node] : tree.end[node]]]
        side = dense_second_vector(rows) >= 0
        few = 3 * min(side.sum(), (~side).sum()) < len(side)
        assert bool(tree.child[node]) == (few or dense_modularity(rows, side) > 0.05)


def test_an_outlier_does_not_turn_its_node_into_a_leaf():
    names = [f"journal of {field} {part}" for field in ("zoology", "physics") for part in ("a", "b", "c")]
    matrix = matrix_of([*names, "jqxwvkzt"])
    assert (dense_second_vector(matrix) >= 0).tolist() == [True] * 6 + [False]
    assert sorted(leaves_of(grow(matrix, 0.0, 50)), key=min) == [{0, 1, 2}, {3, 4, 5}, {6}]


def test_values_with_nothing_in_common_are_parted_whatever_the_threshold():
    assert pairs(table_of(["aaa", "bbb", "ccc", "aaaa", "ddd"]), threshold=0.5) == {(0, 3)}


def test_no_leaf_passes_the_largest_size():
    assert max(map(len, leaves_of(grow(matrix_of(phrases(300)), 0.5, 20)))) in range(11, 21)


@pytest.mark.parametrize("shared", [np.full(1000, 0.9), np.geomspace(1e-3, 0.99, 1000)], ids=["ties", "peeling"])
def test_the_tree_stays_shallow_where_splits_are_lopsided(shared):
    matrix = csr_array(np.column_stack([shared, np.diag(np.sqrt(1 - shared**2))]).astype(np.float32))
    tree = grow(matrix, 0.0, 50)
    assert sorted(tree.order) == list(range(1000))
    assert depth_of(tree) <= 50


@pytest.mark.parametrize("linking", [False, True])
def test_the_search_adds_each_values_nearest_in_the_subtree_around_it(linking):
    names, reach = phrases(200), 40
    matrix = matrix_of(names)
    tree, cosines, expected = grow(matrix, 0.0, 50), (matrix @ matrix.T).toarray(), set()
    for leaf in tree.leaves():
        around, inside = leaf, tree.order[tree.start[leaf] : tree.end[leaf]]
        while tree.end[around] - tree.start[around] < reach:
            around = tree.parent[around]
        near = tree.order[
            max(tree.start[around], tree.start[leaf] - reach) : min(tree.end[around], tree.end[leaf] + reach)
        ]
        for value in inside:
            others = [other for other in near if other != value and (not linking or (other < 90) != (value < 90))]
            outside = sorted(set(others) - set(inside), key=lambda other: -cosines[value, other])
            partners = {other for other in outside[:2] if cosines[value, other] > 0.25} | (set(others) & set(inside))
            expected |= {(min(value, other), max(value, other)) for other in partners}
    table = table_of(names[:90], names[90:]) if linking else table_of(names)
    assert pairs(table, reach=0) < pairs(table, reach=reach, k=2, floor=0.25) == expected


def test_equal_values_are_always_paired():
    names = phrases(100)
    assert pairs(table_of(names, names), reach=0, threshold=-0.5, largest=1) == {(n, n + 100) for n in range(100)}


def test_it_keeps_the_contract():
    check_plugin("blocker", "span")
