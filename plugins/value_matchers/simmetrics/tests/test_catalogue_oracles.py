"""Each measure of the catalogue against another library or a worked value."""

import difflib
import itertools
import random
from functools import partial
from pathlib import Path

import jellyfish
import numpy as np
import polars as pl
import pytest
import textdistance
from Bio import Align
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import pairwise

import barm_core as barm

_random = random.Random(1)
_WORDS = ["".join(_random.choices("abdeilmnprt", k=_random.randint(1, 7))) for _ in range(12)]
_WORDS += [word[:2] + word[3:] + "e" for word in _WORDS[:6]] + ["ca", "abc"]
TEXTS = [" ".join(_random.choices(_WORDS, k=_random.randint(1, 4))) for _ in range(24)] + ["ca", "abc", "a"]
RECORDED = pl.read_csv(Path(__file__).with_name("recorded_scores.csv"))


@pytest.fixture(autouse=True)
def _textbook_idf(monkeypatch):
    monkeypatch.setattr("barm_textkit.weights.UNSEEN_ROWS", 0)


def square(name, texts, **options):
    table, (left, right) = barm.Table.of({"text": texts}), np.indices((len(texts),) * 2, np.int32)
    compare = barm.load("value matcher", name, **options).prepare(table, ("text",), barm.Statistics())
    return compare(left.ravel(), right.ravel()).reshape(left.shape)


def aligned(mode, similar, opening, extension, match, mismatch):
    aligner = Align.PairwiseAligner(mode=mode, open_gap_score=-opening, extend_gap_score=-extension)
    gains = Align.substitution_matrices.Array("abcdefghijklmnopqrstuvwxyz ", dims=2)
    for a, b in itertools.product(gains.alphabet, repeat=2):
        gains[a, b] = match if a == b else 3 if any(a in group and b in group for group in similar) else mismatch
    aligner.substitution_matrix = gains
    return aligner.score


SIMILAR = ["dt", "gj", "lr", "mn", "bpv", "aeiou"]
_global_affine, _local_affine = (aligned(mode, SIMILAR, 5, 1, 5, -3) for mode in ("global", "local"))
_needleman = aligned("global", [], 2, 2, 0, -1)
_strict_local, _lenient_local = aligned("local", [], 0.5, 0.5, 1, -2), aligned("local", [], 1, 1, 2, -1)


def longer(a, b):
    return max(len(a), len(b))


def shorter(a, b):
    return min(len(a), len(b))


def gotoh(a, b):
    return _local_affine(a, b) / (5 * shorter(a, b))


def scaled(kind, **options):
    return kind(external=False, **options).normalized_similarity


def on_sets(kind):
    return lambda a, b: kind(external=False)(sorted(set(a.split())), sorted(set(b.split())))


def matcher(a, b):
    return difflib.SequenceMatcher(None, a, b, autojunk=False)


def monge_elkan(inner):
    def one_way(a, b):
        return np.mean([max(inner(word, partner) for partner in b.split()) for word in a.split()])

    return lambda a, b: (one_way(a, b) + one_way(b, a)) / 2


