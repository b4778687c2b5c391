import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barm_review.browser.marking import marked, shared


def written(value, other):
    forms = {"": "{}", "near": "({})", "differs": "[{}]"}
    return "".join(forms[kind].format(text) for text, kind in marked(value, other))


@pytest.mark.parametrize(
    ("value", "other", "expected"),
    [
        ("Fairbrass, LEONOR", "Leonor Fairbrass", "Fairbrass, LEONOR"),
        ("Kindling Season (Paperback)", "Kindling Season", "Kindling Season ([Paperback])"),
        ("Jon Smyth", "Jon Smith", "Jon (Sm)[y](th)"),
        ("Ostrel Shipping Ltd", "Ostrel", "Ostrel [Shipping Ltd]"),
        ("Volume 1", "Volume 2", "Volume [1]"),
        ("Darfur", "Darfour", "(Darfur)"),
        ("北京大学医院", "北京大学学院", "(北京大学)[医](院)"),
        ("Anything", "", "Anything"),
    ],
)
def test_what_is_marked(value, other, expected):
    assert written(value, other) == expected


def test_several_values_share_the_words_that_most_of_those_present_have():
    assert shared(["Hull House", "HULL Center Center", "", "", "Hull house annex"]) == "house hull"


@settings(derandomize=True, deadline=None, database=None)
@given(*[st.text("abİßẞ1 -<北", max_size=20)] * 2)
def test_the_pieces_are_the_whole_value(value, other):
    assert "".join(text for text, _ in marked(value, other)) == value
