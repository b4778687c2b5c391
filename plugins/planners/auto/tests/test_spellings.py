"""What a program did to a value when it saved it is undone before the value is compared."""

import html
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barm_auto.spellings import standardise


def standard(kind, *values):
    return standardise(kind, pl.Series(values)).to_list()


@pytest.mark.parametrize(
    ("kind", "saved", "clean"),
    [
        ("label", "Lud&#228;scher &amp; Ren&eacute;e&#x2019;s", "Ludäscher & Renée’s"),
        ("label", "Ren&amp;eacute;e", "Renée"),
        ("postcode", "2134.0", "02134"),
        ("postcode", "2134,00", "02134"),
        ("code", '="007"', "007"),
        ("identifier", "9.780306406157e+12", "978-0-306-40615-7"),
        ("year", "1999,0", "1999"),
        ("birth_date", "30758", "1984-03-17"),
        ("price", "1.234,50 €", "$1,234.5"),
        ("authors", "['Orla Venn' 'Wu Zhao']", "Orla Venn; Wu Zhao"),
        ("authors", '{"Orla Venn",Zhao,NULL}', "Orla Venn; Zhao"),
        ("authors", ["Orla Venn", None, "n/a"], "Orla Venn"),
        ("phone", '["+1 202 555 0141", "202 555 0199"]', "202-555-0141; 202-555-0199"),
        ("phone", "[2025550141]", "202-555-0141"),
        ("email", ["ann@x.org", "a@y.org"], "ann@x.org; a@y.org"),
    ],
)
def test_a_saved_form_gives_the_clean_value(kind, saved, clean):
    assert standard(kind, saved) == standard(kind, clean) != [None]


@pytest.mark.parametrize(("kind", "saved"), [("identifier", "9.78031E+12"), ("phone", "4,47946E+11"), ("title", "[]")])
def test_what_says_nothing_is_missing(kind, saved):
    assert standard(kind, saved) == [None]


@pytest.mark.parametrize("text", ["[signed copy]", "['97] hits", "at&t; r&d;", "{a} and {b}"])
def test_other_brackets_and_ampersands_stay(text):
    assert standard("label", text) == [text]


def test_lists_of_free_text_stay_lists():
    assert standard("text", ["One", "Two"]) == [["One", "Two"]]


def test_rows_and_not_distinct_values_decide_the_order_of_a_date():
    dates = pl.Series(["01/02/2003", "25/12/2003", "12/26/2003", "12/27/2003"])
    assert standardise("date", dates, np.array([1, 3, 1, 1]))[0] == "2003-02-01"


items = st.lists(st.text("ab \xa0é青'\"\\,[]", max_size=5).map("x{}z".format), min_size=1, max_size=3)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(items, st.sampled_from([json.dumps, repr, list, lambda items: html.escape("; ".join(items))]))
def test_any_list_is_read_as_its_items(items, spell):
    assert standard("label", spell(items)) == ["; ".join(items)]
