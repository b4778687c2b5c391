"""Records that share a rare key: a value, or two values that are each common. Linear in the rows."""

import polars as pl
from attrs import field, frozen, validators

from barm_core import BlockingMatrix, Statistics, Table

from .crowds import chain_crowds
from .keys import Named, keys_of, renumbered
from .partitioned import best_of, blocks_of, offers_in
from .search import best_partners, key_weights

_WORDY = ("title", "organisation", "person_name", "authors", "text")


@frozen
class RareKeys:
    """Pairs records that share a key held by at most `largest` rows, and keeps each record's `k` best.

    An attribute in `attributes` gives its whole value. One in `words` gives its `rarest` few words, and one in
    `ends` its first and last letters. One in `initials` pairs a name with its acronym. Records that agree on more and
    rarer keys are better. With none named, every attribute gives its whole value, and running text its words too.
    """

    attributes: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    initials: tuple[str, ...] = ()
    rarest: int = field(default=4, validator=validators.gt(0))
    largest: int = field(default=20, validator=validators.gt(1))
    k: int = field(default=6, validator=validators.gt(0))

    def block(self, table: Table) -> BlockingMatrix:
        keys = renumbered(keys_of(table, self._attributes(table), self.rarest, Statistics()), self.largest)
        weights, k = key_weights(keys.counts, len(table)), min(self.k, len(table) + 1)
        chained, best = chain_crowds(table, keys), best_partners(table, keys, weights, self.largest, k)
        del keys  # the largest array of a run
        return BlockingMatrix.from_pairs(table, *best) | BlockingMatrix.from_pairs(table, *chained)

    def keys(self, table: Table, statistics: Statistics) -> pl.DataFrame:
        return blocks_of(keys_of(table, self._attributes(table), self.rarest, statistics), self.largest, statistics)

    def offers(self, keyed: pl.DataFrame, sides: tuple[slice, slice]) -> pl.DataFrame:
        return offers_in(keyed, sides, self.k)

    def choose(self, offers: pl.DataFrame) -> pl.DataFrame:
        return best_of(offers, self.k)

    def _attributes(self, table: Table) -> Named:
        given = self.attributes, self.words, self.ends, self.initials
        whole, words, ends, initials = (table.chosen(names) if names else () for names in given)
        if not any(given):
            whole = table.chosen()
            words = tuple(name for name in whole if table.attribute(name).kind in _WORDY)
        return Named(whole, words, ends, initials)
