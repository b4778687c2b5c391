"""The initials of names, and the names that may be initials."""

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

from barm_core import Rows, Table

from .cleaning import SPACE, Bytes, Offsets
from .compiling import kernel
from .lexicon import word_list
from .values import values

_CONNECTIVES = rf"(?-u:\b)(?:{'|'.join(word_list('connectives'))})(?-u:\b)"
_BITS, _BEFORE_A = 5, ord("a") - 1  # a word is packed into a number, with so many bits for each letter
_SHORTEST, _TOO_LONG = 1 << 2 * _BITS, 1 << 8 * _BITS  # an acronym has three to eight letters
_PACKED_CONNECTIVES = np.array(
    [
        sum(ord(letter) - _BEFORE_A << _BITS * place for place, letter in enumerate(word[::-1]))
        for word in word_list("connectives")
    ]
)


@frozen(eq=False)
class Acronyms:
    """Per distinct value, as places in `keys` or -1: what it is if `written` as one, and those `made` of it.

    A spare last row serves the missing code -1. A key is the same in any table, and has `lengths` letters.
    """

    keys: NDArray[np.uint64]
    lengths: Offsets
    written: Rows
    made: Rows


def initials(names: pl.Series) -> list[pl.Series]:
    """The ways to make an acronym of each cleaned name: of all its words, or of all but the connectives."""
    ways = names, names.str.replace_all(_CONNECTIVES, "")
    return [way.str.extract_all(r"(?-u:\b)[a-z0-9]").list.join("") for way in ways]


def acronyms(table: Table, attributes: tuple[str, ...]) -> Acronyms:
    """For the distinct texts of `values(table, attributes)`."""

    def build() -> Acronyms:
        texts = values(table, attributes).texts
        ways = np.zeros((len(texts) + 1, 3), np.int64)
        _pack(texts.data, texts.offsets, _PACKED_CONNECTIVES, ways)
        keys, places = np.unique(ways, return_inverse=True)
        codes = (places.reshape(ways.shape) - 1).astype(np.int32)
        lengths = np.log2(keys[1:]).astype(np.int64) // _BITS + 1
        return Acronyms(keys[1:].view(np.uint64), lengths, codes[:, 0].copy(), codes[:, 1:].copy())

    return table.view(("textkit", "acronyms", attributes), build)


@kernel
def _pack(data: Bytes, bounds: Offsets, connectives: Offsets, ways: Offsets) -> None:
    """Each text if it is one word, its initials, and those but for connectives; or 0 if that is no acronym."""
    for value in range(len(bounds) - 1):
        word = first = every = telling = words = 0
        for at in range(bounds[value], bounds[value + 1] + 1):
            if at < bounds[value + 1] and data[at] != SPACE:
                letter = data[at] - _BEFORE_A if data[at] > _BEFORE_A else -1  # a digit makes all that follows negative
                word, first = min(word, _TOO_LONG) << _BITS | letter if word >= 0 else -1, first or letter
                continue
            every = min(every, _TOO_LONG) << _BITS | first if every >= 0 else -1
            is_connective = False
            for connective in connectives:
                is_connective |= connective == word
            if not is_connective:
                telling = min(telling, _TOO_LONG) << _BITS | first if telling >= 0 else -1
            words, ways[value, 0], word, first = words + 1, word, 0, 0
        for way, packed in enumerate((ways[value, 0] * (words == 1), every, telling)):
            ways[value, way] = packed if _SHORTEST <= packed < _TOO_LONG else 0
