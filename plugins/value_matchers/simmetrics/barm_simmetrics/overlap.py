"""How much of two values' words or 3-grams is shared, counting rare ones for more."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table

from .scoring import remembering

Over = Literal["both", "shorter"]


@frozen
class SharedTrigrams:
    """The idf-weighted cosine of the sets of 3-grams, spaces aside. `over = "shorter"` forgives added text.

    A record that has none of the attributes in `needs` counts as missing: what is left of it may say very little.
    """

    over: Over = "both"
    needs: tuple[str, ...] = ()

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        grams = textkit.qgrams(table, attributes, pad=1, spaces=False)
        if self.needs:
            grams = evolve(grams, codes=np.where(textkit.values(table, self.needs).codes < 0, -1, grams.codes))
        return _overlap(table, grams, statistics, self.over)


@frozen
class SharedWords:
    """The idf-weighted cosine of the sets of words. `over = "shorter"` forgives added words."""

    over: Over = "both"

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        return _overlap(table, textkit.words(table, attributes), statistics, self.over)


def _overlap(table: Table, bags: textkit.Bags, statistics: Statistics, over: Over) -> Compare:
    counts = bags.counts(statistics)
    share = table.view(("simmetrics", "overlap", counts), lambda: _sharing(bags, textkit.idf(counts) ** 2))

    def compare(left: Rows, right: Rows) -> Scores:
        one, other = bags.codes.take(left), bags.codes.take(right)
        shared, here, there = share(one, other)
        whole = np.minimum(here, there) if over == "shorter" else np.sqrt(here * there)
        scores: Scores = np.minimum(shared / whole, 1)
        return scores

    return compare


def _sharing(bags: textkit.Bags, weights: Scores) -> Callable[[Rows, Rows], Scores]:
    totals = bags.sums(weights)
    starts, tokens = bags.offsets.view(np.uint64), bags.tokens.view(np.uint32)  # spares the test for a negative index

    def share(one: Rows, other: Rows) -> Scores:
        sums = np.empty((3, len(one)), np.float32)
        _share(starts, tokens, weights, totals, np.zeros(len(weights), np.float32), one, other, sums)
        return sums

    return remembering(share)


@textkit.kernel
def _share(
    starts: NDArray[np.uint64],
    tokens: NDArray[np.uint32],
    weights: Scores,
    totals: Scores,
    own: Scores,
    left: Rows,
    right: Rows,
    sums: Scores,
) -> None:
    """The weight that each pair shares, and that of each of its two values."""
    held = -1  # the value whose weights lie in `own`: pairs come sorted, so it often serves again
    for pair in range(len(left)):
        textkit.look_ahead(starts, tokens, left, pair)
        textkit.look_ahead(starts, tokens, right, pair)
        textkit.prefetch(totals, right[min(pair + textkit.AHEAD, len(right) - 1)])
        one, other = left[pair], right[pair]
        if one < 0 or other < 0 or one == other:
            sums[0, pair] = sums[1, pair] = sums[2, pair] = 1 if min(one, other) >= 0 else np.nan
            continue
        if one != held:
            for at in range(starts[max(held, 0)], starts[held + 1]):
                own[tokens[at]] = 0
            for at in range(starts[one], starts[one + 1]):
                own[tokens[at]] = weights[tokens[at]]
            held = one
        shared = 0.0
        for at in range(starts[other], starts[other + 1]):
            shared += own[tokens[at]]
        sums[0, pair], sums[1, pair], sums[2, pair] = shared, totals[one], totals[other]
