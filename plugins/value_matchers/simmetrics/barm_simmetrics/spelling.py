"""Whether two short values are the same, and how much that says."""

import numpy as np
from attrs import field, frozen, validators
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table


@frozen
class SameValue:
    """0 if the cleaned values differ. If they agree, from 0.5 for a value that every row has to 1 for a rare one."""

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = textkit.values(table, attributes)
        agreed = np.append(0.5 + textkit.rarity(column.counts(statistics)) / 2, np.float32(np.nan))

        def compare(left: Rows, right: Rows) -> Scores:
            one, other = column.codes.take(left), column.codes.take(right)
            scores: Scores = agreed[np.minimum(one, other)] * (one == other)
            return scores

        return compare


@frozen
class Spelling:
    """Like `same_value`, but forgives slips of the pen: the score falls to 0.5 at `slips` edits, or fewer if short."""

    slips: float = field(default=3, validator=validators.gt(0))

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = textkit.values(table, attributes)
        texts, rarities = column.texts, textkit.rarity(column.counts(statistics))

        def compare(left: Rows, right: Rows) -> Scores:
            one, other, scores = column.codes.take(left), column.codes.take(right), np.empty(len(left), np.float32)
            _spell(texts.data, texts.offsets, float(self.slips), textkit.slip_scratch(), one, other, scores)
            return textkit.weigh_by_rarity(scores, rarities, one, other)

        return compare


@textkit.kernel
def _spell(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    slips: float,
    scratch: NDArray[np.int64],
    left: Rows,
    right: Rows,
    scores: Scores,
) -> None:
    for pair in range(len(scores)):
        textkit.look_ahead(offsets, data, left, pair)
        textkit.look_ahead(offsets, data, right, pair)
        one, other = left[pair], right[pair]
        if one < 0 or other < 0 or one == other:
            scores[pair] = 1 if min(one, other) >= 0 else np.nan
        else:
            start, end = offsets[one], offsets[one + 1]
            scores[pair] = textkit.slip_score(data, start, end, offsets[other], offsets[other + 1], slips, scratch)
