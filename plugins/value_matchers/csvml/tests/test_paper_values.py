"""The paper's rules for titles, numbers and dates, and what holds for all of its measures."""

import functools
import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_csvml import Goodness, goodness

MEASURES = ["person_name", "author_list", "title", "number", "date"]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=30)


def table_of(values):
    return barm.Table.of({"value": pl.Series(values, dtype=pl.String)})


def square(measure, table, statistics=None, **options):
    compare = barm.load("value matcher", measure, **options).prepare(table, ("value",), statistics or barm.Statistics())
    left, right = np.indices((len(table),) * 2, np.int32)
    return compare(left.ravel(), right.ravel()).reshape(left.shape)


@pytest.mark.parametrize(
    ("measure", "values", "options", "expected"),
    [
        ("title", ["Journal of psychosomatic research", "J-Psychosom-Res"], {}, 1),
        ("title", ["Journal of psychosomatic research", "J-Psychosom-Res"], {"over": "both"}, 1),
        ("title", ["Java", "Java Programming"], {}, 1),
        ("title", ["Java", "Java Programming"], {"over": "both"}, 2 / 3),
        ("title", ["J", "Java"], {}, 1),
        ("title", ["J", "Java"], {"shortest_prefix": 2}, 0),
        ("title", ["J", "J"], {"shortest_prefix": 2}, 1),
        ("title", ["Volume 1", "Vol 10"], {}, 1),
        ("title", ["Volume 1", "Vol 10"], {"exact_numbers": True}, 0.5),
        ("title", ["Data Mining", "Mining Data"], {}, 0.5),
        ("title", ["The Stand", "The Road"], {}, 0),
        ("title", ["The Stand", "The Road"], {"stop_words": []}, 0.5),
        ("title", ["Der Prozess", "Der Bau"], {"stop_words": ["DER"]}, 0),
        ("title", ["The The", "The And"], {}, 0.5),
        ("title", ["Java", None], {}, np.nan),
        ("number", ["$30", "$20", "$10", "$50"], {}, 0.75),
        ("number", ["1.000,5", "-999,5", "3.000,5"], {}, 0.5),
        ("number", ["7", "7.0"], {}, 1),
        ("number", ["7", "n/a"], {}, np.nan),
        ("number", ["1", "2", "5", "1e999"], {}, 0.75),
        ("date", ["Jan 1, 2005", "Feb 2005", "Jan 1, 2001", "Jan 1, 2011"], {}, 119 / 120),
        ("date", ["25 July 2006", "1997", "2017-03"], {}, 1 - 9 / 20),
        ("date", ["2004-02-28", "2004-03-01", "2004-03-09"], {}, 1 - 2 / 10),
        ("date", ["1969-12-31", "1970-01", "1969-09-30"], {}, 1 - 1 / 4),
        ("date", ["2005", "2005-12-31", "2005-03-01"], {}, 1),  # in years, the range is 0
        ("date", ["2005-02-30", "2005-02-01", "2005-03-09"], {}, 1),
        ("date", ["2005-13-01", "2005-02-01", "2007"], {}, 1),
        ("date", ["2005", "soon"], {}, np.nan),
    ],
)
def test_the_first_two_values(measure, values, options, expected):
    assert square(measure, table_of(values), **options)[0, 1] == pytest.approx(expected, nan_ok=True)


_titles = st.lists(st.text("bc", min_size=1, max_size=3), min_size=1, max_size=6).map(tuple)


@seeded
@given(_titles, _titles)
def test_title_equals_the_recursive_definition(first, second):
    @functools.cache
    def common(one, other):
        if not one or not other:
            return 0
        match = one[0].startswith(other[0]) or other[0].startswith(one[0])
        return max(match + common(one[1:], other[1:]), common(one[1:], other), common(one, other[1:]))

    ours = square("title", table_of([" ".join(first), " ".join(second)]))[0, 1]
    assert ours == pytest.approx(common(first, second) / min(len(first), len(second)))


