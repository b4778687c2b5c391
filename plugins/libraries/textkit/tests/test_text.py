"""Cleaning, values, tokens, weights and slips."""

import re
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA
from sklearn.feature_extraction.text import TfidfVectorizer

import barm_core as barm
import barm_textkit as textkit

seeded = settings(derandomize=True, deadline=None, database=None)
columns = st.lists(st.none() | st.text("abB1 -'\0é李", max_size=12), max_size=12)


def series(texts):
    return pl.Series("name", texts, dtype=pl.String)


def table_of(texts):
    return barm.Table.of(series(texts).to_frame())


def cleaned(texts):
    return textkit.clean(series(texts)).to_list()


def tokens_by_row(bags):
    spelt = bags.vocabulary.to_list()
    return [
        [spelt[token] for token in bags.tokens[bags.offsets[code] : bags.offsets[code + 1]]] if code >= 0 else []
        for code in bags.codes
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  O'Brien,\tJOHN-Paul. ", "obrien john paul"),
        ("O’Brien", "obrien"),
        ("Straße", "strasse"),
        ("Jose\u0301", "jose"),
        ("Иван Петров", "ivan petrov"),
        ("ＡＢＣ\u3000１２", "abc 12"),
        ("٤٢", "42"),
        ("Acme™ 😀 Ltd", "acme ltd"),
        ("a\0b", "a b"),
        ("é\0", "e"),
        ("?!", ""),
        (None, ""),
    ],
)
def test_cleaning(text, expected):
    assert cleaned(["x", text, "y"]) == ["x", expected, "y"]


def test_ideographs_of_one_sound_stay_apart():
    assert len(set(cleaned(["李", "里", "理"]))) == 3


@seeded
@given(st.lists(st.text(st.characters(max_codepoint=127))))
def test_ascii_is_cleaned_as_a_regular_expression_would(texts):
    assert cleaned(texts) == [" ".join(re.findall("[a-z0-9]+", re.sub("['`]", "", text.lower()))) for text in texts]


@seeded
@given(st.lists(st.text()))
def test_any_text_becomes_words_whatever_its_neighbours(texts):
    found = cleaned(texts)
    assert found == [cleaned([text])[0] for text in texts] == cleaned(found)
    assert all(re.fullmatch("([a-z0-9]+( [a-z0-9]+)*)?", text) for text in found)


def test_long_values_are_cut_at_a_thousand_characters():
    assert cleaned(["a" * 999 + " b", "é" * 100_000, "z"]) == ["a" * 999, "e" * 1000, "z"]


@seeded
@given(columns)
def test_values_are_numbered_and_counted(texts):
    column, plain = textkit.values(table_of(texts), ("name",)), cleaned(texts)
    distinct = column.texts.to_list()
    assert [distinct[code] if code >= 0 else "" for code in column.codes] == plain
    assert list(zip(distinct, column.seen.counts, strict=True)) == list(Counter(filter(None, plain)).items())


@seeded
@given(columns, st.booleans())
def test_words_are_those_of_split(texts, repeats):
    bags, split = textkit.words(table_of(texts), ("name",), repeats), [text.split() for text in cleaned(texts)]
    assert tokens_by_row(bags) == [words if repeats else list(dict.fromkeys(words)) for words in split]
    holders = Counter(word for words in split for word in set(words))
    assert dict(zip(bags.vocabulary.to_list(), bags.seen.counts, strict=True)) == holders


@seeded
@given(columns, st.sampled_from([(q, pad) for q in range(1, 5) for pad in range(q)]), st.booleans())
def test_qgrams_are_the_windows_of_the_padded_text(texts, shape, spaces):
    q, pad = shape
    padded = [text and "#" * pad + (text if spaces else text.replace(" ", "")) + "$" * pad for text in cleaned(texts)]
    bags = textkit.qgrams(table_of(texts), ("name",), q, pad, spaces, repeats=True)
    assert tokens_by_row(bags) == [[text[at : at + q] for at in range(len(text) - q + 1)] for text in padded]


@pytest.mark.parametrize("options", [{"q": 0}, {"q": 5}, {"q": 2, "pad": 2}, {"pad": -1}])
def test_impossible_qgrams_are_refused(options):
    with pytest.raises(barm.BarmError, match="choose"):
        textkit.qgrams(table_of(["abc"]), ("name",), **options)


