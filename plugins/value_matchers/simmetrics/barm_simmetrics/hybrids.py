"""Measures over words, in which a measure over characters says how alike two words are."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np
from attrs import field, frozen, validators
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Compare, Floats, Rows, Scores, Statistics, Table

from .affine import Gotoh
from .bags import Words
from .edits import Jaro, JaroWinkler, Levenshtein, Sequential
from .scoring import Longs, ValueScore, broadcasting, on_all_pairs
from .vectors import Vectors

_MOST_CELLS = 250_000  # pairs of words held at once
_THRESHOLD = validators.and_(validators.ge(0.0), validators.le(1.0))


class _Hybrid(Words):
    def prepare_all_pairs(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        counts = self.vectors(table, attributes)
        return on_all_pairs(counts.codes, self.among(counts, statistics))


class _MongeElkan(_Hybrid):
    inner: ClassVar[Sequential]

    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        shares = counts.weights / counts.spread(counts.totals())

        def reduce(cells: Scores, one: Rows, other: Rows) -> Floats:
            scores = np.empty(len(one))
            _mean_best(counts.offsets, shares, cells, one, other, scores)
            return scores

        return _word_by_word(counts, self.inner, reduce)


class MongeElkanLevenshtein(_MongeElkan):
    """The mean, over the words of each value in turn, of the best `levenshtein` score in the other."""

    inner = Levenshtein()


class MongeElkanJaro(_MongeElkan):
    """The mean, over the words of each value in turn, of the best `jaro` score in the other."""

    inner = Jaro()


class MongeElkanJaroWinkler(_MongeElkan):
    """The mean, over the words of each value in turn, of the best `jaro_winkler` score in the other."""

    inner = JaroWinkler()


class MongeElkanGotoh(_MongeElkan):
    """The mean, over the words of each value in turn, of the best `gotoh` score in the other."""

    inner = Gotoh()


@frozen
class _SoftTfidf(_Hybrid):
    inner: ClassVar[Sequential]
    threshold: float = field(default=0.9, validator=_THRESHOLD)

    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        vectors = counts.by_tfidf(statistics)

        def reduce(cells: Scores, one: Rows, other: Rows) -> Floats:
            return _paired(vectors, cells * (cells >= np.float32(self.threshold)), one, other)[0]

        return _word_by_word(vectors, self.inner, reduce)


class SoftTfidfJaroWinkler(_SoftTfidf):
    """The tf-idf cosine, where words pair up, each once, if their `jaro_winkler` score reaches the `threshold`."""

    inner = JaroWinkler()


class SoftTfidfJaro(_SoftTfidf):
    """The tf-idf cosine, where words pair up, each once, if their `jaro` score reaches the `threshold`."""

    inner = Jaro()


@frozen
class SoftTfidfLevenshtein(_SoftTfidf):
    """The tf-idf cosine, where words pair up, each once, if their `levenshtein` score reaches the `threshold`."""

    inner = Levenshtein()
    threshold: float = field(default=0.8, validator=_THRESHOLD)


@frozen
class GeneralisedJaccard(_Hybrid):
    """Jaccard, where words pair up, each once, if their `jaro` score is above the `threshold`, and count that much."""

    threshold: float = field(default=0.5, validator=_THRESHOLD)

    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        sets, sizes = counts.as_sets(), np.diff(counts.offsets)

        def reduce(cells: Scores, one: Rows, other: Rows) -> Floats:
            sums, couples = _paired(sets, cells * (cells > np.float32(self.threshold)), one, other)
            union: Floats = sizes[one] + sizes[other] - couples
            return sums / union

        return _word_by_word(sets, Jaro(), reduce)


def _word_by_word(vectors: Vectors, inner: Sequential, reduce: Callable[[Scores, Rows, Rows], Floats]) -> ValueScore:
    """Each pair of values has a grid of their words' scores. `reduce` gets the cells of many grids, row after row."""
    among_words, sizes = inner.among(vectors.bags.vocabulary), np.diff(vectors.offsets)

    def score_batch(alike: ValueScore, one: Rows, other: Rows) -> Floats:
        words, other_words = np.empty((2, sizes[one] @ sizes[other]), np.int32)
        _cross(vectors.offsets, vectors.tokens, one, other, words, other_words)
        return reduce(alike(words, other_words).astype(np.float32, copy=False), one, other)

    def score(alike: ValueScore, one: Rows, other: Rows) -> Floats:
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes[one] * sizes[other]) // _MOST_CELLS)) + 1
        return np.concatenate(list(map(partial(score_batch, alike), np.split(one, cuts), np.split(other, cuts))))

    def all_pairs(one: Rows, other: Rows) -> NDArray[np.floating]:
        """Each pair of distinct words is scored once, and then looked up."""
        (words, place), (other_words, other_place) = _words_in(vectors, one), _words_in(vectors, other)
        known, start = among_words(words[:, None], other_words[None, :]), place * len(other_words)
        look_up = partial(score, lambda word, partner: known.take(start.take(word) + other_place.take(partner)))
        return broadcasting(look_up)(one[:, None], other[None, :])

    return broadcasting(partial(score, among_words), all_pairs)


