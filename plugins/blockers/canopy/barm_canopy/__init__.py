"""Canopies (McCallum, Nigam and Ungar): overlapping groups around centres, by tf-idf cosine of 3-grams and words."""

import numpy as np
from attrs import evolve, field, frozen, validators
from scipy.sparse import csr_array, hstack

import barm_textkit as textkit
from barm_core import BarmError, BlockingMatrix, Table

from .covering import cover

_WORD_SHARE = 0.25  # of the similarity. In a large table every 3-gram is common, but some words are still rare.


@frozen
class Canopies:
    """Values within `loose` of a centre form its canopy. Those within `tight` can no longer become centres.

    A centre reads at most `budget` index entries, and its canopy keeps the `largest` nearest values.
    """

    attributes: tuple[str, ...] = ()
    loose: float = field(default=0.3, validator=[validators.gt(0), validators.le(1)])
    tight: float = field(default=0.8, validator=[validators.gt(0), validators.le(1)])
    largest: int = field(default=20, validator=[validators.gt(1), validators.le(10_000)])
    budget: int = field(default=4000, validator=validators.gt(0))
    seed: int = field(default=0, validator=validators.ge(0))
    most: int = field(default=50, validator=validators.gt(0))

    def __attrs_post_init__(self) -> None:
        if self.tight < self.loose:
            raise BarmError(f"both thresholds are similarities, so raise `tight` to at least `loose`, {self.loose}")

    def block(self, table: Table) -> BlockingMatrix:
        def canopies(key: textkit.Key, pairs: int) -> textkit.Alike:
            grams, words = textkit.qgrams(table, key, repeats=True), textkit.words(table, key, repeats=True)
            vectors = hstack([_weighted(grams, 1 - _WORD_SHARE), _weighted(words, _WORD_SHARE)], format="csr")
            centres = np.random.default_rng(self.seed).permutation(vectors.shape[0])
            members, sizes, capped_by = cover(vectors, centres, self.loose, self.tight, self.largest, self.budget)
            alike = textkit.Alike.within(grams.codes, members, sizes, pairs)
            return evolve(alike, capped_by=alike.capped_by | capped_by)

        keys = textkit.blocking_keys(table, self.attributes) if self.attributes else [textkit.telling_attributes(table)]
        return textkit.composite(table, "canopy", keys, self.most, canopies)


def _weighted(bags: textkit.Bags, share: float) -> "csr_array[np.float32]":
    vectors = textkit.tfidf(bags, textkit.idf(bags.seen))
    vectors.data *= share**0.5
    return vectors
