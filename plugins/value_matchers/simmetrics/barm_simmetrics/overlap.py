"""How much of two values' words or 3-grams is shared, counting rare ones for more."""

from typing import Literal

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table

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
        return _overlap(grams, statistics, self.over)


@frozen
class SharedWords:
    """The idf-weighted cosine of the sets of words. `over = "shorter"` forgives added words."""

    over: Over = "both"

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        return _overlap(textkit.words(table, attributes), statistics, self.over)


def _overlap(bags: textkit.Bags, statistics: Statistics, over: Over) -> Compare:
    weights = textkit.idf(bags.counts(statistics)) ** 2
    totals = bags.sums(weights)
    starts, tokens = bags.offsets.view(np.uint64), bags.tokens.view(np.uint32)  # spares the test for a negative index

    def compare(left: Rows, right: Rows) -> Scores:
        scores, own = np.empty(len(left), np.float32), np.zeros(len(weights), np.float32)
        one, other = bags.codes.take(left), bags.codes.take(right)
        _share(starts, tokens, weights, totals, over == "shorter", own, one, other, scores)
        return scores

    return compare


@textkit.kernel
def _share(
    starts: NDArray[np.uint64],
    tokens: NDArray[np.uint32],
    weights: Scores,
    totals: Scores,
    shorter: bool,
    own: Scores,
    left: Rows,
    right: Rows,
    scores: Scores,
) -> None:
    held = -1  # the value whose weights lie in `own`: pairs come sorted, so it often serves again
    for pair in range(len(scores)):
        textkit.look_ahead(starts, tokens, left, pair)
        textkit.look_ahead(starts, tokens, right, pair)
        one, other = left[pair], right[pair]
        if one < 0 or other < 0 or one == other:
            scores[pair] = 1 if min(one, other) >= 0 else np.nan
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
        whole = min(totals[one], totals[other]) if shorter else np.sqrt(totals[one] * totals[other])
        scores[pair] = min(shared / whole, 1.0)
