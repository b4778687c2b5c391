"""Words compared by how they sound in English."""

from collections.abc import Callable

import jellyfish
import polars as pl
from attrs import evolve

import barm_textkit as textkit
from barm_core import Table

from .bags import Block
from .vectors import Vectors


class Soundex(Block):
    """The share of both values' words that have a partner with the same American Soundex code."""

    def vectors(self, table: Table, attributes: tuple[str, ...]) -> Vectors:
        return _sounds(textkit.words(table, attributes, repeats=True), jellyfish.soundex)


class Metaphone(Block):
    """The share of both values' words that have a partner with the same Metaphone code."""

    def vectors(self, table: Table, attributes: tuple[str, ...]) -> Vectors:
        return _sounds(textkit.words(table, attributes, repeats=True), jellyfish.metaphone)


def _sounds(words: textkit.Bags, encode: Callable[[str], str]) -> Vectors:
    """A word that holds a digit, or has no sound, stands for itself."""
    codes = [(word.isalpha() and encode(word)) or f"as {word}" for word in words.vocabulary.to_list()]
    sounds = textkit.Values.of("", pl.Series(codes, dtype=pl.String))
    return Vectors.counting(evolve(words, tokens=sounds.codes[words.tokens], vocabulary=sounds.texts, seen=sounds.seen))
