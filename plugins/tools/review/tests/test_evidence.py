import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_review.evidence import Evidence

NAMES = list("abcde")
TABLE = barm.Table.of({name: ["x", "y"] for name in NAMES}, kinds={"a": "given_name", "b": "surname"})
SIMILARITIES = st.lists(st.floats(0, 1, width=32) | st.just(math.nan), min_size=5, max_size=5)
quick = settings(derandomize=True, deadline=None, database=None, max_examples=40)


def weigh(log_odds, values, columns=None):
    """The evidence under a matcher whose log odds are this function of the similarities, with 0 where missing."""
    columns = columns or [barm.Column("likeness", (name,)) for name in NAMES]
    pair = barm.MatchingMatrix([values], tuple(columns), barm.PositioningMatrix(TABLE, [0], [1]))
    matcher = SimpleNamespace(predict=lambda m: barm.probability(log_odds(*np.nan_to_num(m.values.T.astype(float)))))
    return Evidence.of(pair, SimpleNamespace(matcher=matcher, calibration=barm.Calibration((1.0,))))


def shapley(log_odds, values):
    """By the definition: over every order."""
    totals, values = np.zeros(5), np.nan_to_num(values)
    for order in itertools.permutations(range(5)):
        known = np.zeros(5)
        for place in order:
            before = log_odds(*known)
            known[place] = values[place]
            totals[place] += log_odds(*known) - before
    return totals / 120


def in_pairs(a, b, c, d, e):
    return -2 + 3 * a - b + 4 * a * c - 2 * d * e


def tree(a, b, c, d, e):
    return np.where(a > 0.5, np.where((b > 0.3) & (c > 0.3), 4.0, 1.0), np.where(d + e > 1, -1.0, -3.0))


@quick
@given(SIMILARITIES)
def test_weights_are_the_shapley_values(values):
    assert [term.weight for term in weigh(in_pairs, values).terms] == pytest.approx(shapley(in_pairs, values), abs=1e-6)
    assert [term.weight for term in weigh(tree, values).terms] == pytest.approx(shapley(tree, values), abs=0.35)


@quick
@given(SIMILARITIES, st.sampled_from([in_pairs, tree]))
def test_terms_lead_from_the_start_to_the_score_and_missing_adds_nothing(values, log_odds):
    evidence = weigh(log_odds, values)
    assert evidence.start == pytest.approx(log_odds(*np.zeros(5)))
    assert evidence.log_odds == pytest.approx(log_odds(*np.nan_to_num(values)), abs=1e-6)
    assert [term.missing for term in evidence.terms] == [math.isnan(value) for value in values]
    assert all(term.weight == 0 for term in evidence.terms if term.missing)


def test_comparisons_are_gathered_by_column():
    read = [("surname", "ab"), ("given_name", "ab"), ("whole", "abcde"), ("street", "de"), ("number", "de")]
    columns = [barm.Column(measure, tuple(names)) for measure, names in read]
    evidence = weigh(lambda a, b, c, d, e: a + 2 * b + 3 * c + 4 * d - 5 * e, [1] * 5, columns)
    found = [(term.name, round(term.weight, 6)) for term in evidence.terms]
    assert found == [("a", 2), ("b", 1), ("d + e", -1), ("Columns together", 3)]


def test_other_candidates_lead_on_to_the_written_score():
    evidence = weigh(in_pairs, [1, 0, 1, 0, 0]).after_competition(0.5)
    assert (evidence.terms[-1].name, evidence.terms[-1].weight) == ("Other candidates", pytest.approx(-5))
    assert evidence.score == pytest.approx(0.5)


def test_what_labels_taught_is_one_term_and_the_terms_give_the_score():
    names = [f"{thing} {edition}" for thing in ("Atlas Maker", "Ledger Pro", "Paint Box") for edition in ("x", "y")]
    result = barm.dedupe(
        {"id": list("abcdef"), "name": names}, labels={"left_id": ["a"], "right_id": ["b"], "label": [0]}
    )
    matching = result.comparer.matching(result.blocking[[result.resolution.pairwise.argmax()]])
    evidence = Evidence.of(matching, result.model)
    assert (evidence.terms[-1].name, evidence.terms[-1].weight < 0) == ("Your labels", True)
    assert evidence.score == pytest.approx(result.resolution.pairwise.max(), abs=1e-4)
