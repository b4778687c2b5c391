"""Dates, compared at the precision that both have."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Compare, Counts, Rows, Scores, Statistics, Table


@frozen
class NearDate:
    """Forgives a coarser date, a swap of day and month, one wrong digit and a guessed century.

    Agreement on a rare date scores higher. Years alone have to be equal, though neighbours conflict only mildly.
    """

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        written = table.coded(*attributes)
        year, month, day = textkit.parse_dates(written.values, statistics, written.counts).fill_null(0).to_numpy().T
        days, places = np.unique((year * 10_000 + month * 100 + day).astype(np.int32), return_inverse=True)
        codes = places.astype(np.int32).take(written.codes)
        counts = np.bincount(codes, minlength=len(days))
        seen = Counts(days.astype(np.uint64), counts, len(table))
        rarities = textkit.rarity(statistics.counts(f"dates of {' + '.join(attributes)}", seen))

        def compare(left: Rows, right: Rows) -> Scores:
            one, other, scores = codes.take(left), codes.take(right), np.empty(len(left), np.float32)
            _compare(days.take(one), days.take(other), scores)
            return textkit.weigh_by_rarity(scores, rarities, one, other)

        return compare


@textkit.kernel
def _compare(left: NDArray[np.int32], right: NDArray[np.int32], scores: Scores) -> None:
    for pair in range(len(scores)):
        one, other = left[pair], right[pair]
        year, month, day = one // 10_000, one // 100 % 100, one % 100
        other_year, other_month, other_day = other // 10_000, other // 100 % 100, other % 100
        same_year = abs(year - other_year) in (0, 100)
        wrong_digits = 0
        for _ in range(8):
            wrong_digits += one % 10 != other % 10
            one, other = one // 10, other // 10
        if not year or not other_year:
            score = np.nan
        elif not wrong_digits:
            score = 1.0
        elif not month or not other_month:
            score = 0.7 if year == other_year else 0.25 if abs(year - other_year) == 1 else 0.0
        elif same_year and month == other_month and (not day or not other_day):
            score = 0.8
        elif same_year and ((month, day) == (other_day, other_month) or (month, day) == (other_month, other_day)):
            score = 0.9
        elif wrong_digits == 1 and day:
            score = 0.75
        elif (year == other_year) + (month == other_month) + (day == other_day > 0) == 2:
            score = 0.45
        else:
            score = 0.15 if year == other_year else 0.0
        scores[pair] = score
