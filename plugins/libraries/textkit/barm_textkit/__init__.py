"""Cleaning, words, q-grams and tf-idf. Each view is built once per table and shared by every plugin that asks."""

from .cleaning import SPACE, Texts, clean
from .compiling import kernel
from .parsing import parse_dates, parse_numbers
from .slips import slip_distance, slip_score, slip_scratch
from .tokens import Bags, qgrams, words, words_of
from .values import Values, values
from .weights import idf, rarity, tfidf, weigh_by_rarity

__all__ = [
    "SPACE",
    "Bags",
    "Texts",
    "Values",
    "clean",
    "idf",
    "kernel",
    "parse_dates",
    "parse_numbers",
    "qgrams",
    "rarity",
    "slip_distance",
    "slip_score",
    "slip_scratch",
    "tfidf",
    "values",
    "weigh_by_rarity",
    "words",
    "words_of",
]
