"""Measures that ignore order. Each is a way to cut a value into tokens, joined with a formula over shared ones."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np
from attrs import frozen

import barm_textkit as textkit
from barm_core import Compare, Floats, Rows, Statistics, Table

from .scoring import ValueScore, on_rows
from .vectors import Term, Vectors


@frozen
class BagMeasure(ABC):
    @abstractmethod
    def vectors(self, table: Table, attributes: tuple[str, ...]) -> Vectors:
        """Each distinct value's token counts."""

    @abstractmethod
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        """The score of pairs of these values."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        counts = self.vectors(table, attributes)
        return on_rows(counts.codes, self.among(counts, statistics))


class Words(BagMeasure):
    def vectors(self, table: Table, attributes: tuple[str, ...]) -> Vectors:
        return _counted(table, textkit.words(table, attributes, repeats=True))


@frozen
class Grams(BagMeasure):
    """Unless it is `padded`, a value shorter than `q` has no grams and counts as missing."""

    q: ClassVar[int]
    padded: bool = True

    def vectors(self, table: Table, attributes: tuple[str, ...]) -> Vectors:
        return _counted(table, textkit.qgrams(table, attributes, self.q, None if self.padded else 0, repeats=True))


def _counted(table: Table, bags: textkit.Bags) -> Vectors:
    return table.view(("simmetrics", "counts", bags), lambda: Vectors.counting(bags))


def _share(vectors: Vectors, formula: Callable[[Floats, Floats, Floats], Floats]) -> ValueScore:
    """`formula` takes the weight that two values share, and the whole weight of each."""
    totals = vectors.totals()
    return lambda one, other: formula(vectors.shared(Term.SMALLER, one, other), totals[one], totals[other])


class Jaccard(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        return _share(counts.as_sets(), _jaccard)


class IdfJaccard(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        return _share(counts.by_idf(statistics), _jaccard)


def _jaccard(shared: Floats, one: Floats, other: Floats) -> Floats:
    return shared / (one + other - shared)


class Dice(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        return _share(counts.as_sets(), _dice)


class Block(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        return _share(counts, _dice)  # equal to 1 - L1 / (the sum of the sizes)


def _dice(shared: Floats, one: Floats, other: Floats) -> Floats:
    return 2 * shared / (one + other)


class Overlap(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        return _share(counts.as_sets(), lambda shared, one, other: shared / np.minimum(one, other))


class Matching(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        return _share(counts, lambda shared, one, other: shared / np.maximum(one, other))


class Count(BagMeasure):
    bounds = (0.0, np.inf)

    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        return partial(counts.as_sets().shared, Term.SMALLER)


class SetCosine(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        return _share(counts.as_sets(), lambda shared, one, other: shared / np.sqrt(one * other))


class Cosine(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        squares = counts.weighted(counts.weights**2).totals()
        return lambda one, other: counts.shared(Term.PRODUCT, one, other) / np.sqrt(squares[one] * squares[other])


class Tfidf(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        return partial(counts.by_tfidf(statistics).shared, Term.PRODUCT)


class Euclidean(BagMeasure):
    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        sizes, squares = counts.totals(), counts.weighted(counts.weights**2).totals()

        def score(one: Rows, other: Rows) -> Floats:
            apart: Floats = squares[one] + squares[other] - 2 * counts.shared(Term.PRODUCT, one, other)
            return 1 - np.sqrt(apart / (sizes[one] ** 2 + sizes[other] ** 2))

        return score
