"""Acronyms and abbreviations, against the names that they stand for."""

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Floats, Mask, Rows, Statistics, Table

from .measure import NameMeasure, Score
from .names import Names, NameType


@frozen
class Acronym(NameMeasure):
    """1 if one name is the other's initials, less if there are only two or it is a looser abbreviation, or else 0."""

    def scorer(self, parsed: Names, table: Table, statistics: Statistics) -> Score:
        letters, ways = parsed.letters, textkit.initials(parsed.texts)
        packed, lengths = textkit.clean(letters), letters.str.len_bytes().to_numpy()

        def stands_for(rows: Rows, other_rows: Rows) -> Floats:
            short, long = parsed.codes[rows], parsed.codes[other_rows]
            can_be = parsed.abbreviated[rows] & (parsed.sorts[other_rows] != NameType.PERSON)
            asked = np.flatnonzero(can_be & (lengths[long] > lengths[short] + 2))
            short, long, scores = short[asked], long[asked], np.zeros(len(rows))
            acronym, made = letters.gather(short), [way.gather(long) for way in ways]
            exact = ((acronym == made[0]) | (acronym == made[1])).to_numpy()
            # The C of GEC is for a legal form, and USA has a word more than United States.
            nearly = ((acronym.str.head(-1) == made[1]) & (made[1].str.len_bytes() > 1)).to_numpy()
            inside = np.empty(len(asked), bool)
            _spelt_inside(packed.data, packed.offsets, short, long, inside)
            # U.S. Treasury uses the abbreviation, and does not spell it out.
            uses_it = pl.lit(parsed.texts.gather(long)).str.starts_with(pl.lit(parsed.texts.gather(short)) + " ")
            inside &= ~pl.select(uses_it).to_series().to_numpy()
            nearly = nearly & (inside | (lengths[short] > 3))
            scores[asked] = np.select([exact, nearly, inside], [np.where(lengths[short] > 2, 1, 0.8), 0.75, 0.5])
            return scores

        return lambda left, right: np.maximum(stands_for(left, right), stands_for(right, left))


@textkit.kernel
def _spelt_inside(data: NDArray[np.uint8], offsets: NDArray[np.int64], short: Rows, long: Rows, inside: Mask) -> None:
    """Whether the short name's letters start the long one and come in its order, as VW in Volkswagen."""
    for pair in range(len(inside)):
        at, end = offsets[short[pair]], offsets[short[pair] + 1]
        starts = data[at] == data[offsets[long[pair]]]
        for place in range(offsets[long[pair]], offsets[long[pair] + 1]):
            if at < end and data[at] == data[place]:
                at += 1
        inside[pair] = starts and at == end
