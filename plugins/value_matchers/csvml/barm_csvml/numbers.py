"""Numbers and prices."""

import numpy as np
import polars as pl
from attrs import field, frozen, validators

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table


@frozen
class Ratio:
    """The smaller number over the larger, and 0 if their signs differ."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = table.coded(*attributes)
        numbers = textkit.parse_numbers(column.values, statistics, column.counts).to_numpy().take(column.codes)

        def compare(left: Rows, right: Rows) -> Scores:
            one, other = numbers[left], numbers[right]
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                return np.where(one == other, 1, np.minimum(one / other, other / one).clip(0, 1)).astype(np.float32)

        return compare


@frozen
class Nearby:
    """The distance over one or more numbers: 0 from `far`, 0.5 at a tenth of it, and 1 within a hundredth.

    For a latitude and a longitude, 0.03 degrees are about 3 km. An attribute of the kind `point` holds both.
    """

    far: float = field(default=0.03, validator=validators.gt(0))

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        axes = [
            textkit.parse_numbers(axis, statistics).to_numpy() for name in attributes for axis in _axes(table, name)
        ]

        def compare(left: Rows, right: Rows) -> Scores:
            apart = np.sqrt(sum((axis[left] - axis[right]) ** 2 for axis in axes)).clip(self.far / 100, self.far)
            return np.asarray(np.log10(self.far / apart) / 2, np.float32).clip(0, 1)

        return compare


def _axes(table: Table, attribute: str) -> list[pl.Series]:
    text = table.text(attribute)
    return (
        text.str.splitn(" ", 2).struct.unnest().get_columns() if table.attribute(attribute).kind == "point" else [text]
    )
