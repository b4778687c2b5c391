"""Numbers and prices."""

import numpy as np
from attrs import frozen

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table


@frozen
class Ratio:
    """The smaller number over the larger, and 0 if their signs differ."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        numbers = textkit.parse_numbers(table.text(*attributes), statistics).to_numpy()

        def compare(left: Rows, right: Rows) -> Scores:
            one, other = numbers[left], numbers[right]
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                return np.where(one == other, 1, np.minimum(one / other, other / one).clip(0, 1)).astype(np.float32)

        return compare


@frozen
class Nearby:
    """Latitudes or longitudes: 1 within 0.0003 degrees (about 30 m), 0.5 at 0.003, and 0 from 0.03 (about 3 km)."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        degrees = textkit.parse_numbers(table.text(*attributes), statistics).to_numpy()

        def compare(left: Rows, right: Rows) -> Scores:
            apart = np.abs(degrees[left] - degrees[right]).clip(0.0003, 0.03)
            return np.asarray(np.log10(0.03 / apart) / 2, np.float32).clip(0, 1)

        return compare
