"""Names compared letter by letter, whatever their spaces."""

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import Floats, Rows, Statistics, Table

from .measure import NameMeasure, Score
from .names import NUMBER, Names
from .phonetic_distance import Forms, edits

_TOLERATED = 0.3  # edits per letter at which nothing is left of a likeness
_LONG = 14  # letters, beyond which no more edits are forgiven
_FREQUENT = 4


@frozen
class SameName(NameMeasure):
    """1 if the names are equal but for case, accents, punctuation, titles and legal forms, and otherwise 0."""

    def scorer(self, parsed: Names, table: Table, statistics: Statistics) -> Score:
        letters = parsed.letters.rank("dense").to_numpy()
        return lambda left, right: (letters[parsed.codes[left]] == letters[parsed.codes[right]]).astype(np.float32)


@frozen
class NameVariant(NameMeasure):
    """How nearly one name is a transliteration of the other, or a slip of the pen. Their numbers must agree.

    `counts` names the attribute that says how often each occurs. A slip is seldom repeated, so two frequent names
    must be closer than two rare ones.
    """

    counts: str = ""

    def scorer(self, parsed: Names, table: Table, statistics: Statistics) -> Score:
        forms, lengths = Forms.of(parsed.letters), parsed.letters.str.len_bytes().to_numpy()
        numbers = parsed.texts.str.extract_all(NUMBER).list.join(" ").rank("dense").to_numpy()
        counts = np.ones(len(table))
        if self.counts:
            given = table.text(self.counts).cast(pl.Float64, strict=False).fill_nan(None)
            counts = given.fill_null(1).clip(1, _FREQUENT).to_numpy()

        def score(left: Rows, right: Rows) -> Floats:
            one, other = parsed.codes[left], parsed.codes[right]
            tolerated = _TOLERATED * np.minimum(lengths[one], lengths[other]).clip(max=_LONG)
            likeness = 1 - edits(forms, one, other) * np.sqrt(np.minimum(counts[left], counts[right])) / tolerated
            return np.where(numbers[one] == numbers[other], likeness.clip(0), 0.0)

        return score
