import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
import barm_textkit as textkit

NO_DATE = (None, None, None)


def dates(*texts, statistics=None):
    return textkit.parse_dates(pl.Series("column", texts, dtype=pl.String), statistics).rows()


def numbers(*texts, statistics=None):
    return textkit.parse_numbers(pl.Series("column", texts, dtype=pl.String), statistics).to_list()


@pytest.mark.parametrize(
    "spelling",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y. %m. %d.", "%Y年%m月%d日", "%Y년 %m월 %d일"],
        *["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%d %B %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%Y %b %d"],
        *["%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%A, %B %d, %Y", "%a, %d %b %Y %H:%M:%S +0100"],
        *["%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S UTC %Y"],
    ],
)
def test_dates_come_back_as_they_were_formatted(spelling):
    hours = np.random.default_rng(0).integers(99 * 365 * 24, size=200).tolist()
    times = [datetime.datetime(1950, 1, 1) + datetime.timedelta(hours=hour) for hour in hours]
    assert dates(*(time.strftime(spelling) for time in times)) == [time.timetuple()[:3] for time in times]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1er février 2003", (2003, 2, 1)),
        ("3. März 1999", (1999, 3, 3)),
        ("5 de mayo de 1862", (1862, 5, 5)),
        ("4th of July 1776", (1776, 7, 4)),
        ("Sept. 2003", (2003, 9, None)),
        ("2003-04", (2003, 4, None)),
        ("1987-00-00", (1987, None, None)),
        ("c. 1850", (1850, None, None)),
        ("1999.0", (1999, None, None)),
        ("'98", (1998, None, None)),
        ("2003-02-31", (2003, 2, 31)),
        ("01/02/2003", (2003, 1, 2)),
        ("01.02.2003", (2003, 2, 1)),
        *[(text, NO_DATE) for text in ["0000-00-00", "0001-01-01", "00/00/00", "01/01/0001", "soon", "", None]],
    ],
)
def test_single_dates(text, expected):
    assert dates(text) == [expected]


def test_a_date_that_proves_its_own_order_keeps_it():
    assert dates("25/12/2003", "26/12/2003", "12/27/2003", "01/02/2003")[2:] == [(2003, 12, 27), (2003, 2, 1)]


@pytest.mark.parametrize("signs", [",.", ".,", " ,", "\u202f,", "'.", "’.", ["", "."], ["", ","]])
@pytest.mark.parametrize("frame", ["{}", "${}", "{} €", "USD {}", "{}kg"])
def test_numbers_come_back_as_they_were_formatted(signs, frame):
    random = np.random.default_rng(0)
    amounts = (random.normal(size=100) * 10.0 ** random.integers(11, size=100)).round(2).tolist()
    local = str.maketrans(dict(zip(",.", signs, strict=True)))
    assert numbers(*(frame.format(f"{amount:,.2f}".translate(local)) for amount in amounts)) == amounts


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1,234", "5.5"], [1234, 5.5]),
        (["1,234", "1.234", "5,5"], [1.234, 1234, 5.5]),
        (["12,50", "12.50", "9.99"], [12.5, 12.5, 9.99]),
        (["1,5", "2,5", "12.50", "1.5e3", "1234.567"], [1.5, 2.5, 12.5, 1500, 1234.567]),
        (["-$5", "\u22125", ".5", "Rs. 1,23,456"], [-5, -5, 0.5, 123456]),
        (["($1,234.50)", "$(5)"], [-1234.5, -5]),
        (["3 to 5", "12 x 100", "none", "1e999", "", None], [None] * 6),
    ],
)
def test_columns_of_numbers(texts, expected):
    assert numbers(*texts) == expected


@pytest.mark.parametrize(
    ("parse", "open_value", "proof", "expected"),
    [(dates, "01/02/2003", "25/12/2003", (2003, 2, 1)), (numbers, "1,234", "5,5", 1.234)],
)
def test_a_proof_in_one_partition_holds_in_another(parse, open_value, proof, expected):
    first, second = barm.Statistics(), barm.Statistics()
    assert parse(open_value, statistics=first) != [expected]
    parse(proof, statistics=second)
    assert parse(open_value, statistics=first + second) == [expected]


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(st.lists(st.none() | st.text() | st.text("0123٣ -/.,:e\0\n")))
def test_any_text_gives_a_row_each(texts):
    assert len(dates(*texts)) == len(numbers(*texts)) == len(texts)


@pytest.mark.parametrize(
    ("parse", "texts", "expected"),
    [
        (textkit.parse_dates, ["01/02/2003", "25/12/2003", "12/26/2003", "12/27/2003"], (2003, 2, 1)),
        (textkit.parse_numbers, ["1,234", "5,5", "6.5", "7.5"], (1.234,)),
    ],
)
def test_a_value_has_as_much_say_as_it_has_rows(parse, texts, expected):
    assert pl.DataFrame(parse(pl.Series(texts))).row(0) != expected
    assert pl.DataFrame(parse(pl.Series(texts), counts=np.array([1, 3, 1, 1]))).row(0) == expected


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    st.lists(st.dates(datetime.date(1500, 1, 1), datetime.date(2099, 12, 31)), max_size=6),
    st.sampled_from(["{d}_{m}_{y}", "{m}_{d}_{y}", "{d:02}_{m:02}_{y}", "{m:02}_{d:02}_{y}", "{y}_{m}_{d}"]),
    st.sampled_from("/.- "),
    st.sampled_from(["", " 00:00:00", "T09:30:00Z", " 9:30 PM"]),
)
def test_one_date_that_proves_the_order_decides_its_column(days, order, gap, time):
    days = [*days, datetime.date(2003, 12, 25)]
    written = (order.format(d=day.day, m=day.month, y=day.year).replace("_", gap) + time for day in days)
    assert dates(*written) == [day.timetuple()[:3] for day in days]


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    st.lists(st.decimals(-(10**9), 10**9, places=3), max_size=6),
    st.sampled_from([",.", ".,", " ,", "'.", ["", "."], ["", ","]]),
    st.sampled_from(["{}", "£{}", "{} €", "CHF {}", " {} "]),
)
def test_one_number_that_proves_the_decimal_sign_decides_its_column(amounts, signs, frame):
    amounts, local = [*amounts, 2.5], str.maketrans(dict(zip(",.", signs, strict=True)))
    written = (frame.format(f"{amount:,}".translate(local)) for amount in map(float, amounts))
    assert numbers(*written) == list(map(float, amounts))
