"""The paper's similarity of two titles."""

import numpy as np
import polars as pl
from attrs import field, frozen, validators
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Compare, Floats, Rows, Scores, Statistics, Table

from .shares import Over, share

Longs = NDArray[np.int64]
STOP_WORDS = ("a", "an", "and", "as", "at", "by", "for", "from", "in", "into", "of", "on", "or", "the", "to", "with")


@frozen
class Title:
    """The longest common subsequence of words, over the shorter length. A word also matches its prefixes.

    `over = "both"` divides by the mean length, `exact_numbers` keeps 1 from matching 10, and `shortest_prefix` keeps J
    from matching Java. A title made only of `stop_words` keeps them.
    """

    over: Over = "shorter"
    exact_numbers: bool = False
    shortest_prefix: int = field(default=1, validator=validators.ge(1))
    stop_words: tuple[str, ...] = STOP_WORDS

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        bags = textkit.words(table, attributes, repeats=True)
        words = pl.Series(bags.vocabulary.to_list(), dtype=pl.String)
        stop_words = textkit.clean(pl.Series(self.stop_words, dtype=pl.String)).to_list()
        tokens, offsets = _without(bags, words.is_in(stop_words).to_numpy())
        ranks, reach = self._prefixes(words)
        tokens, sizes = ranks[tokens], np.append(np.diff(offsets), 0)
        longest = sizes.max()

        def compare(left: Rows, right: Rows) -> Scores:
            one, other, common = bags.codes[left], bags.codes[right], np.zeros(len(left))
            _subsequence(offsets, tokens, reach, np.empty(longest, np.int64), one, other, common)
            return share(common, sizes[one], sizes[other], self.over)

        return compare

    def _prefixes(self, words: pl.Series) -> tuple[Rows, Rows]:
        """In alphabetical order, the words that a word begins follow it. Each word's rank, and each rank's last."""
        order = words.arg_sort().to_numpy()
        ordered = words.gather(order)
        last = ordered.search_sorted(ordered + "~").to_numpy() - 1
        exact = (ordered.str.len_bytes() < self.shortest_prefix) | (ordered.str.contains(r"\d") & self.exact_numbers)
        reach = np.where(exact.to_numpy(), np.arange(len(words)), last)
        return np.argsort(order).astype(np.int32), reach.astype(np.int32)


def _without(bags: textkit.Bags, unwanted: NDArray[np.bool_]) -> tuple[Rows, Longs]:
    """The values' tokens and offsets without these words, except in values that hold no others."""
    kept = ~unwanted[bags.tokens] | np.repeat(bags.sums((~unwanted).astype(np.float32)) == 0, np.diff(bags.offsets))
    return bags.tokens[kept], np.append(0, np.cumsum(kept))[bags.offsets]


@textkit.kernel
def _subsequence(
    offsets: Longs, tokens: Rows, reach: Rows, above: Longs, left: Rows, right: Rows, lengths: Floats
) -> None:
    for pair in range(len(lengths)):
        if left[pair] < 0 or right[pair] < 0:
            continue
        other, here = tokens[offsets[right[pair]] : offsets[right[pair] + 1]], 0
        for column in range(len(other)):
            above[column] = 0
        for word in tokens[offsets[left[pair]] : offsets[left[pair] + 1]]:
            diagonal = here = 0
            for column in range(len(other)):
                match = max(word, other[column]) <= reach[min(word, other[column])]
                here = max(diagonal + match, here, above[column])
                diagonal, above[column] = above[column], here
        lengths[pair] = here
