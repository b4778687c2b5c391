"""Records that share a rare key: a value, or two values that are each common. Linear in the rows."""

from attrs import field, frozen, validators

from barm_core import BlockingMatrix, Table

from .keys import key_matrix
from .search import best_partners


@frozen
class RareKeys:
    """Pairs records that share a key held by at most `largest` rows, and keeps each record's `k` best.

    An attribute in `attributes` gives its whole value. One in `words` gives its `rarest` few words. Records that
    agree on more and rarer values are better. With neither named, every attribute gives both.
    """

    attributes: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    rarest: int = field(default=4, validator=validators.gt(0))
    largest: int = field(default=20, validator=validators.gt(1))
    k: int = field(default=6, validator=validators.gt(0))

    def block(self, table: Table) -> BlockingMatrix:
        named = self.attributes or self.words
        whole, words = (table.chosen(names) if names or not named else () for names in (self.attributes, self.words))
        keys, counts = key_matrix(table, whole, words, self.rarest)
        k = min(self.k, len(table) + 1)
        return BlockingMatrix.from_pairs(table, *best_partners(table, keys, counts, self.largest, k))
