"""Names compared word by word: which words they share, and which are left over."""

import numpy as np
from attrs import frozen

from barm_core import Floats, Rows, Statistics, Table

from .alignment import Aligner
from .measure import NameMeasure, Score
from .names import Names, NameType
from .phonetic_distance import Forms, edits

_USUAL = {  # how usual each `Kept` is as a way to shorten a name
    NameType.OTHER: [1.0, 0.9, 0.85, 0.8, 0.4],
    NameType.PERSON: [1.0, 1.0, 0.7, 1.0, 0.7],
    NameType.PLACE: [1.0, 0.7, 0.55, 0.6, 0.5],
}


@frozen
class ShortName(NameMeasure):
    """Above 0 if one name has all the other's words: the more so the rarer they are, and the more usual the cut."""

    def scorer(self, parsed: Names, table: Table, statistics: Statistics) -> Score:
        aligner, usual = Aligner.of(parsed, statistics), np.array([_USUAL[sort] for sort in NameType])

        def score(left: Rows, right: Rows) -> Floats:
            one, other = parsed.codes[left], parsed.codes[right]
            found = aligner.align(one, other)
            within = ((found.spare == 0) | (found.other_spare == 0)) & (found.rarity > 0)
            within &= ~aligner.qualified(one, other, found)
            within &= (one == other) | (aligner.every[one] + aligner.every[other] > 2)  # two lone words are variants
            kept = aligner.kept(one, other, found)
            cut = np.minimum(usual[parsed.sorts[left], kept], usual[parsed.sorts[right], kept])
            doubt = 2 * found.slips / np.maximum(found.rarity, 1) ** 2
            return np.where(within, cut * np.minimum(0.4 + 0.4 * found.rarity, 1) * (1 - doubt), 0.0)

        return score


@frozen
class NameConflict(NameMeasure):
    """0 if names that share a word differ in another, in a qualifier such as South, or as Mr and Mrs. Otherwise 1."""

    def scorer(self, parsed: Names, table: Table, statistics: Statistics) -> Score:
        aligner, forms = Aligner.of(parsed, statistics), Forms.of(parsed.letters)
        sizes = np.diff(parsed.bags.offsets)

        def score(left: Rows, right: Rows) -> Floats:
            one, other = parsed.codes[left], parsed.codes[right]
            found, apart = aligner.align(one, other), edits(forms, one, other)
            is_respaced = (sizes[one] != sizes[other]) & (apart < 1.05)
            differ = aligner.qualified(one, other, found) | (
                (found.spare != 0) & (found.other_spare != 0) & ~is_respaced
            )
            conflict = differ & (found.rarity > 0) & (apart > 0)
            return np.where(conflict, 0.0, 1.0)

        return score