@seeded
@given(columns, st.integers(0, 12), st.sampled_from([textkit.values, textkit.words, textkit.qgrams]))
def test_the_counts_of_partitions_add_up_to_the_whole(texts, cut, view):
    first, second = barm.Statistics(), barm.Statistics()
    view(table_of(texts[:cut]), ("name",)).counts(first)
    view(table_of(texts[cut:]), ("name",)).counts(second)
    whole = view(table_of(texts), ("name",)).seen
    merged = view(table_of(texts[:cut]), ("name",)).counts(first + second)
    assert (merged.total, merged.counts.tolist()) == (len(texts), whole.of(merged.keys).tolist())


def test_tfidf_is_scikit_learns_with_our_idf():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(list("abcdefghij"), random.integers(1, 8))) for _ in range(60)]
    bags = textkit.words(table_of(texts), ("name",), repeats=True)
    oracle = TfidfVectorizer(analyzer=str.split, vocabulary=bags.vocabulary.to_list(), smooth_idf=False).fit(texts)
    oracle.idf_ = oracle.idf_ - 1 + np.log(160 / 60)  # theirs adds 1, and ours adds 100 rows
    ours = textkit.tfidf(bags, textkit.idf(bags.seen))[bags.codes]
    np.testing.assert_allclose(ours.toarray(), oracle.transform(texts).toarray(), atol=1e-6)


def test_rarity_shrinks_only_agreement():
    rarities = textkit.rarity(barm.Counts(np.arange(3, dtype=np.uint64), np.array([1, 2, 1_000_000]), 1_000_000))
    np.testing.assert_allclose(rarities, [1, 1, 0], atol=1e-4)
    weighed = textkit.weigh_by_rarity(np.float32([1, 1, 0.2, np.nan]), rarities, [0, 0, 0, -1], [1, 2, 2, 0])
    np.testing.assert_allclose(weighed, [1, 0.5, 0.2, np.nan], atol=1e-4)


def slips(one, other):
    data, scratch = np.frombuffer(bytearray((one + other).encode()), np.uint8), textkit.slip_scratch()
    distance = textkit.slip_distance(data, 0, len(one), len(one), len(data), scratch)
    assert not scratch.any()
    return distance


def test_slips_are_rapidfuzzs_optimal_string_alignment_and_never_fewer_in_long_values():
    random = np.random.default_rng(0)
    for _ in range(3000):
        longest = random.choice([5, 62, 200])
        one, other = ("".join(random.choice(list("abc "), random.integers(longest + 1))) for _ in range(2))
        exact = OSA.distance(one.replace(" ", ""), other.replace(" ", ""))
        assert slips(one, other) == slips(other, one) >= exact
        assert slips(one, other) == exact or max(len(one), len(other)) > 62


def test_slips_are_seen_all_along_a_long_value():
    middle = "the quick brown fox " * 10
    assert slips("x" + middle, middle) == 1
    assert slips("x" + middle + "aaaaa", "y" + middle + "bbbbb") == 6


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.text("abp01 ", min_size=1, max_size=12), min_size=2, max_size=2), st.sampled_from([1.0, 2.0, 4.0]))
def test_the_slip_score_is_zero_only_beyond_its_reach(texts, tolerated):
    packed = textkit.clean(pl.Series([f"z{text}" for text in texts]))
    (start, middle, end), (one, other) = packed.offsets, packed.to_list()
    score = textkit.slip_score(packed.data, start, middle, middle, end, tolerated, textkit.slip_scratch())
    reach = 1.5 * min(0.4 * max(len(one), len(other)), tolerated)
    assert (score < 1e-9) == (OSA.distance(one.replace(" ", ""), other.replace(" ", "")) >= reach - 1e-9)


def test_batches_do_not_change_the_texts_or_their_tokens(monkeypatch):
    def read():
        column = textkit.Values.of("", pl.Series(["b a", None, "É, b!", "", "c", "a  d a", "b a", "?", "e c"]))
        table = barm.Table.of({"text": column.texts.to_list()})
        found = [column.texts.to_list()]
        for bags in textkit.words_of(column), textkit.qgrams(table, ("text",), 2):
            found += [
                bags.vocabulary.to_list(),
                *map(list, (bags.offsets, bags.tokens, bags.seen.keys, bags.seen.counts)),
            ]
        return found

    whole = read()
    monkeypatch.setattr("barm_textkit.batches._BATCH", 2)
    assert read() == whole
    assert whole[:2] == [["b a", "e b", "c", "a d a", "e c"], ["b", "a", "e", "c", "d"]]
