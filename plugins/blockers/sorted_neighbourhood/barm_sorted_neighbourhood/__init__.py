"""Multi-pass sorted neighbourhood (Hernández and Stolfo): records that lie close together when sorted on a key."""

import numpy as np
from attrs import field, frozen, validators

import barm_textkit as textkit
from barm_core import BarmError, BlockingMatrix, Rows, Table

_PASSES = 5  # when no attribute is named


@frozen
class SortedNeighbourhood:
    """Sorts both tables together, once per attribute, and pairs the records inside a sliding `window`.

    With `distinct`, the window slides over distinct values, so that ties are never cut.
    """

    attributes: tuple[str, ...] = ()
    window: int = field(default=10, validator=validators.gt(0))
    distinct: bool = False
    most: int = field(default=50, validator=validators.gt(0))

    def __attrs_post_init__(self) -> None:
        if self.window == 1 and not self.distinct:
            raise BarmError("a window of one record holds no pair; widen it, or set distinct=true for equal values")

    def block(self, table: Table) -> BlockingMatrix:
        keys = textkit.blocking_keys(table, self.attributes)
        columns = {key: textkit.values(table, key) for key in keys}
        passes = {key: textkit.alphabetical(column.texts, column.codes) for key, column in columns.items()}
        if not self.attributes and 0 < len(keys) < _PASSES:
            for number, places in enumerate(_rare_words(table, _PASSES - len(keys)), 1):
                passes[f"each record's rare word {number}",] = places

        def slide(key: textkit.Key, budget: int) -> textkit.Alike:
            places = passes[key] if self.distinct else _untied(passes[key], textkit.record_order(table))
            line = np.arange(places.max(initial=-1) + 1, dtype=np.int32)
            return textkit.Alike.within(places, line, np.array([len(line)]), budget, reach=self.window - 1)

        return textkit.composite(table, "sorted_neighbourhood", list(passes), self.most, slide)


def _untied(places: Rows, record_order: Rows) -> Rows:
    filled, untied = np.flatnonzero(places >= 0), places.copy()
    untied[filled[np.argsort(places[filled].astype(np.int64) << 32 | record_order[filled])]] = np.arange(len(filled))
    return untied


def _rare_words(table: Table, count: int) -> list[Rows]:
    """Keys for a narrow table: each row's rarest word that another row has too, its second rarest, and so on."""
    words = textkit.words(table, textkit.telling_attributes(table))
    holders = words.seen.counts[words.tokens]
    owners = np.repeat(np.arange(len(words.offsets) - 1), np.diff(words.offsets))[holders > 1]
    shared = words.tokens[holders > 1][np.lexsort((holders[holders > 1], owners))]
    rank = np.arange(len(owners)) - np.searchsorted(owners, owners)
    chosen = np.full((count, len(words.offsets)), -1, np.int32)  # the missing code -1 picks the spare last column
    chosen[rank[rank < count], owners[rank < count]] = shared[rank < count]
    return list(textkit.alphabetical(words.vocabulary, chosen[:, words.codes]))
