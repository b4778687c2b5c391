"""An edit distance that forgives what transliteration changes."""

import string
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Floats, Rows
from barm_textkit import slip_distance

from .names import KNOWN

Longs = NDArray[np.int64]


class Forms(NamedTuple):
    """Of n texts, text i stands at i as written, at n + i as it sounds, and at 2n + i without its inner vowels."""

    data: NDArray[np.uint8]
    offsets: Longs

    @classmethod
    def of(cls, letters: pl.Series) -> "Forms":
        sounds = letters.str.replace_many(KNOWN["sounds"], leftmost=True).str.replace_many(KNOWN["vowels"])
        sounds = sounds.str.replace_many({letter * 2: letter for letter in string.ascii_lowercase})
        consonants = sounds.str.replace_all("[aeiou]+", "a").str.replace_all(r"\Ba\B", "")
        packed = textkit.clean(pl.concat([letters, sounds, consonants]))
        return cls(packed.data, packed.offsets)


def edits(forms: Forms, left: Rows, right: Rows) -> Floats:
    found = np.empty(len(left))
    _all_edits(forms, left.astype(np.int64), right.astype(np.int64), textkit.slip_scratch(), found)
    return found


@textkit.kernel
def edits_between(forms: Forms, one: int, other: int, scratch: Longs) -> float:
    """An edit costs 0.1 if the sound stays, 0.4 if only vowels change, and otherwise 1."""
    texts, at, total = (len(forms.offsets) - 1) // 3, forms.offsets, 0.0
    for cost in (0.1, 0.3, 0.6):
        total += cost * slip_distance(forms.data, at[one], at[one + 1], at[other], at[other + 1], scratch)
        one, other = one + texts, other + texts
    return total


@textkit.kernel
def _all_edits(forms: Forms, left: Longs, right: Longs, scratch: Longs, found: Floats) -> None:
    for pair in range(len(found)):
        found[pair] = edits_between(forms, left[pair], right[pair], scratch)
