"""The initials of names, and the names that may be initials."""

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

from barm_core import Rows, Table

from .cleaning import Texts
from .lexicon import word_list
from .values import Values, values

_CONNECTIVES = rf"(?-u:\b)(?:{'|'.join(word_list('connectives'))})(?-u:\b)"
_ACRONYM = "^[a-z]{3,8}$"


@frozen(eq=False)
class Acronyms:
    """Per distinct value, as places in `spellings` or -1: what it is if `written` as one, and those `made` of it.

    A spare last row serves the missing code -1. `keys` are the spellings' hashes.
    """

    spellings: Texts
    keys: NDArray[np.uint64]
    written: Rows
    made: Rows


def initials(names: pl.Series) -> list[pl.Series]:
    """The ways to make an acronym of each cleaned name: of all its words, or of all but the connectives."""
    ways = names, names.str.replace_all(_CONNECTIVES, "")
    return [way.str.extract_all(r"(?-u:\b)[a-z0-9]").list.join("") for way in ways]


def acronyms(table: Table, attributes: tuple[str, ...]) -> Acronyms:
    """For the distinct texts of `values(table, attributes)`."""

    def build() -> Acronyms:
        names = pl.Series([*values(table, attributes).texts.to_list(), None], dtype=pl.String)
        ways = pl.concat([names, *initials(names)])
        found = Values.of("", ways.set(~ways.str.contains(_ACRONYM), None))
        codes = found.codes.reshape(-1, len(names))
        return Acronyms(found.texts, found.seen.keys, codes[0], np.ascontiguousarray(codes[1:].T))

    return table.view(("textkit", "acronyms", attributes), build)
