"""The measures of the default plan."""

import math
import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_simmetrics.digits import SharedCodes, SharedNumbers
from barm_simmetrics.overlap import SharedTrigrams, SharedWords
from barm_simmetrics.spelling import SameValue, Spelling

ALL = [SharedWords(), SharedTrigrams(), SharedTrigrams("shorter"), SameValue(), Spelling(), SharedNumbers()]
ALL += [SharedCodes()]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=30)
plain = st.lists(st.text("ab12", min_size=1, max_size=4), min_size=1, max_size=4).map(" ".join)
odd = st.sampled_from([None, "?", "a\0b", "李明 1234", "Иван", "x-100 ab12", "7 " * 3000, "é1" * 3000])


def square(measure, texts, statistics=None):
    """Every row against every row."""
    table = barm.Table.of(pl.DataFrame({"name": texts}, {"name": pl.String}))
    left, right = np.indices((len(texts),) * 2, np.int32).reshape(2, -1)
    return measure.prepare(table, ("name",), statistics or barm.Statistics())(left, right).reshape((len(texts),) * 2)


def trigrams(text):
    return set(re.findall("(?=(...))", f"#{text.replace(' ', '')}$"))


@pytest.mark.parametrize("over", ["both", "shorter"])
@pytest.mark.parametrize(("measure", "cut"), [(SharedWords, str.split), (SharedTrigrams, trigrams)])
@seeded
@given(texts=st.lists(plain, min_size=1, max_size=8))
def test_overlap_follows_its_definition_on_sets(measure, cut, over, texts):
    bags = [set(cut(text)) for text in texts]

    def weight(tokens):
        return sum(math.log((len(bags) + 100) / sum(token in bag for bag in bags)) ** 2 for token in tokens)

    whole = min if over == "shorter" else lambda one, other: math.sqrt(one * other)
    expected = [[weight(one & other) / whole(weight(one), weight(other)) for other in bags] for one in bags]
    np.testing.assert_allclose(square(measure(over), texts), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("measure", "one", "other", "expected"),
    [
        (SameValue(), "O'Neil", "ONEIL", 1),
        (SameValue(), "oneil", "oneill", 0),
        (Spelling(), "new york", "newyork", 1),
        (Spelling(), "washington", "wasihngton", 8 / 9),
        (Spelling(), "washington", "wishangtun", 0.5),
        (Spelling(slips=1), "washington", "wishington", 0.5),
        (Spelling(), "ny", "ca", 0),
        (Spelling(), "a" + "same " * 20 + "opening", "b" + "same " * 20 + "but other", 0),
        (SharedNumbers(), "vol 7 (1999)", "1999, no. 07.0", 1),
        (SharedNumbers(), "vol 7", "vol ٧ 1999", 0.75),
        (SharedNumbers(), "vol 7 1999", "vol 8 1999", 0.2),
        (SharedNumbers(), "7 7 7", "8", 0),
        (SharedNumbers(), "vol 7", "vol seven", np.nan),
        (SharedCodes(), "Sony DSC-W120 camera", "dsc w 120 by sony", 1),
        (SharedCodes(), "Sony DSC-W120", "Sony DSC-W130", 0),
        (SharedCodes(), "Sony W120", "w120", 4 / 6),
        (SharedCodes(), "Sony DSC-W120", "Sony camera 12", np.nan),
    ],
)
def test_worked_examples(measure, one, other, expected):
    assert square(measure, [one, other])[0, 1] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("measure", [SameValue(), Spelling()])
def test_agreement_on_a_common_value_says_little(measure):
    scores = square(measure, ["rare"] * 2 + ["common"] * 98)
    assert (scores[0, 1], scores[2, 3]) == pytest.approx((1, 0.5 + math.log(200 / 98) / math.log(100) / 2))


@pytest.mark.parametrize("measure", ALL, ids=repr)
@seeded
@given(texts=st.lists(plain | odd, max_size=10), cut=st.integers(0, 10))
def test_scores_are_bounded_symmetric_and_the_same_in_partitions(measure, texts, cut):
    whole = square(measure, texts)
    assert not np.any((whole < 0) | (whole > 1))
    assert np.isnan(whole[[text in (None, "?") for text in texts]]).all()
    np.testing.assert_allclose(whole, whole.T, atol=1e-6)
    first, second = barm.Statistics(), barm.Statistics()
    square(measure, texts[:cut], first)
    square(measure, texts[cut:], second)
    np.testing.assert_array_equal(square(measure, texts[cut:], first + second), whole[cut:, cut:])


@pytest.mark.parametrize("measure", ALL, ids=repr)
@pytest.mark.parametrize("rows", [0, 1, 3])
def test_nothing_but_missing_values(measure, rows):
    assert np.isnan(square(measure, [None] * rows)).sum() == rows**2
