"""Cleaning, words, q-grams and tf-idf. Each view is built once per table and shared by every plugin that asks."""

from .blocking import Alike, composite
from .cleaning import SPACE, Texts, clean
from .compiling import kernel
from .keys import Key, alphabetical, blocking_keys, record_order, telling_attributes
from .neighbours import Vectors, closest, keep_best, shortlist
from .parsing import parse_dates, parse_numbers
from .prefetching import AHEAD, look_ahead, prefetch
from .slips import slip_distance, slip_score, slip_scratch
from .tokens import Bags, qgrams, words, words_of
from .values import Values, intern, values
from .weights import idf, rarity, tfidf, weigh_by_rarity

__all__ = [
    "AHEAD",
    "SPACE",
    "Alike",
    "Bags",
    "Key",
    "Texts",
    "Values",
    "Vectors",
    "alphabetical",
    "blocking_keys",
    "clean",
    "closest",
    "composite",
    "idf",
    "intern",
    "keep_best",
    "kernel",
    "look_ahead",
    "parse_dates",
    "parse_numbers",
    "prefetch",
    "qgrams",
    "rarity",
    "record_order",
    "shortlist",
    "slip_distance",
    "slip_score",
    "slip_scratch",
    "telling_attributes",
    "tfidf",
    "values",
    "weigh_by_rarity",
    "words",
    "words_of",
]