ORACLES = {
    "levenshtein_distance": lambda a, b: -jellyfish.levenshtein_distance(a, b),
    "levenshtein": scaled(textdistance.Levenshtein),
    "optimal_string_alignment": scaled(textdistance.DamerauLevenshtein, restricted=True),
    "damerau_levenshtein": scaled(textdistance.DamerauLevenshtein, restricted=False),
    "longest_common_subsequence": scaled(textdistance.LCSSeq),
    "jaro": jellyfish.jaro_similarity,
    "jaro_winkler": jellyfish.jaro_winkler_similarity,
    "needleman_wunsch": lambda a, b: 1 + _needleman(a, b) / (2 * longer(a, b)),
    "affine_gap": lambda a, b: max(_global_affine(a, b), 0) / (5 * longer(a, b)),
    "smith_waterman": lambda a, b: _strict_local(a, b) / shorter(a, b),
    "smith_waterman_lenient": lambda a, b: _lenient_local(a, b) / (2 * shorter(a, b)),
    "gotoh": gotoh,
    "longest_common_substring": lambda a, b: matcher(a, b).find_longest_match().size / longer(a, b),
    "ratcliff_obershelp": lambda a, b: (matcher(a, b).ratio() + matcher(b, a).ratio()) / 2,
    "common_prefix": textdistance.prefix.normalized_similarity,
    "common_suffix": textdistance.postfix.normalized_similarity,
    "bag_distance": scaled(textdistance.Bag),
    "word_jaccard": on_sets(textdistance.Jaccard),
    "word_dice": on_sets(textdistance.Sorensen),
    "word_cosine": on_sets(textdistance.Cosine),
    "word_overlap": on_sets(textdistance.Overlap),
    "shared_word_count": lambda a, b: len(set(a.split()) & set(b.split())),
    "word_matching": lambda a, b: scaled(textdistance.Bag)(a.split(), b.split()),
    "monge_elkan_levenshtein": monge_elkan(scaled(textdistance.Levenshtein)),
    "monge_elkan_jaro": monge_elkan(jellyfish.jaro_similarity),
    "monge_elkan_jaro_winkler": monge_elkan(jellyfish.jaro_winkler_similarity),
    "monge_elkan_gotoh": monge_elkan(gotoh),
}


@pytest.mark.parametrize("name", ORACLES)
def test_agrees_with_another_library(name):
    expected = np.array([[ORACLES[name](a, b) for b in TEXTS] for a in TEXTS])
    # At a Jaro of exactly 0.7, rounding decides whether a library adds Winkler's bonus.
    clear = ~(np.isclose(square("jaro", TEXTS), 0.7) & (name == "jaro_winkler"))
    np.testing.assert_allclose(square(name, TEXTS)[clear], expected[clear], atol=1e-6)


def idf(counts):
    return np.log(len(counts) / (counts > 0).sum(axis=0))


def over_sizes(counts, distances, combine):
    return 1 - distances(counts) / combine.outer(counts.sum(axis=1), counts.sum(axis=1))


def overlap(counts):
    held = (counts > 0).astype(int)
    return held @ held.T / np.minimum.outer(held.sum(axis=1), held.sum(axis=1))


def idf_jaccard(counts):
    held = counts > 0
    return (held[:, None] & held) @ idf(counts) / ((held[:, None] | held) @ idf(counts))


FORMULAS = {
    "jaccard": lambda counts: 1 - pairwise.pairwise_distances(counts > 0, metric="jaccard"),
    "dice": lambda counts: 1 - pairwise.pairwise_distances(counts > 0, metric="dice"),
    "overlap": overlap,
    "cosine": pairwise.cosine_similarity,
    "tfidf": lambda counts: pairwise.cosine_similarity(np.log1p(counts) * idf(counts)),
    "block": partial(over_sizes, distances=pairwise.manhattan_distances, combine=np.add),
    "euclidean": partial(over_sizes, distances=pairwise.euclidean_distances, combine=np.hypot),
    "idf_jaccard": idf_jaccard,
}
GRAMS = {"unigram": 1, "bigram": 2, "trigram": 3}


@pytest.mark.parametrize("padded", [True, False])
@pytest.mark.parametrize(("gram", "formula"), [*itertools.product(GRAMS, list(FORMULAS)[:5]), ("trigram", "block")])
def test_grams_agree_with_scikit_learn(gram, formula, padded):
    q, texts = GRAMS[gram], [text for text in TEXTS if padded or len(text) >= 3]
    pad = (q - 1) * padded
    counts = CountVectorizer(analyzer="char", ngram_range=(q, q)).fit_transform(
        ["#" * pad + text + "$" * pad for text in texts]
    )
    ours = square(f"{gram}_{formula}", texts, padded=padded)
    np.testing.assert_allclose(ours, FORMULAS[formula](counts.toarray()), atol=1e-6)


