"""Two names' words, paired one to one: equal words first, then variants, then initials."""

from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from attrs import frozen

import barm_textkit as textkit
from barm_core import Floats, Mask, Rows, Statistics

from .names import Names
from .phonetic_distance import Forms, Longs, edits_between

_MOST_WORDS = 30  # read of a name, so that a set of them fits the bits of a number
_TOLERATED = 0.17  # edits per letter between two variants of a word
_INITIAL = 0.3  # what an initial is worth, as a share of its word


class Kept(IntEnum):
    """What the shorter name keeps of the longer."""

    ALL = 0
    BOTH_ENDS = 1  # John Kennedy, of John F. Kennedy
    START = 2  # Ford, of Ford Motor
    END = 3  # Lugovoi, of Andrei Lugovoi
    OTHER = 4  # France, of Bank of France


class Words(NamedTuple):
    """Name n has `tokens[offsets[n] : offsets[n + 1]]`, connectives aside, as places in `forms` and `rarity`."""

    offsets: Longs
    tokens: Longs
    forms: Forms
    rarity: Floats
    is_number: Mask


@frozen(eq=False)
class Alignment:
    """Per pair, with sets of words as bits from the lowest up."""

    rarity: Floats  # summed over the shared words
    slips: Floats  # the edits per letter in the least exact of them
    spare: Longs  # what the left name has left over
    other_spare: Longs


@frozen(eq=False)
class Aligner:
    """Besides the words it has sets of them per name: all, the qualifiers, and those that follow a connective."""

    words: Words
    every: Longs
    qualifiers: Longs
    after_connectives: Longs

    @classmethod
    def of(cls, parsed: Names, statistics: Statistics) -> Self:
        bags = parsed.bags
        connective = parsed.among("connectives")[bags.tokens]
        offsets, tokens = np.append(0, np.cumsum(~connective))[bags.offsets], bags.tokens[~connective].astype(np.int64)
        owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        places = np.arange(len(tokens)) - offsets[owners]
        bits = np.where(places < _MOST_WORDS, 1 << places.clip(max=_MOST_WORDS), 0)
        is_number = parsed.vocabulary.str.contains(r"^(?:\d+|[ivx]{2,5})$").to_numpy().copy()
        rarity = textkit.rarity(bags.counts(statistics)).astype(np.float64)
        sets = (
            True,
            (is_number | parsed.among("qualifiers"))[tokens],
            np.roll(connective, 1)[~connective] & (places > 0),
        )
        return cls(
            Words(offsets, tokens, Forms.of(parsed.vocabulary), rarity, is_number),
            *(np.bincount(owners, bits * chosen, len(offsets) - 1).astype(np.int64) for chosen in sets),
        )

    def align(self, one: Rows, other: Rows) -> Alignment:
        rarity, slips, spare, other_spare = np.zeros(len(one)), np.zeros(len(one)), self.every[one], self.every[other]
        _align(self.words, one, other, textkit.slip_scratch(), rarity, slips, spare, other_spare)
        return Alignment(rarity, slips, spare, other_spare)

    def qualified(self, one: Rows, other: Rows, found: Alignment) -> Mask:
        """Whether a qualifier or a number is left over."""
        spare: Longs = (found.spare & self.qualifiers[one]) | (found.other_spare & self.qualifiers[other])
        return spare > 0

    def kept(self, one: Rows, other: Rows, found: Alignment) -> Longs:
        """A `Kept` for each pair in which one name has nothing left over."""
        longer, spare = np.where(found.spare != 0, one, other), found.spare | found.other_spare
        shared = self.every[longer] & ~spare
        has_start, has_end = shared & 1 > 0, shared > self.every[longer] >> 1
        is_joined = shared & -shared & self.after_connectives[longer] > 0
        return np.select(
            [spare == 0, has_start & has_end, has_start, has_end & ~is_joined], list(Kept)[:-1], Kept.OTHER
        )


@textkit.kernel
def _align(
    words: Words,
    left: Rows,
    right: Rows,
    scratch: Longs,
    rarity: Floats,
    slips: Floats,
    spare: Longs,
    other_spare: Longs,
) -> None:
    at = words.forms.offsets
    for pair in range(len(left)):
        start, other_start = words.offsets[left[pair]], words.offsets[right[pair]]
        for stage in range(3):
            for place in range(min(words.offsets[left[pair] + 1] - start, _MOST_WORDS)):
                for other_place in range(min(words.offsets[right[pair] + 1] - other_start, _MOST_WORDS)):
                    if not spare[pair] >> place & other_spare[pair] >> other_place & 1:
                        continue
                    one, other = words.tokens[start + place], words.tokens[other_start + other_place]
                    length, other_length = at[one + 1] - at[one], at[other + 1] - at[other]
                    if one == other:
                        worth = 1.0 if length > 1 else _INITIAL
                    elif stage == 0 or words.is_number[one] or words.is_number[other]:
                        continue
                    elif stage == 1:
                        if abs(length - other_length) > 3:
                            continue
                        slip = edits_between(words.forms, one, other, scratch) / max(length, other_length)
                        if slip > _TOLERATED:
                            continue
                        worth, slips[pair] = 1.0, max(slips[pair], slip)
                    elif rarity[pair] > 0 and _shortens(words.forms, one, other):
                        worth = _INITIAL
                    else:
                        continue
                    spare[pair] ^= 1 << place
                    other_spare[pair] ^= 1 << other_place
                    rarity[pair] += worth * min(words.rarity[one], words.rarity[other])


@textkit.kernel
def _shortens(forms: Forms, one: int, other: int) -> bool:
    """Whether one word is the other's initial, or its start by three letters or more, as Ben is Benjamin's."""
    data, at = forms
    length, other_length = at[one + 1] - at[one], at[other + 1] - at[other]
    for place in range(min(length, other_length)):
        if data[at[one] + place] != data[at[other] + place]:
            return False
    return bool(length == 1 or other_length == 1 or abs(length - other_length) > 2)
