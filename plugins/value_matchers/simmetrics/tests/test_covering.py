import numpy as np
import pytest

import barm_core as barm
from barm_simmetrics.covering import CoveredWords, SwappedWords, TellingWords


def covered(one, other, of="worse"):
    compare = CoveredWords(of).prepare(barm.Table.of({"name": [one, other]}), ("name",), barm.Statistics())
    there, back = compare(np.array([0, 1]), np.array([1, 0]))
    assert there == pytest.approx(back, nan_ok=True)
    return there


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("river scenic", "scenic river", 1),
        ("nsr", "national scenic river", 0.85),
        ("mit", "massachusetts institute of technology", 0.85),
        ("univ", "university", 0.85),
        ("guitarpro", "guitar pro", 0.85),
        ("mgmt", "management", 0.7),
        ("chameleon", "cameleon", 8 / 9),
        ("1234", "12345", 0),
        ("model100", "model101", 0),
        ("black", "silver", 0),
        ("black", None, np.nan),
    ],
)
def test_what_counts_as_a_counterpart(one, other, expected):
    assert covered(one, other) == pytest.approx(expected, nan_ok=True)


def test_added_words_lower_only_the_worse_share():
    shared, own = np.log(102 / 2), np.log(102 / 1)
    assert covered("lake mead", "lake mead nevada") == pytest.approx(2 * shared / (2 * shared + own))
    assert covered("lake mead", "lake mead nevada", of="better") == 1


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("erickson dental", "erickson motors", 0),
        ("tigers baseball", "tigers basketball", 0),
        ("erickson dental", "erickson motors group", 0.7),
        ("erickson dental", "erickson dentl", 1),
        ("erickson dental", "frickson dental", 1),
        ("erickson dental", "erickson dental group", 1),
        ("university of york", "univ at york", 1),
        ("virginia", "west virginia", 0),
        ("toy story", "toy story 2", 0),
        ("a very long name of many words ends in black", "a very long name of many words ends in silver", 1),
    ],
)
def test_what_counts_as_a_swap(one, other, expected):
    compare = SwappedWords(("west",)).prepare(barm.Table.of({"name": [one, other]}), ("name",), barm.Statistics())
    assert compare(np.array([0, 1]), np.array([1, 0])) == pytest.approx([expected] * 2)


def test_a_word_that_only_one_table_uses_is_no_swap():
    table = barm.Table.of({"name": ["reds team"] * 20}, {"name": ["reds season"] * 19 + ["blues season"]})
    compare = SwappedWords().prepare(table, ("name",), barm.Statistics())
    assert compare(np.array([0]), np.array([20])) == 1


def test_telling_words_is_tverskys_index_with_rare_words_counting_for_more():
    names = [
        "quill dental",
        "quill motors group",
        "quill dental",
        "general store",
        "general store",
        *["general store"] * 95,
    ]
    compare = TellingWords().prepare(barm.Table.of({"name": names}), ("name",), barm.Statistics())
    quill, general = (np.log(200 / count) / np.log(100) for count in (3, 97))
    swapped, same_and_rare, same_and_common = compare(np.array([0, 0, 3]), np.array([1, 2, 4]))
    assert swapped == pytest.approx(quill**2 / (quill**2 + 1 / 2 + 3 / 4 + 2 / 4))
    assert same_and_rare == pytest.approx((quill**2 + 1) / (quill**2 + 1 + 1 / 2))
    assert same_and_common == pytest.approx(2 * general**2 / (2 * general**2 + 1 / 2))