def _words_in(vectors: Vectors, values: Rows) -> tuple[Rows, Longs]:
    """The distinct words of these values, and the place among them of each word of the vocabulary."""
    chosen = np.bincount(values, minlength=len(vectors.offsets) - 1)
    held = np.bincount(vectors.tokens, vectors.spread(chosen)) > 0
    return np.flatnonzero(held).astype(np.int32), np.cumsum(held) - 1


@textkit.kernel
def _cross(offsets: Longs, tokens: Rows, left: Rows, right: Rows, words: Rows, other_words: Rows) -> None:
    cell = 0
    for pair in range(len(left)):
        for at in range(offsets[left[pair]], offsets[left[pair] + 1]):
            for other in range(offsets[right[pair]], offsets[right[pair] + 1]):
                words[cell], other_words[cell] = tokens[at], tokens[other]
                cell += 1


@textkit.kernel
def _mean_best(offsets: Longs, shares: Floats, cells: Scores, left: Rows, right: Rows, scores: Floats) -> None:
    corner = 0
    for pair in range(len(scores)):
        one, other = offsets[left[pair]], offsets[right[pair]]
        rows, columns = offsets[left[pair] + 1] - one, offsets[right[pair] + 1] - other
        both = 0.0
        for first, words, step, partners, stride in (
            (one, rows, columns, columns, 1),
            (other, columns, 1, rows, columns),
        ):
            mean = 0.0
            for word in range(words):
                best = 0.0
                for partner in range(partners):
                    best = max(best, cells[corner + word * step + partner * stride])
                mean += shares[first + word] * best
            both += mean
        scores[pair] = both / 2
        corner += rows * columns


def _paired(vectors: Vectors, cells: Scores, one: Rows, other: Rows) -> tuple[Floats, Floats]:
    """Pair up words, heaviest couple first: the sum of score times both weights, and the number of couples."""
    sums, couples = np.zeros((2, len(one)))
    _pair_up(vectors.offsets, vectors.weights, cells, one, other, sums, couples)
    return sums, couples


@textkit.kernel
def _pair_up(
    offsets: Longs, weights: Floats, cells: Scores, left: Rows, right: Rows, sums: Floats, couples: Floats
) -> None:
    corner = 0
    for pair in range(len(sums)):
        one, other = offsets[left[pair]], offsets[right[pair]]
        rows, columns = offsets[left[pair] + 1] - one, offsets[right[pair] + 1] - other
        for _ in range(min(rows, columns)):
            best, best_row, best_column = 0.0, 0, 0
            for row in range(rows):
                for column in range(columns):
                    gain = cells[corner + row * columns + column] * (weights[one + row] * weights[other + column])
                    if gain > best:
                        best, best_row, best_column = gain, row, column
            if not best:
                break
            sums[pair] += best
            couples[pair] += 1
            for row in range(rows):
                cells[corner + row * columns + best_column] = 0
            for column in range(columns):
                cells[corner + best_row * columns + column] = 0
        corner += rows * columns
