"""Measures on the order of characters that RapidFuzz computes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import field, frozen, validators
from rapidfuzz import distance, process

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table

from .scoring import ValueScore, broadcasting, on_all_pairs, on_rows

_BATCH = 4096  # pairs whose strings stay in the processor's cache while RapidFuzz unpacks and scores them


@frozen
class Sequential(ABC):
    """A measure that needs nothing but the two strings, so it serves for whole values and for their words."""

    @abstractmethod
    def among(self, texts: textkit.Texts) -> ValueScore:
        """The `broadcasting` score of pairs of these texts, none of which is empty."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = textkit.values(table, attributes)
        return on_rows(column.codes, self.among(column.texts))

    def prepare_all_pairs(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = textkit.values(table, attributes)
        return on_all_pairs(column.codes, self.among(column.texts))


def _rapidfuzz(texts: textkit.Texts, scorer: Callable[..., float], **options: Any) -> ValueScore:
    strings = np.array(texts.to_list(), object)

    def score(one: Rows, other: Rows) -> Scores:
        scores = np.empty(len(one), np.float32)
        for start in range(0, len(one), _BATCH):
            part = slice(start, start + _BATCH)
            queries, choices = strings.take(one[part]).tolist(), strings.take(other[part]).tolist()
            scores[part] = process.cpdist(queries, choices, scorer=scorer, scorer_kwargs=options)
        return scores

    def all_pairs(one: Rows, other: Rows) -> Scores:
        queries, choices = strings.take(one).tolist(), strings.take(other).tolist()
        return process.cdist(queries, choices, scorer=scorer, scorer_kwargs=options, dtype=np.float32)

    return broadcasting(score, all_pairs)


class LevenshteinDistance(Sequential):
    """Minus the number of insertions, deletions and substitutions."""

    bounds = (-np.inf, 0.0)

    def among(self, texts: textkit.Texts) -> ValueScore:
        edits = _rapidfuzz(texts, distance.Levenshtein.distance)
        return lambda one, other: 0 - edits(one, other)


class Levenshtein(Sequential):
    """1 - edits / the longer length."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _rapidfuzz(texts, distance.Levenshtein.normalized_similarity)


class OptimalStringAlignment(Sequential):
    """As `levenshtein`, but a swap of neighbours is one edit, provided that they are not edited again."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _rapidfuzz(texts, distance.OSA.normalized_similarity)


class DamerauLevenshtein(Sequential):
    """As `levenshtein`, but a swap of neighbours is always one edit."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _rapidfuzz(texts, distance.DamerauLevenshtein.normalized_similarity)


class LongestCommonSubsequence(Sequential):
    """Its length over the longer length."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _rapidfuzz(texts, distance.LCSseq.normalized_similarity)


class Jaro(Sequential):
    """Equal characters at nearby places, less their transpositions."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _rapidfuzz(texts, distance.Jaro.normalized_similarity)


@frozen
class JaroWinkler(Sequential):
    """Jaro, raised by a common prefix of up to four characters if it is above 0.7."""

    prefix_weight: float = field(default=0.1, validator=[validators.ge(0), validators.le(0.25)])

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _rapidfuzz(texts, distance.JaroWinkler.normalized_similarity, prefix_weight=self.prefix_weight)


class NeedlemanWunsch(Sequential):
    """1 - cost / twice the longer length, where a substitution costs 1 and a gap 2 per character."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        cost, lengths = _rapidfuzz(texts, distance.Levenshtein.distance, weights=(2, 2, 1)), np.diff(texts.offsets)
        return lambda one, other: 1 - cost(one, other) / (2 * np.maximum(lengths[one], lengths[other]))


class SmithWaterman(Sequential):
    """The best local alignment with SimMetrics' scores (match 1, mismatch -2, gap -0.5), over the shorter length."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        # Doubled, since RapidFuzz takes whole numbers.
        return _rapidfuzz(texts, distance.SmithWaterman.normalized_similarity, weights=(2, -4, -1))


class LenientSmithWaterman(Sequential):
    """The same with SecondString's scores (match 2, mismatch -1, gap -1), over twice the shorter length."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _rapidfuzz(texts, distance.SmithWaterman.normalized_similarity, weights=(2, -1, -1))


class CommonPrefix(Sequential):
    """Its length over the longer length."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _rapidfuzz(texts, distance.Prefix.normalized_similarity)


class CommonSuffix(Sequential):
    """Its length over the longer length."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        return _rapidfuzz(texts, distance.Postfix.normalized_similarity)
