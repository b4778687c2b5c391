"""Attributes that must agree: no entity may hold two of their values. A missing value agrees with any."""

import numpy as np
import polars as pl

from .arrays import Mask, Rows
from .matrices import PositioningMatrix
from .table import Table


def values_to_agree(table: Table) -> Rows:
    """A row per record and a column per attribute that must agree: its value's number from 1, or 0 if missing."""

    def number() -> Rows:
        names = [attribute.name for attribute in table.attributes if attribute.must_agree]
        numbers = np.zeros((len(table), len(names)), np.int32)
        for place, name in enumerate(names):
            spelt = table.text(name).str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
            if table.attribute(name).kind == "year":  # one source may give the whole date
                spelt = spelt.str.replace(r"^(\d{4})-.*", "${1}")
            numbers[:, place] = spelt.rank("dense").fill_null(0).cast(pl.Int32)
        return numbers

    return table.view("values to agree", number)


def disagreeing(pairs: PositioningMatrix) -> Mask:
    """Which pairs differ in an attribute that must agree."""
    found = np.zeros(len(pairs), bool)
    for numbers in values_to_agree(pairs.table).T:
        one, other = numbers[pairs.left], numbers[pairs.right]
        found |= (one != other) & (one > 0) & (other > 0)
    return found
