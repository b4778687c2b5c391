"""The loops that pair rows within each key's block."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from barm_core import Rows, Table, in_parallel, thread_count
from barm_textkit import kernel

Longs = NDArray[np.int64]
Best = NDArray[np.int64]  # each row's best partners so far, best first, as weight << 32 | partner, or 0


class _Index(NamedTuple):
    """Key `k` is held by the rows `holders[starts[k] : starts[k + 1]]`, which ascend."""

    starts: Longs
    holders: Rows
    weights: Rows  # whole numbers, so that a pair weighs the same whichever key finds it
    common: Rows  # the keys of over `largest` rows, numbered densely so that their tallies stay in cache; others -1
    largest: int
    border: int  # the first row of the right table, or -1 in deduplication


class _Scratch(NamedTuple):
    """One thread's working space. A cell is a place in `block`, counted row by row."""

    block: Rows  # the keys of the rows in hand, gathered so that they lie together
    second: Rows  # per cell, the number of its common key if that splits the block, or -1
    earlier: Rows  # per cell, the last cell before it with the same second key
    latest: Rows  # per common key, its last cell so far
    sizes: Rows  # per common key, its rows in the block


def best_partners(table: Table, keys: Rows, counts: Longs, largest: int, k: int) -> tuple[Rows, Rows]:
    """Each row with each of its `k` best partners."""
    starts, is_common = np.append(0, np.cumsum(counts)), counts > largest
    holders = np.empty(starts[-1], np.int32)
    _invert(keys, starts[:-1].copy(), holders)
    weights = (16 * np.log2((len(table) + 1) / counts.clip(1))).astype(np.int32) + 1
    common = np.where(is_common, np.cumsum(is_common, dtype=np.int32) - 1, -1)
    index = _Index(starts, holders, weights, common, largest, table.sides[1].start if table.linking else -1)
    threads = thread_count()

    def best_of_share(thread: int) -> Best:
        block = np.empty((counts.max(initial=0), keys.shape[1]), np.int32)
        per_cell, per_key = np.empty((2, block.size), np.int32), np.empty((2, is_common.sum()), np.int32)
        best = np.zeros((len(table), k), np.int64)
        _search(keys, index, thread, threads, _Scratch(block, *per_cell, *per_key), best)
        return best

    best, *others = in_parallel(best_of_share, range(threads))
    while others:
        _merge(best, others.pop())
    return np.nonzero(best)[0].astype(np.int32), (best[best > 0] & 0xFFFFFFFF).astype(np.int32)


@kernel
def _invert(keys: Rows, cursors: Longs, holders: Rows) -> None:
    for row in range(len(keys)):
        for place in range(keys.shape[1]):
            key = keys[row, place]
            if key >= 0:
                holders[cursors[key]] = row
                cursors[key] += 1


@kernel
def _search(keys: Rows, index: _Index, thread: int, threads: int, scratch: _Scratch, best: Best) -> None:
    """Go through this thread's share of the keys."""
    block = scratch.block
    for key in range(thread, len(index.weights), threads):
        rows = index.holders[index.starts[key] : index.starts[key + 1]]
        if len(rows) < 2:
            continue
        for one in range(len(rows)):
            for place in range(keys.shape[1]):
                block[one, place] = keys[rows[one], place]
        if len(rows) > index.largest:
            _pair_by_second_key(key, rows, index, scratch, best)
            continue
        for one in range(len(rows)):
            for other in range(one):
                if index.border < 0 or rows[other] < index.border <= rows[one]:
                    _pair(block, index.weights, one, other, rows[one], rows[other], best)


@kernel
def _pair_by_second_key(key: int, rows: Rows, index: _Index, scratch: _Scratch, best: Best) -> None:
    """Split a block that is too large by each common key after its own. The earlier ones have split by this one."""
    block, second, earlier, latest, sizes = scratch
    width = block.shape[1]
    for one in range(len(rows)):
        for place in range(width):
            second[one * width + place] = number = index.common[block[one, place]] if block[one, place] > key else -1
            if number >= 0:
                latest[number], sizes[number] = -1, 0
    for cell in range(len(rows) * width):
        number = second[cell]
        if number >= 0:
            earlier[cell], latest[number] = latest[number], cell
            sizes[number] += 1
    for cell in range(len(rows) * width):
        if second[cell] >= 0 and sizes[second[cell]] <= index.largest:
            one, before = cell // width, earlier[cell]
            while before >= 0:
                other, before = before // width, earlier[before]
                if index.border < 0 or rows[other] < index.border <= rows[one]:
                    _pair(block, index.weights, one, other, rows[one], rows[other], best)


@kernel
def _pair(block: Rows, weights: Rows, one: int, other: int, row: int, partner: int, best: Best) -> None:
    """Weigh all the keys that two rows of the block share, and offer each row to the other."""
    weight = 0
    for place in range(block.shape[1]):
        key = block[one, place]
        shared = False
        for other_place in range(block.shape[1]):
            shared |= block[other, other_place] == key
        if shared and key >= 0:
            weight += weights[key]
    _offer(best, row, weight << 32 | partner)
    _offer(best, partner, weight << 32 | row)


@kernel
def _offer(best: Best, row: int, entry: int) -> None:
    at = best.shape[1] - 1
    if entry <= best[row, at]:
        return
    for place in range(at):
        if best[row, place] == entry:
            return
    while at > 0 and best[row, at - 1] < entry:
        best[row, at] = best[row, at - 1]
        at -= 1
    best[row, at] = entry


@kernel
def _merge(best: Best, other: Best) -> None:
    for row in range(len(best)):
        for place in range(best.shape[1]):
            _offer(best, row, other[row, place])
