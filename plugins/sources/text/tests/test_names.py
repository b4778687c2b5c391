import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_core.testing import check_plugin

MEASURES = ["same_name", "name_variant", "short_name", "name_conflict", "acronym"]
WORDS = ["Mr", "Mrs", "J.", "John", "Jon", "Jo", "of", "South", "JS", "Smith", "Smyth", "II", "Ltd", "7", "s", ","]


def score(measure, one, other, type_=None, count=1, **options):
    table = barm.Table.of({"name": [one, other], "type": [type_] * 2, "count": [count] * 2})
    compare = barm.load("value matcher", measure, types="type", **options).prepare(table, ("name",), barm.Statistics())
    there, back = compare(np.array([0, 1], np.int32), np.array([1, 0], np.int32))
    assert there == pytest.approx(back, nan_ok=True)
    return there


@pytest.mark.parametrize("measure", MEASURES)
def test_a_measure_keeps_the_contract(measure):
    sample = {
        "name": ["UGE", "Union of Grain Exporters", "THA", "Tarsk Harbour Authority", "Tarsk Bank"],
        "n": list("abcde"),
    }
    check_plugin("value matcher", measure, sample=sample, skip=["same_elsewhere"])


def test_the_blocker_keeps_the_contract():
    check_plugin("blocker", "short_names", skip=["same_elsewhere"])


@pytest.mark.parametrize("measure", MEASURES)
@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(*[st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)] * 2)
def test_any_names_score_alike_both_ways_and_within_bounds(measure, one, other):
    assert not abs(score(measure, one, other) - 0.5) > 0.5


@pytest.mark.parametrize(
    ("one", "other", "type_", "same"),
    [
        ("Al Qaïda", "AL-QAIDA", None, 1),
        ("The Ostrel Co., Ltd.", "Ostrel's", None, 1),
        ("M. le général Quenby, ministre de la guerre", "Quenby", "PER", 1),
        ("Vel¬mour", "Velmour", None, 1),
        ("Владимир", "Vladimir", None, 1),
        ("General Motors", "Motors", "ORG", 0),
        ("Mr Smith", "Mrs Smith", "PER", 0),
    ],
)
def test_same_name(one, other, type_, same):
    assert score("same_name", one, other, type_) == same


def test_an_edit_costs_by_what_it_changes():
    assert score("name_variant", "Darfur", "Darfour") == pytest.approx(1 - 0.1 / 1.8)
    assert score("name_variant", "Tehran", "Teheran") == pytest.approx(1 - 0.4 / 1.8)
    assert score("name_variant", "Zambia", "Gambia") == pytest.approx(1 - 1 / 1.8)
    assert score("name_variant", "Zambia", "Gambia", count=4, counts="count") == 0
    assert score("name_variant", "Charles XI", "Charles XII") == 0


def test_a_person_is_cut_to_a_surname_and_a_company_to_its_start():
    assert score("short_name", "Ada Quenby", "Quenby", "PER") > score("short_name", "Ada Quenby", "Ada", "PER") > 0
    assert score("short_name", "Tarsk Bank", "Tarsk", "ORG") > score("short_name", "Bank of Tarsk", "Tarsk", "ORG") > 0
    assert score("short_name", "A. Quenby", "Quenby, Ada") > 0.8
    assert score("short_name", "Africa", "South Africa") == score("short_name", "Ada Quenby", "Ola Quenby") == 0


@pytest.mark.parametrize(
    ("one", "other", "agrees"),
    [
        ("South Africa", "South America", 0),
        ("Africa", "South Africa", 0),
        ("Boeing 737", "Boeing 747", 0),
        ("Lugovoi", "Andreï Lougovoi", 1),
        ("Bank of Indo-China", "Bank of Indochina", 1),
        ("IMF", "International Monetary Fund", 1),
    ],
)
def test_name_conflict(one, other, agrees):
    assert score("name_conflict", one, other) == agrees


@pytest.mark.parametrize(
    ("short", "long", "expected"),
    [
        ("ONU", "Organisation des Nations unies", 1),
        ("DoD", "Department of Defense", 1),
        ("DOD", "Department of Defense", 1),
        ("U.N.", "United Nations", 0.8),
        ("GEC", "General Electric Co", 0.75),
        ("VW", "Volkswagen", 0.5),
        ("Fla.", "Florida", 0.5),
        ("U.S.", "U.S. Trade Representative", 0),
        ("GAF", "Garo Armen", 0),
        ("Who", "World Health Organization", 0),
    ],
)
def test_acronym(short, long, expected):
    assert score("acronym", short, long) == pytest.approx(expected)


def test_a_crowded_word_pairs_only_within_a_document():
    names = ["Smith", "Ada Smith", "Ola Smith", "Una Smith", "UGE", "Union of Grain Exporters"]
    table = barm.Table.of(pl.DataFrame({"name": names, "in": [["1"], ["1", "2"], ["3"], ["4"], ["5"], ["6"]]}))
    pairs = barm.load("blocker", "short_names", attributes="name", documents="in", largest=2).block(table)
    assert list(zip(pairs.left, pairs.right, strict=True)) == [(0, 1), (4, 5)]
