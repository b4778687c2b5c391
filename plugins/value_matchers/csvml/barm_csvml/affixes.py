"""The titles before a name and the suffixes after it, in lower-case text."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

import barm_textkit as textkit

TITLE = rf"^(?:(?:{'|'.join(textkit.word_list('mens_titles', 'womens_titles', 'other_titles'))})\b\.? +)+"
_GENERATIONS = {
    word: rank for rank, words in enumerate(textkit.word_list("generations"), 1) for word in words.split("=")
}
SUFFIX = rf"[, ]+({'|'.join(_GENERATIONS)})\b\.?"


def bare(names: pl.Series) -> tuple[pl.Series, NDArray[np.int8]]:
    """Names without titles and suffixes, and the generation that each suffix gave."""
    places = names.str.contains_any([" ", ","]).arg_true()
    longer, generations = names[places], np.zeros(len(names), np.int8)
    if longer.is_empty():
        return names, generations
    generations[places] = longer.str.extract(SUFFIX).replace_strict(_GENERATIONS, default=0).fill_null(0)
    return names.clone().scatter(places, longer.str.replace(SUFFIX, "").str.replace(TITLE, "")), generations
