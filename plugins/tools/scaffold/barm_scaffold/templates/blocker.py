import polars as pl
from attrs import field, frozen, validators

import barm_core as barm


@frozen
class YoursBlocker:
    """Pairs the records whose `attributes` start with the same `letters`, unless more than `largest` do."""

    attributes: tuple[str, ...] = ()
    letters: int = field(default=5, validator=validators.gt(0))
    largest: int = field(default=50, validator=validators.gt(1))

    def block(self, table: barm.Table) -> barm.BlockingMatrix:
        keys = table.text(*self.attributes).str.to_lowercase().str.head(self.letters)
        rows = keys.to_frame("key").with_row_index("row").filter(pl.len().over("key") <= self.largest)
        pairs = rows.join(rows, on="key")  # a missing key joins nothing
        return barm.BlockingMatrix.from_pairs(table, pairs["row"], pairs["row_right"])
