import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_review.marking import marked, means_the_same, shared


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
        ("1984-03-04", "1984-04-03", "(1984-0)[3](-0)[4]"),
        ("1984/03/04", "1984-03-04", "1984/03/04"),
        ("2013-03-04", "2013", "(2013)[-03-04]"),
        ("-250", "250", "[-](250)"),
        ("AB-250", "AB 250", "AB-250"),
        ("C++", "C#", "[C++]"),
        ("किरण कुमार", "कीरण कुमार", "[कि](रण) कुमार"),
        ("Anything", "", "Anything"),
    ],
)
def test_what_is_marked(value, other, expected):
    assert written(value, other) == expected


def test_a_phone_or_date_is_not_marked_for_the_way_that_it_is_written():
    people = {
        "name": ["Orla Venn", "Orla Ven", "Ivo Lund"],
        "phone": ["020 7946 0018", "(020)79460018", "020 7946 0019"],
    }
    table = barm.Job.of(people | {"born": ["1984-03-04", "4 March 1984", "1984-04-03"]}).table
    one, same, other = table.members["row"]
    for column in ("phone", "born"):
        assert means_the_same(table, column, one, [same])
        assert not means_the_same(table, column, one, [other])


def test_several_values_share_the_words_that_most_of_those_present_have():
    assert shared(["Hull House", "HULL Center Center", "", "", "Hull house annex"]) == "house hull"


@settings(derandomize=True, deadline=None, database=None)
@given(*[st.text("abİßẞ1 -<北", max_size=20)] * 2)
def test_the_pieces_are_the_whole_value(value, other):
    assert "".join(text for text, _ in marked(value, other)) == value
