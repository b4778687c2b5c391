"""Cells that hold several values, such as two phone numbers or a name and an alias, of which any one may agree."""

import functools
from collections.abc import Callable
from itertools import compress
from typing import TypeVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import OR, Coded, Compare, Rows, Scores, Statistics, Table

MOST_ALTERNATIVES = 8  # read of a cell, which bounds the work on a pair
_NAMES = "given_name", "organisation", "person_name", "surname", "title"

Matcher = TypeVar("Matcher")
Prepare = Callable[[Matcher, Table, tuple[str, ...], Statistics], Compare]


@frozen(eq=False)
class Alternatives:
    """`table` has a row for each way to read a record. Those of row `r` run from `offsets[r]` to `offsets[r + 1]`."""

    table: Table
    offsets: NDArray[np.int64]


def alternatives(table: Table, attributes: tuple[str, ...]) -> Alternatives | None:
    """None if no cell holds several values. Of several attributes, which make a whole record, only names are parted."""

    def build() -> Alternatives | None:
        columns = [table.coded(name) for name in attributes]
        parted = [len(attributes) == 1 or table.attribute(name).kind in _NAMES for name in attributes]
        if not any(column.values.str.contains(OR, literal=True).any() for column in compress(columns, parted)):
            return None
        rows, codes, items = np.arange(len(table), dtype=np.int32), list[Rows](), []
        for column, is_parted in zip(columns, parted, strict=True):
            cells = column.values.fill_null("")
            lists = (
                (cells if is_parted else cells.str.replace_all(OR, " ", literal=True))
                .str.split(OR)
                .list.head(MOST_ALTERNATIVES)
            )
            sizes = lists.list.len().to_numpy().astype(np.int64)
            held = column.codes.take(rows)
            reading, place = _spread(sizes.take(held))
            own = (np.cumsum(sizes) - sizes).take(held.take(reading)) + place
            rows, codes = rows.take(reading), [*(earlier.take(reading) for earlier in codes), own.astype(np.int32)]
            items.append(lists.explode().replace("", None))
        values = dict(zip(attributes, map(Coded, items, codes), strict=True))
        kinds = tuple(map(table.attribute, attributes))
        readings = Table(values, kinds, table.source.take(rows), table.members.clear(), table.linking)
        return Alternatives(readings, np.searchsorted(rows, np.arange(len(table) + 1)))

    return table.view(("textkit", "alternatives", attributes), build)


def any_alternative(prepare: Prepare[Matcher]) -> Prepare[Matcher]:
    """Decorates a value matcher's `prepare`, so that a pair scores as the best pair of its cells' values."""

    @functools.wraps(prepare)
    def prepare_any(self: Matcher, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        found = alternatives(table, attributes)
        if found is None:
            return prepare(self, table, attributes, statistics)
        compare, offsets, sizes = (
            prepare(self, found.table, attributes, statistics),
            found.offsets,
            np.diff(found.offsets),
        )

        def best(left: Rows, right: Rows) -> Scores:
            pair, place = _spread(sizes.take(left) * sizes.take(right))
            here, there = np.divmod(place, sizes.take(right.take(pair)))
            one, other = offsets.take(left.take(pair)) + here, offsets.take(right.take(pair)) + there
            scores = compare(one.astype(np.int32), other.astype(np.int32))
            return np.fmax.reduceat(scores, np.flatnonzero(place == 0)) if len(scores) else scores

        return best

    return prepare_any


def _spread(sizes: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For lists of these sizes laid end to end, each item's list and its place in it."""
    lists = np.repeat(np.arange(len(sizes)), sizes)
    return lists, np.arange(len(lists)) - (np.cumsum(sizes) - sizes).take(lists)
