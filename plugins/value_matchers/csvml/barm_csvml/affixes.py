"""The titles before a name and the suffixes after it, in lower-case text."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

TITLE = r"^(?:(?:mr|mrs|ms|miss|mx|dr|prof|sir|dame|rev|herr|frau|mme|mlle)\b\.? +)+"
SUFFIX = r"[, ]+(jr|sr|junior|senior|ii|iii|iv|2nd|3rd)\b\.?"
_GENERATIONS = {"sr": 1, "senior": 1, "jr": 2, "junior": 2, "ii": 2, "2nd": 2, "iii": 3, "3rd": 3, "iv": 4}


def bare(names: pl.Series) -> tuple[pl.Series, NDArray[np.int8]]:
    """Names without titles and suffixes, and the generation that each suffix gave."""
    places = names.str.contains_any([" ", ","]).arg_true()
    longer, generations = names.gather(places), np.zeros(len(names), np.int8)
    generations[places] = longer.str.extract(SUFFIX).replace_strict(_GENERATIONS, default=0).fill_null(0)
    return names.clone().scatter(places, longer.str.replace(SUFFIX, "").str.replace(TITLE, "")), generations
