import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import barm_core as barm
from barm_core import Rivals, components

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=50)
ONE = barm.Table.of({"name": list("abcdefgh")})
TWO = barm.Table.of({"name": list("abc")}, {"name": list("defgh"), "year": list("12345")})
some_pairs = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=30)


def blocking(table, pairs):
    return barm.BlockingMatrix.from_pairs(table, [a for a, _ in pairs], [b for _, b in pairs])


def listed(matrix):
    return list(zip(matrix.left.tolist(), matrix.right.tolist(), strict=True))


def test_a_column_that_a_source_lacks_is_missing_there():
    assert TWO.values["year"].to_list() == [None] * 3 + list("12345")
    assert TWO.text("name", "year").to_list()[2:4] == ["c", "d 1"]


@seeded
@given(some_pairs, some_pairs)
def test_blocking_matrices_are_sets_of_unordered_pairs(some, others):
    def as_set(pairs):
        return {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}

    one, other = blocking(ONE, some), blocking(ONE, others)
    assert listed(one | other) == sorted(as_set(some) | as_set(others))
    assert listed(one - other) == sorted(as_set(some) - as_set(others))
    across = sorted((a, b) for a, b in as_set(some) if a < 3 <= b)
    assert listed(blocking(TWO, some)) == across
    assert np.argwhere(blocking(TWO, some).sparse.toarray()).tolist() == [[a, b - 3] for a, b in across]


@seeded
@given(some_pairs, st.integers(1, 3), st.randoms(use_true_random=False))
def test_margins_agree_with_sorting_each_records_other_scores(pairs, rank, rng):
    matrix = blocking(ONE, pairs)
    scores = np.array([rng.choice([np.nan, 0.1, 0.3, 0.3, 0.7, 1]) for _ in range(len(matrix))], np.float32)

    def rival(row, own):
        others = [s for k, (pair, s) in enumerate(zip(listed(matrix), scores, strict=True)) if row in pair and k != own]
        return sorted([s for s in others if s > 0.25] + [0.25] * rank, reverse=True)[rank - 1]

    expected = [scores[k] - max(rival(a, k), rival(b, k)) for k, (a, b) in enumerate(listed(matrix))]
    margin, free = barm.Margin(rank, 0.25), barm.Constraints()
    found = Rivals.among(matrix, scores, margin, free).margins(matrix, scores, margin, free)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_priors_add_up_and_missing_is_no_evidence():
    columns = (
        barm.Column("m", ("name",), prior=barm.Prior(0.2, 4, 2)),
        barm.Column("n", ("name",), prior=barm.Prior(0.5, 1, 8)),
    )
    values = [[1, 0], [0.6, np.nan], [0.1, 0.5], [np.nan, np.nan]]
    matching = barm.MatchingMatrix(values, columns, barm.PositioningMatrix(ONE, [0] * 4, [1, 2, 3, 4]), -1)
    np.testing.assert_allclose(matching.prior_log_odds(), [-5, 1, -2, -1], atol=1e-6)


def test_matches_include_pairs_that_were_never_compared():
    resolution = barm.ResolutionMatrix(blocking(ONE, [(0, 1), (1, 2), (2, 3)]), np.ones(3), [0, 0, 0, 3, 4, 5, 6, 7])
    assert resolution.matched.tolist() == [True, True, False]
    assert listed(resolution.matches) == [(0, 1), (0, 2), (1, 2)]


@pytest.mark.parametrize(
    ("build", "complaint"),
    [
        (lambda: barm.PositioningMatrix(ONE, [0], [8]), "outside the table"),
        (lambda: barm.PositioningMatrix(ONE, [0, 1], [2]), "as many"),
        (lambda: barm.BlockingMatrix(ONE, [0, 0], [1, 1]), "each pair once"),
        (lambda: barm.BlockingMatrix(TWO, [0], [1]), "each pair once"),
        (lambda: blocking(ONE, []) | blocking(TWO, []), "of one table"),
        (
            lambda: barm.MatchingMatrix([[1.5]], (barm.Column("m", ("name",)),), blocking(ONE, [(0, 1)])),
            "outside 0 to 1",
        ),
        (lambda: barm.MatchingMatrix([[1, 1]], (barm.Column("m", ("name",)),), blocking(ONE, [(0, 1)])), "per column"),
        (lambda: barm.ResolutionMatrix(blocking(ONE, []), np.empty(0), [1] * 8), "first row"),
        (lambda: barm.ResolutionMatrix(blocking(ONE, []), np.empty(0), [0, 0, 1, 3, 4, 5, 6, 7]), "belong"),
    ],
)
def test_a_matrix_checks_itself(build, complaint):
    with pytest.raises(barm.BarmError, match=complaint):
        build()


def test_a_saved_matrix_refuses_other_tables(tmp_path):
    blocking(TWO, [(0, 3), (2, 7)]).save(tmp_path / "b")
    assert listed(barm.BlockingMatrix.load(tmp_path / "b", TWO)) == [(0, 3), (2, 7)]
    with pytest.raises(barm.BarmError, match="other records or ids"):
        barm.BlockingMatrix.load(tmp_path / "b", ONE)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=40))
def test_components_are_those_of_scipy(pairs):
    left, right = np.array(pairs, np.int32).reshape(-1, 2).T
    labels = connected_components(coo_array((np.ones(len(left)), (left, right)), shape=(30, 30)), directed=False)[1]
    assert components(30, left, right).tolist() == [labels.tolist().index(label) for label in labels]
