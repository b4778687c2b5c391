import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import barm_core as barm


def score(name, one, other, attributes, **options):
    table = barm.Table.of(*({key: [value] for key, value in record.items()} for record in (one, other)))
    compare = barm.load("value matcher", name, **options).prepare(table, attributes, barm.Statistics())
    (forth,), (back,) = (compare(*np.array(rows, np.int32)) for rows in ([[0], [1]], [[1], [0]]))
    np.testing.assert_array_equal(forth, back)
    return forth


texts = st.text("abc1 ", min_size=1, max_size=70).filter(str.strip)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(texts, texts)
def test_a_value_scores_as_the_closest_of_all_substrings(value, text):
    word, host = value.replace(" ", "")[:62], text.replace(" ", "")
    spans = [host[start:end] for start in range(len(host)) for end in range(start, len(host) + 1)]
    expected = 1 - min(Levenshtein.distance(word, span) for span in spans) / len(word)
    one, other = {"brand": value, "title": None}, {"brand": None, "title": text}
    assert score("found_value", one, other, ("brand",), within=["title"]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("of", "expected"), [("better", 1), ("worse", 6 / 8)])
def test_a_code_is_found_however_it_is_punctuated(of, expected):
    one, other = {"title": "Casio EX-ZS10 camera"}, {"title": "Casio ex zs 10bk / exzs10bk"}
    assert score("found_code", one, other, ("title",), of=of) == pytest.approx(expected)


def test_without_a_code_there_is_no_evidence():
    assert np.isnan(score("found_code", {"title": "Casio camera 3"}, {"title": "Casio camera"}, ("title",)))


@pytest.mark.parametrize(
    ("other", "options", "found"),
    [
        ("print shop 22 upgrade", {"of": "better"}, True),
        ("print shop 22 upgrade", {"of": "worse"}, False),
        ("print shop 22 upgrade", {"digits": True}, True),
        ("print shop 220", {"digits": True, "of": "better"}, False),
        ("print shop 23", {}, True),
    ],
)
def test_a_word_that_the_other_record_lacks_costs_its_rarity(other, options, found):
    assert score("found_words", {"title": "Printshop 22"}, {"title": other}, ("title",), **options) == found


def test_prior_odds_add_up_what_each_part_says():
    prior = {"neutral": 0.5, "agreement": 3, "conflict": 2}
    parts = [{"plugin": "levenshtein", "attributes": [name], "prior": prior} for name in "abc"]
    one, other = {"a": "same", "b": "xxxx", "c": "known"}, {"a": "same", "b": "xyyy", "c": None}
    assert score("prior_odds", one, other, ("a", "b", "c"), parts=parts) == pytest.approx(3 - 2 / 2)
