"""From values that are alike to pairs of rows, counted before they are built and capped where there are too many."""

import logging
from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import BlockingMatrix, Rows, Table, in_parallel

from .keys import Key, record_order

Sizes = NDArray[np.int64]
_FEWEST_ROWS = 10_000  # a smaller table may have as many pairs as one of this size


@frozen(eq=False)
class Alike:
    """What a simple blocker finds: value `one[i]` is like `other[i]`, and each value is like itself.

    `codes` gives each row's value, or -1. `capped_by` names the options that may have held pairs back.
    """

    codes: Rows
    one: Rows
    other: Rows
    capped_by: frozenset[str] = frozenset()

    @classmethod
    def within(cls, codes: Rows, members: Rows, sizes: Sizes, budget: int, reach: int | None = None) -> "Alike":
        """`members` lists groups of values, one after another. Each is like the next `reach` in its group, or all."""
        wanted = min(reach if reach is not None else len(members), int(sizes.max(initial=1)) - 1)
        afforded = _furthest(wanted, lambda reach: _count_within(sizes, reach), budget)
        return cls(codes, *_within(members, sizes, afforded), frozenset(["most"] if afforded < wanted else []))


def composite(
    table: Table, blocker: str, keys: Sequence[Key], most: int, find: Callable[[Key, int], Alike]
) -> BlockingMatrix:
    """Eq. 1: the OR of a simple blocker per key. `find` is given the key and its budget, `most` pairs per row."""
    budget = most * max(len(table), _FEWEST_ROWS)

    def simple(key: Key) -> tuple[BlockingMatrix, frozenset[str]]:
        alike = find(key, budget)
        blocking, thinned = _rows_of(table, alike, budget)
        return blocking, alike.capped_by | ({"most"} if thinned else set())

    found = in_parallel(simple, keys)
    if options := sorted({option for _, capped_by in found for option in capped_by}):
        logging.getLogger("barm").warning(
            "the blocker %r capped its pairs on %s; raise its %s to get more",
            blocker,
            ", ".join(repr(" + ".join(key)) for key, (_, capped_by) in zip(keys, found, strict=True) if capped_by),
            " and ".join(f"`{option}`" for option in options),
        )
    return BlockingMatrix.from_pairs(table, [], []).union(*(blocking for blocking, _ in found))


def _rows_of(table: Table, alike: Alike, budget: int) -> tuple[BlockingMatrix, bool]:
    """Every pair of rows with alike values or, over budget, only those nearest in record order in the large blocks."""
    rows, count = np.flatnonzero(alike.codes >= 0).astype(np.int32), int(alike.codes.max(initial=-1)) + 1
    # A group is the rows of one value on one side.
    groups = alike.codes[rows] + np.int64(count) * (rows >= table.sides[0].stop)
    sizes = np.bincount(groups, minlength=2 * count)
    smaller, larger = _blocks(alike, sizes, table.linking)
    alone = sizes[:0] if table.linking else sizes  # in deduplication a group is also a block by itself

    def pairs_at(reach: int) -> int:
        return int(sizes[smaller] @ sizes[larger].clip(max=reach)) + _count_within(alone, reach)

    wanted = max(int(sizes[larger].max(initial=0)), int(alone.max(initial=1)) - 1)
    reach = _furthest(wanted, pairs_at, budget)
    places = groups << 32 | (record_order(table)[rows] if reach < wanted else rows)
    order, starts = np.argsort(places), np.cumsum(sizes) - sizes
    members, places = rows[order], places[order]
    askers, asked = _runs(starts[smaller], sizes[smaller]), np.repeat(larger, sizes[smaller])
    first, lengths = starts[asked], sizes[asked].clip(max=reach)
    if reach < wanted:
        nearest = np.searchsorted(places, asked << 32 | places[askers] & 0xFFFFFFFF)
        first = np.clip(nearest - reach // 2, first, first + sizes[asked] - lengths)
    one, other = _within(members, alone, reach)
    one, other = np.append(one, np.repeat(members[askers], lengths)), np.append(other, members[_runs(first, lengths)])
    return BlockingMatrix.from_pairs(table, one, other), reach < wanted


def _blocks(alike: Alike, sizes: Sizes, linking: bool) -> tuple[Sizes, Sizes]:
    """Each two groups whose rows are to meet, once, with the smaller first: its rows will look for partners."""
    keys = np.sort(np.minimum(alike.one, alike.other).astype(np.int64) << 32 | np.maximum(alike.one, alike.other))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    one, other = keys >> 32, keys & 0xFFFFFFFF
    if linking:
        same = np.arange(len(sizes) // 2)
        one, other = np.concatenate([same, one, other]), np.concatenate([same, other, one]) + len(same)
    filled = (sizes[one] > 0) & (sizes[other] > 0)
    one, other = one[filled], other[filled]
    swap = sizes[one] > sizes[other]
    return np.where(swap, other, one), np.where(swap, one, other)


def _furthest(wanted: int, pairs_at: Callable[[int], int], budget: int) -> int:
    """The greatest reach up to `wanted` that the budget affords. It is never cut to nothing."""
    if wanted <= 1 or pairs_at(wanted) <= budget:
        return wanted
    return max(bisect_right(range(1, wanted), budget, key=pairs_at), 1)


def _count_within(sizes: Sizes, reach: int) -> int:
    partners = (sizes - 1).clip(0, reach)
    return int(partners @ (2 * sizes - partners - 1)) // 2


def _within(members: Rows, sizes: Sizes, reach: int) -> tuple[Rows, Rows]:
    following = np.arange(sizes.sum()) + 1
    lengths = (np.repeat(np.cumsum(sizes), sizes) - following).clip(max=reach)
    return np.repeat(members[: len(lengths)], lengths), members[_runs(following, lengths)]


def _runs(starts: Sizes, lengths: Sizes) -> Sizes:
    """`range(start, start + length)` for each, end to end."""
    runs: Sizes = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    runs += np.arange(len(runs))
    return runs
