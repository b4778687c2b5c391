"""The measures of the default plan."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_csvml.authors import SharedAuthors
from barm_csvml.dates import NearDate
from barm_csvml.name_parts import Generation, GivenName, Surname
from barm_csvml.numbers import Ratio

NAMES = ["John Smith", "Smith, J.", "Smith John", "Jon Smyth Jr", "Dr Mary Ann Lee III", "Jack", "Smith and Smyth"]
DATES = ["01/02/2003", "25/12/2003", "12/25/2003", "2003-02-01", "2003-01-02", "Feb 2003", "2003", "1903"]
NUMBERS = ["1,234", "1.234", "1234", "5,5", "5.5", "0", "-3", "1e999"]
ODD = [None, "?", "a\0b c", "李 明", "Иван Петров", "a " * 3000, "é" * 3000, ",", "Mr Jr"]
ALL = [(GivenName(), NAMES), (Surname(), NAMES), (Generation(), NAMES), (SharedAuthors(), NAMES)]
ALL += [(NearDate(), DATES), (Ratio(), NUMBERS)]


def square(measure, texts, statistics=None, kinds=("text",)):
    """Every row against every row. With several kinds, a row has a value for each."""
    names = tuple(f"column {place}" for place in range(len(kinds)))
    rows = [(text,) for text in texts] if len(kinds) == 1 else texts
    frame = pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")
    table = barm.Table.of(frame, kinds=dict(zip(names, kinds, strict=True)))
    left, right = np.indices((len(texts),) * 2, np.int32).reshape(2, -1)
    return measure.prepare(table, names, statistics or barm.Statistics())(left, right).reshape((len(texts),) * 2)


@pytest.mark.parametrize(
    ("measure", "one", "other", "expected"),
    [
        (GivenName(), "Dr. John Smith", "SMITH, John", 1),
        (GivenName(), "J. Smith", "John Smith", 0.62),
        (GivenName(), "Bill Gates", "William Gates", 0.8),
        (GivenName(), "Иван Петров", "Ivan Petrov", 1),
        (GivenName(), "John Smith", "Smith John", 0.9),
        (GivenName(), "Mary Smith", "John Smith", 0),
        (GivenName(), "Smith", "John Smith", np.nan),
        *[(GivenName(), f"John{gap}Smith", "John Smith", 1) for gap in "\t\n\u00a0\u3000"],
        (Surname(), "John\nSmith", "John Smith Jr.", 1),
        (Surname(), "Ana Garcia Lopez", "Ana Garcia", 0.9),
        (Surname(), "Ann Washington", "Ann Wasihngton", 8 / 9),
        (Generation(), "Al Gore, Jr.", "Al Gore II", 1),
        (Generation(), "Al Gore Jr", "Al Gore Sr", 0),
        (Generation(), "Al Gore Jr", "Al Gore", 0.4),
        (Generation(), "Al Gore", "Al Gore", np.nan),
        (Generation(), "Al Gore Jr", None, np.nan),
        (SharedAuthors(), "Meng, W. and Yu, C.T., Hernandez, M.", "M Hernandes; Dr W Meng et al", 1),
        (SharedAuthors(), "A. Aho, J. Ullman", "A. Aho, J. Hopcroft (eds)", 0.5),
        (SharedAuthors(), "Li, Y.", "Y. Li", 1),
        (SharedAuthors(), "王伟, 李小龙", "王伟", 1),
        (NearDate(), "3 Feb 1987", "1987-02-03", 1),
        (NearDate(), "1987-03-02", "1987-02-03", 0.9),
        (NearDate(), "3 Feb 37", "1937-02-03", 0.9),
        (NearDate(), "Feb 1987", "1987-02-03", 0.8),
        (NearDate(), "1987-02-08", "1987-02-03", 0.75),
        (NearDate(), "1987", "1987-02-03", 0.7),
        (NearDate(), "1987-02-14", "1987-02-03", 0.45),
        (NearDate(), "1987", "1988", 0.25),
        (NearDate(), "1987-11-14", "1987-02-03", 0.15),
        (NearDate(), "1955-11-14", "1987-02-03", 0),
        (NearDate(), "0000-00-00", "0000-00-00", np.nan),
        (Ratio(), "$1,000.00", "250", 0.25),
        (Ratio(), "12,50 €", "12.50", 1),
        (Ratio(), "-2", "-4", 0.5),
        (Ratio(), "-2", "2", 0),
        (Ratio(), "0", "2", 0),
        (Ratio(), "0", "0.0", 1),
        (Ratio(), "free", "2", np.nan),
    ],
)
def test_worked_examples(measure, one, other, expected):
    scores = square(measure, [one, other])
    assert [scores[0, 1], scores[1, 0]] == pytest.approx([expected] * 2, nan_ok=True)


def test_names_in_parts():
    rows, kinds = [("Mr John", "Smith"), ("Smith", "John"), ("John", None)], ("given_name", "surname")
    np.testing.assert_allclose(square(Surname(), rows[:2], kinds=kinds)[0], [1, 0.9])
    np.testing.assert_allclose(square(Surname(), rows[::2], kinds=kinds)[0], [1, np.nan])
    np.testing.assert_allclose(square(GivenName(), ["Mary Ann", "Mary"], kinds=kinds[:1])[0], [1, 0.9])


def test_two_columns_of_surnames_both_count():
    scores = square(Surname(), [("Garcia", "Lopez"), ("Martinez", "Lopez")], kinds=("surname", "surname"))
    assert scores[0, 1] < 0.5


@pytest.mark.parametrize(("measure", "usual"), ALL)
@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(data=st.data(), cut=st.integers(0, 6))
def test_scores_are_bounded_and_the_same_in_partitions(measure, usual, data, cut):
    texts = data.draw(st.lists(st.sampled_from(usual) | st.sampled_from(ODD), min_size=6, max_size=12))
    whole = square(measure, texts)
    assert not np.any((whole < 0) | (whole > 1))
    first, second = barm.Statistics(), barm.Statistics()
    square(measure, texts[:cut], first)
    square(measure, texts[cut:], second)
    np.testing.assert_array_equal(square(measure, texts[cut:], first + second), whole[cut:, cut:])


@pytest.mark.parametrize("measure", [measure for measure, _ in ALL])
@pytest.mark.parametrize("rows", [0, 1, 3])
def test_nothing_but_missing_values(measure, rows):
    assert np.isnan(square(measure, [None] * rows)).sum() == rows**2