@pytest.mark.parametrize("formula", ["tfidf", "block", "euclidean", "idf_jaccard"])
def test_words_agree_with_scikit_learn(formula):
    counts = CountVectorizer(analyzer=str.split).fit_transform(TEXTS).toarray()
    np.testing.assert_allclose(square(f"word_{formula}", TEXTS), FORMULAS[formula](counts), atol=1e-6)


@pytest.mark.parametrize("name", RECORDED.columns[2:])
def test_agrees_with_recorded_scores(name):
    """From libraries that cannot be installed beside ours, each trained on the file's eight values.

    SecondString 0.1 gave the first seven columns (its Jensen-Shannon training skips every other value, so it got each
    twice), py_stringmatching 0.4.7 the next five (both directions averaged), and abydos 0.5.0 the last.
    """
    texts = RECORDED["one"].unique(maintain_order=True).to_list()
    np.testing.assert_allclose(square(name, texts)[np.triu_indices(len(texts))], RECORDED[name], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "one", "other", "options", "expected"),
    [
        ("levenshtein_distance", "Darfur", "Darfour", {}, -1),
        ("levenshtein", "South Africa", "South America", {}, 11 / 13),
        ("shared_word_count", "Lugovoi", "Andreï Lougovoi", {}, 0),
        ("jaro", "Lugovoi", "Andreï Lougovoi", {}, 0.4317),
        ("jaro_winkler", "MARTHA", "MARHTA", {}, 0.9611),
        ("jaro_winkler", "MARTHA", "MARHTA", {"prefix_weight": 0.2}, 0.9778),
        ("optimal_string_alignment", "ca", "abc", {}, 0),
        ("damerau_levenshtein", "ca", "abc", {}, 1 / 3),
        ("gotoh", "abcdef", "abcxdef", {}, 25 / 30),
        ("trigram_overlap", "DATABASES", "DATA BASES", {}, 9 / 11),
        ("trigram_jaccard", "ab", "ab", {"padded": False}, np.nan),
        # Overlap is a coefficient in one part of the paper and a count in another.
        ("word_overlap", "United States", "United States of America", {}, 1),
        ("shared_word_count", "United States", "United States of America", {}, 2),
        # All four words weigh the same, so the score is the mean of the words' scores that reach the threshold.
        ("soft_tfidf_jaro", "martha dwayne", "marhta duane", {}, 0.9444 / 2),
        ("soft_tfidf_jaro", "martha dwayne", "marhta duane", {"threshold": 0.8}, (0.9444 + 0.8222) / 2),
        ("soft_tfidf_jaro_winkler", "martha dwayne", "marhta duane", {}, 0.9611 / 2),
        ("soft_tfidf_levenshtein", "smith", "smyth", {}, 0.8),
        # A word is used once, so the score cannot pass 1.
        ("soft_tfidf_jaro", "martha", "marhta matrha", {}, 0.9444 / 2**0.5),
        ("jensen_shannon_dirichlet", "a b", "a c", {"pseudo_count": 2}, (1 + 2 * 0.5) / (2 + 2)),
        ("jensen_shannon_jelinek_mercer", "a b b b", "a c c c", {"background": 0.5}, 0.5 * 0.25 + 0.5 * 0.5),
        ("soundex", "Robert", "Rupert", {}, 1),
        ("soundex", "Robert", "Rubin", {}, 0),
        ("soundex", "Ashcraft", "Asgrove", {}, 1),
        ("soundex", "Tymczak Pfister", "Pster Tamsik Jr", {}, 4 / 5),
        ("soundex", "route 66", "root 61", {}, 1 / 2),
        ("metaphone", "Knight Philips", "Nite Filips", {}, 1),
        ("metaphone", "Robert", "Rupert", {}, 0),
        ("metaphone", "w the", "h 0", {}, 0),
    ],
)
def test_worked_value_in_both_orders(name, one, other, options, expected):
    scores = square(name, [one, other], **options)
    assert [scores[0, 1], scores[1, 0]] == pytest.approx([expected] * 2, abs=1e-4, nan_ok=True)
