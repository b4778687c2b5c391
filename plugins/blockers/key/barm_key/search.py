"""The loops that pair rows within each key's block."""

import threading
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from barm_core import Rows, Table, in_parallel
from barm_textkit import AHEAD, kernel, prefetch

from .keys import Keys

Longs = NDArray[np.int64]
Best = NDArray[np.int64]  # each row's best partners so far, best first, as weight << 32 | partner, or 0

_BATCH = 12_000  # rows of the blocks that a thread takes at once: their keys stay in the cache until they are weighed


def key_weights(counts: Rows, rows: int) -> Rows:
    """What it says to share each key. Whole numbers, so that a pair weighs the same whichever key finds it."""
    return (16 * np.log2((rows + 1) / counts)).astype(np.int32) + 1


def best_partners(table: Table, keys: Keys, weights: Rows, largest: int, k: int) -> tuple[Rows, Rows]:
    """Each row with each of its `k` best partners."""
    best = _best(keys, weights, largest, table.sides[1].start if table.linking else -1, k)
    rows, partners = np.empty((2, np.count_nonzero(best)), np.int32)
    _list(best, rows, partners)
    return rows, partners


def _best(keys: Keys, weights: Rows, largest: int, border: int, k: int) -> Best:
    """`border` is the first row of the right table, or -1 in deduplication."""
    starts = np.append(0, np.cumsum(keys.counts, dtype=np.int64))
    holders = np.empty(starts[-1], np.int32)  # of key k: holders[starts[k] : starts[k + 1]], which ascend
    _invert(keys.matrix, starts[:-1].copy(), holders)
    weights_from_one = np.append(0, weights).astype(np.uint16)
    best, lock = np.zeros((len(keys.matrix), k), np.int64), threading.Lock()

    def search(batch: tuple[int, int]) -> None:
        first, last = batch
        cells = np.empty((3, int(keys.counts[first]) * keys.matrix.shape[1] + 1), np.int32)
        tallies, pairs = np.zeros((keys.common, 2), np.int32), np.empty((8 * _BATCH, 3), np.int32)
        block = keys.matrix, keys.common, starts, holders, first, last, largest, border, cells, tallies
        while (found := _find(*block, pairs)) >= len(pairs):
            pairs = np.empty((found + 1, 3), np.int32)
        weigh(keys.matrix, keys.kin, weights_from_one, pairs[:found])
        with lock:
            offer(pairs[:found], best)

    cuts = np.searchsorted(starts, np.arange(0, starts[-1], _BATCH))
    in_parallel(search, pairwise(sorted({*cuts.tolist(), len(keys.counts)})))
    return best


@kernel
def _invert(matrix: Rows, cursors: Longs, holders: Rows) -> None:
    for row in range(len(matrix)):
        for place in range(matrix.shape[1]):
            prefetch(cursors, matrix[min(row + AHEAD, len(matrix) - 1), place])
            prefetch(holders, cursors[matrix[min(row + AHEAD // 2, len(matrix) - 1), place]] if len(cursors) else 0)
            key = matrix[row, place]
            if key >= 0:
                holders[cursors[key]] = row
                cursors[key] += 1


@kernel
def _find(
    matrix: Rows,
    common: int,
    starts: Longs,
    holders: Rows,
    first: int,
    last: int,
    largest: int,
    border: int,
    cells: Rows,
    tallies: Rows,
    pairs: Rows,
) -> int:
    """Count the pairs in the blocks of some keys, and list them if there is room.

    A common key's block is split by each commoner key. `cells` and `tallies` are working space for that.
    """
    rows, seconds, earlier = cells[0], cells[1], cells[2]
    found, room = 0, len(pairs) - 1
    for key in range(first, last):
        filled = 0
        for at in range(starts[key], starts[key + 1]):
            prefetch(matrix, holders[min(at + AHEAD, len(holders) - 1)])
            row = holders[at]
            for before in range(starts[key], at if key >= common else 0):
                pairs[min(found, room), 0], pairs[min(found, room), 1] = holders[before], row
                found += (border < 0) | ((holders[before] < border) & (border <= row))
            for place in range(matrix.shape[1] if key < common else 0):
                rows[filled], seconds[filled] = row, matrix[row, place]
                filled += int(np.uint32(matrix[row, place]) < key)
        # Per second key, `tallies` has its rows in this block and its last cell, which links to the earlier ones.
        for cell in range(filled):
            second = seconds[cell]
            earlier[cell] = tallies[second, 1] - 1
            tallies[second, 0] += 1
            tallies[second, 1] = cell + 1
        for cell in range(filled):
            before = earlier[cell]
            while before >= 0 and tallies[seconds[cell], 0] <= largest:
                pairs[min(found, room), 0], pairs[min(found, room), 1] = rows[before], rows[cell]
                found += (border < 0) | ((rows[before] < border) & (border <= rows[cell]))
                before = earlier[before]
        for cell in range(filled):
            tallies[seconds[cell], 0] = tallies[seconds[cell], 1] = 0
    return found


@kernel
def weigh(matrix: Rows, kin: NDArray[np.uint32], weights: NDArray[np.uint16], pairs: Rows) -> None:
    """Add up all the keys that each pair shares. Key `k` weighs `weights[k + 1]`, and the first weight is 0."""
    for pair in range(len(pairs)):
        for side in range(2):
            prefetch(matrix, pairs[min(pair + AHEAD, len(pairs) - 1), side])
        one, other, weight = np.uint32(pairs[pair, 0]), np.uint32(pairs[pair, 1]), 0
        for at in range(len(kin)):
            key = matrix[one, kin[at, 0]]
            weight += weights[np.uint32(key + 1) * np.uint32(key == matrix[other, kin[at, 1]])]
        pairs[pair, 2] = weight


@kernel
def offer(pairs: Rows, best: Best) -> None:
    """Offer each row of each pair to the other."""
    for pair in range(len(pairs)):
        for side in range(2):
            prefetch(best, pairs[min(pair + AHEAD, len(pairs) - 1), side])
            keep(best, np.uint32(pairs[pair, side]), pairs[pair, 1 - side], pairs[pair, 2])


@kernel
def keep(best: Best, row: int | np.integer, partner: int, weight: int) -> None:
    """Put a partner among a row's best, unless it is there already or is worse than them all."""
    entry = np.int64(weight) << 32 | partner
    for place in range(best.shape[1]):
        held = best[row, place]
        best[row, place], entry = max(held, entry), min(held, entry) * (held != entry)


@kernel
def _list(best: Best, rows: Rows, partners: Rows) -> None:
    end = 0
    for row in range(len(best)):
        for place in range(best.shape[1]):
            if best[row, place]:
                rows[end], partners[end] = row, best[row, place] & 0xFFFFFFFF
                end += 1
