"""What holds for every measure of the catalogue."""

import random

import numpy as np
import polars as pl
import pytest

import barm_core as barm

MODULES = ("affine", "edits", "grams", "hybrids", "likelihoods", "phonetic", "substrings", "words")
MEASURES = [
    name
    for name, point in barm.installed("value matcher").items()
    if point.module in {f"barm_simmetrics.{module}" for module in MODULES}
]
BELOW_ONE_WHEN_EQUAL = {"jensen_shannon_dirichlet", "jensen_shannon_jelinek_mercer"}
_random = random.Random(2)
_WORDS = ["".join(_random.choices("abc", k=_random.randint(1, 6))) for _ in range(30)] + ["Zoë", "Путин", "北京", "42"]
TEXTS = [" ".join(_random.choices(_WORDS, k=_random.randint(1, 8))) for _ in range(50)]
TEXTS += [*TEXTS[:5], None, "?!"]
TABLE = barm.Table.of({"text": TEXTS})


def square(name, table, statistics=None):
    compare = barm.load("value matcher", name).prepare(table, ("text",), statistics or barm.Statistics())
    left, right = np.indices((len(table),) * 2, np.int32)
    return compare(left.ravel(), right.ravel()).reshape(left.shape)


def test_the_catalogue_is_whole():
    assert len(MEASURES) == 55 + 2


@pytest.mark.parametrize("name", MEASURES)
def test_scores_are_symmetric_within_bounds_and_missing_only_without_a_value(name):
    scores, (low, high) = square(name, TABLE), getattr(barm.load("value matcher", name), "bounds", (0, 1))
    present = scores[:-2, :-2]
    assert scores.dtype == np.float32
    assert np.isnan(scores[-2:]).all()
    assert (np.isfinite(present) & (low <= present) & (present <= high)).all()
    np.testing.assert_array_equal(scores, scores.T)
    if np.isfinite(high) and name not in BELOW_ONE_WHEN_EQUAL:
        np.testing.assert_array_equal(present.diagonal(), high)


@pytest.mark.parametrize("name", MEASURES)
def test_a_partition_scores_as_the_whole_table_does_to_the_last_bit(name):
    rows, counted = np.arange(len(TABLE), dtype=np.int32), [barm.Statistics(), barm.Statistics()]
    for part, statistics in zip([rows[:20], rows[20:]], counted, strict=True):
        square(name, TABLE.take(part), statistics)
    some = rows[7::2]
    partition = square(name, TABLE.take(some), counted[0] + counted[1])
    np.testing.assert_array_equal(partition, square(name, TABLE)[np.ix_(some, some)])


@pytest.mark.parametrize("name", MEASURES)
def test_row_order_and_letter_case_do_not_matter(name):
    other = barm.Table.of({"text": [text and text.upper() for text in reversed(TEXTS)]})
    np.testing.assert_array_equal(square(name, other)[::-1, ::-1], square(name, TABLE))


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("texts", [[], [None, None], ["a"]])
def test_tables_with_next_to_nothing(name, texts):
    scores = square(name, barm.Table.of({"text": pl.Series(texts, dtype=pl.String)}))
    assert np.isnan(scores).diagonal().tolist() == [text is None for text in texts]


@pytest.mark.parametrize("name", ["monge_elkan_jaro", "soft_tfidf_jaro", "generalised_jaccard"])
def test_word_grids_may_be_cut_into_batches_anywhere(name, monkeypatch):
    whole = square(name, TABLE)
    monkeypatch.setattr("barm_simmetrics.hybrids._MOST_CELLS", 40)
    np.testing.assert_array_equal(square(name, TABLE), whole)


def test_ratcliff_obershelp_copes_with_as_many_runs_as_characters():
    scores = square("ratcliff_obershelp", barm.Table.of({"text": ["a" * 100, "ab" * 100]}))
    assert scores[0, 1] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("jaro_winkler", {"prefix_weight": 0.3}),
        ("soft_tfidf_levenshtein", {"threshold": 80}),
        ("jensen_shannon_dirichlet", {"pseudo_count": -1}),
        ("bigram_dice", {"padded": "no"}),
        ("levenshtein", {"padded": True}),
    ],
)
def test_a_bad_option_is_named(name, options):
    with pytest.raises(barm.BarmError, match=next(iter(options))):
        barm.load("value matcher", name, **options)
