"""What a program did to a value when it saved it is undone before the value is compared."""

import html
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import ean, isbn

from barm_auto.priors import KINDS
from barm_auto.spellings import standardise
from barm_core import OR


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


items = st.lists(st.text("ab \xa0é한'\"\\,[]", max_size=5).map("x{}z".format), min_size=1, max_size=3)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(items, st.sampled_from([json.dumps, repr, list, lambda items: html.escape("; ".join(items))]))
def test_any_list_is_read_as_its_items(items, spell):
    assert standard("label", spell(items)) == ["; ".join(items)]


@pytest.mark.parametrize(
    ("kind", "spellings", "expected"),
    [
        ("title", ["Rice 0.5kg", "rice 500 g", "Rice .5 Kilos", "rice 0,5kg", "rice 1/2 kg"], "rice 500g"),
        ("title", ["Oil 1,000 ml", "oil 1.0L", "oil 100cl"], "oil 1l"),
        ("title", ["KX-1000g 2 in 1"], "kx-1000g 2 in 1"),
        ("identifier", ["10.5555/AB.1", "doi: 10.5555/ab.1.", "https://dx.doi.org/10.5555%2Fab.1"], "10.5555/ab.1"),
        ("identifier", ["0-306-40615-2", "ISBN 978-0-306-40615-7", "0306406152 (pbk.)"], "306406152"),
        ("identifier", ["9780306406157 0306406152", "0306406152; 9780306406157"], "306406152"),
        ("identifier", ["0000-0002-1825-0097", "https://orcid.org/0000-0002-1825-0097/"], "218250097"),
        ("identifier", ["CHE-116.281.710 MWST", "116281710"], "116281710"),
        ("identifier", ["NL 8043.93.655.B01", "804393655B01"], "804393655b01"),
        ("identifier", ["SC123456"], "sc123456"),
        ("issn", ["0030-6002 (Print)\n1573-497X", "0030-6002 1573-497x"], f"306002{OR}1573497x"),
        ("link", ["https://www.nmes.example/", "NMES.example/index.html", "nmes.example?utm_source=a"], "nmes.example"),
        ("email", ["Ann Lee <ann@x.org>", "mailto:ann@x.org", "ann@x.org; none@x.org"], "ann@x.org"),
        ("phone", ["202-555-0141/303-555-0188", "(202) 555-0141, cell: 303 555 0188"], f"2025550141{OR}3035550188"),
        ("country", ["US", "USA", "U.S.A.", "The United States of America", "États-Unis"], "united states 840"),
        ("country", ["KR", "Korea, Republic of", "South Korea", "Südkorea"], "south korea 410"),
        ("country", ["Atlantis"], "atlantis"),
        ("region", ["CA", "Calif.", "California", "US-CA"], "ca"),
        (
            "organisation",
            ["Quarle Int'l Mfg. Co.", "Quarle International Manufacturing"],
            "quarle international manufacturing",
        ),
        ("organisation", ["株式會社 藤澤商會", "藤沢商会（株）"], "藤泽商会"),
        ("address", ["銀座二十三丁目十番", "銀座２３丁目１０番"], "银座23丁目10番"),
        ("person_name", ["Ann Lee (deceased)"], "ann lee (deceased)"),
        ("given_name", ["Edward (Ned)", 'Edward "Ned"'], f"edward{OR}ned"),
        ("birth_date", ["17/03/45", "17 Mar 45"], "1945-03-17"),
        ("point", ["51.50, -0.13", "POINT(-0.13 51.50)"], "51.5 -0.13"),
        ("pages", ["4853-63", "pp. 4853--4863"], "4853"),
        ("volume", ["Suppl. 1", "1)", "01-Mar"], None),
    ],
)
def test_the_usual_spellings_of_a_value_become_one(kind, spellings, expected):
    assert set(standard(kind, *spellings)) == {expected}


def test_isbns_convert_as_stdnum_converts_them():
    bodies = [f"978{number:09}" for number in np.random.default_rng(0).integers(10**9, size=300)]
    long = [body + ean.calc_check_digit(body) for body in bodies]
    assert standard("identifier", *long) == standard("identifier", *map(isbn.to_isbn10, long))


@pytest.mark.parametrize("kind", sorted(KINDS))
def test_every_kind_copes_with_nothing_and_with_junk(kind):
    assert standardise(kind, pl.Series([], dtype=pl.String)).dtype == pl.String
    junk = [
        None,
        "",
        OR,
        f"a{OR}",
        "(",
        '""',
        "@ @",
        "1,2,3 kg",
        "0 g",
        "1/1 l",
        "\0 5kg",
        "née ",
        "a aka ",
        "%ff 10.5555/%",
    ]
    assert [standardise(kind, pl.Series([value], dtype=pl.String))[0] for value in junk] == standard(kind, *junk)