@pytest.mark.parametrize(
    ("measure", "fitted", "values", "expected"),
    [
        ("number", ["10", "50"], ["30", "90"], 0.5),
        ("number", ["10", "50"], ["-5", "90"], 0),
        ("number", ["10", "10"], ["10", "11"], 0),
        ("number", ["10", "10"], ["11", "11"], 1),
        ("number", [None], ["10", "11"], 0),
        ("date", ["2001-01-01", "2011-01-01"], ["2006", "2030-05-05"], 0.5),
        ("date", ["2001-01-01", "2001-06-01"], ["2001", "2002"], 0),
    ],
)
def test_a_model_keeps_its_range(measure, fitted, values, expected):
    square(measure, table_of(fitted), statistics := barm.Statistics())
    model = barm.Statistics.restore(statistics.dump())
    assert square(measure, table_of(values), barm.Statistics().guided_by(model))[0, 1] == expected


@pytest.mark.parametrize("measure", MEASURES)
def test_a_partition_scores_as_the_whole_table_does_to_the_last_bit(measure):
    values = ["Bob Kay", "2001-05", "R. Kay, Al Wu", "17", None, "1999-02-03", "Robert Kay; A Wu", "2001", "3.5", "Kay"]
    table, counted = table_of(values), [barm.Statistics(), barm.Statistics()]
    rows = np.arange(len(table), dtype=np.int32)
    for part, statistics in zip([rows[:4], rows[4:]], counted, strict=True):
        square(measure, table.take(part), statistics)
    some = rows[[1, 2, 3, 6, 7, 9]]
    partition = square(measure, table.take(some), counted[0] + counted[1])
    np.testing.assert_array_equal(partition, square(measure, table)[np.ix_(some, some)])


_PIECES = [*' ,;.-/()"&\n\0é王Жß', "and", "van", "Jr", "Dr", "Bob", "J", "ng", "(Ed)", "&amp;", "1", "2001", "May"]


@pytest.mark.parametrize("measure", MEASURES)
@seeded
@given(st.lists(st.none() | st.lists(st.sampled_from(_PIECES), max_size=8).map("".join), max_size=12))
def test_any_text_gives_symmetric_scores_within_bounds(measure, values):
    scores = square(measure, table_of(values))
    assert scores.dtype == np.float32
    assert not ((scores < 0) | (scores > 1)).any()
    assert np.isnan(scores[[value is None for value in values]]).all()
    np.testing.assert_array_equal(scores, scores.T)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("rows", [0, 1, 2])
def test_a_column_with_no_values(measure, rows):
    assert np.isnan(square(measure, table_of([None] * rows))).sum() == rows**2


@pytest.mark.parametrize(
    ("apc", "anc", "hm"),
    [
        (0.974, 0.640, 0.772),
        (0.983, 0.664, 0.793),
        (0.984, 0.657, 0.788),
        (0.979, 0.989, 0.984),
        (0.984, 1.0, 0.992),
        (0.994, 1.0, 0.997),
        (0, 0, 0),
    ],
)
def test_the_harmonic_means_of_table_8(apc, anc, hm):
    assert round(goodness([apc, 1 - anc], [True, False]).hm, 3) == hm


def test_goodness_leaves_out_missing_scores_and_labels():
    assert goodness([1, 0.5, np.nan, 0.25, np.nan, 1], [1, 1, 1, 0, 0, np.nan]) == Goodness(0.75, 0.75)


def test_goodness_is_missing_where_a_class_is_empty():
    found = goodness([0.5, np.nan], [1, 0])
    assert found.apc == 0.5
    assert math.isnan(found.anc)
    assert math.isnan(found.hm)


@pytest.mark.parametrize(
    ("scores", "labels", "cause"), [([-2], [1], "from 0 to 1"), ([1], [1, 0], "per pair"), ([1], [2], "label")]
)
def test_goodness_refuses_what_it_cannot_judge(scores, labels, cause):
    with pytest.raises(barm.BarmError, match=cause):
        goodness(scores, labels)
