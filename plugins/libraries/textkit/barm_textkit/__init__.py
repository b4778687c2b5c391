"""Cleaning, words, q-grams and tf-idf. Each view is built once per table and shared by every plugin that asks."""

from .acronyms import Acronyms, acronyms, initials
from .alternatives import Alternatives, alternatives, any_alternative
from .batches import rewritten
from .blocking import Alike, composite
from .cleaning import SPACE, Texts, clean
from .compiling import kernel
from .keys import Key, alphabetical, blocking_keys, record_order, telling_attributes
from .lexicon import word_list
from .neighbours import Vectors, closest, keep_best, shortlist
from .parsing import parse_dates, parse_numbers
from .prefetching import AHEAD, look_ahead, prefetch
from .quantities import quantities, standard_quantities, without_quantities
from .slips import count_ones, slip_distance, slip_score, slip_scratch
from .tokens import Bags, qgrams, words, words_of
from .values import Values, intern, values
from .weights import idf, rarity, tfidf, weigh_by_rarity

__all__ = [
    "AHEAD",
    "SPACE",
    "Acronyms",
    "Alike",
    "Alternatives",
    "Bags",
    "Key",
    "Texts",
    "Values",
    "Vectors",
    "acronyms",
    "alphabetical",
    "alternatives",
    "any_alternative",
    "blocking_keys",
    "clean",
    "closest",
    "composite",
    "count_ones",
    "idf",
    "initials",
    "intern",
    "keep_best",
    "kernel",
    "look_ahead",
    "parse_dates",
    "parse_numbers",
    "prefetch",
    "qgrams",
    "quantities",
    "rarity",
    "record_order",
    "rewritten",
    "shortlist",
    "slip_distance",
    "slip_score",
    "slip_scratch",
    "standard_quantities",
    "telling_attributes",
    "tfidf",
    "values",
    "weigh_by_rarity",
    "without_quantities",
    "word_list",
    "words",
    "words_of",
]
