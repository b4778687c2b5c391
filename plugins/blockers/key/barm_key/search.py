"""The loops that pair rows within each key's block. A row's best partners are kept as weight << 32 | partner."""

import numpy as np
from numpy.typing import NDArray

from barm_core import Rows
from barm_textkit import kernel

Longs = NDArray[np.int64]


@kernel
def invert(keys: Rows, cursors: Longs, holders: Rows) -> None:
    for row in range(len(keys)):
        for place in range(keys.shape[1]):
            key = keys[row, place]
            if key >= 0:
                holders[cursors[key]] = row
                cursors[key] += 1


@kernel
def _offer(best: Longs, row: int, entry: int) -> None:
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
def merge(best: Longs, other: Longs) -> None:
    for row in range(len(best)):
        for place in range(best.shape[1]):
            _offer(best, row, other[row, place])


@kernel
def _pair(block: Rows, weights: Rows, one: int, other: int, row: int, partner: int, best: Longs) -> None:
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
def search(
    keys: Rows,
    weights: Rows,
    starts: Longs,
    holders: Rows,
    most: int,
    thread: int,
    threads: int,
    largest: int,
    border: int,
    best: Longs,
) -> None:
    """Go through this thread's share of the keys. A block that is too large is split by each second key."""
    width = keys.shape[1]
    block = np.empty((most, width), np.int32)
    earlier = np.empty(most * width, np.int32)  # the last cell before this one that holds the same key
    common = np.empty(len(weights), np.int32)  # the common keys, numbered densely so that their tallies stay in cache
    commons = 0
    for key in range(len(weights)):
        common[key] = commons if starts[key + 1] - starts[key] > largest else -1
        commons += common[key] >= 0
    latest, sizes = np.empty(commons, np.int32), np.empty(commons, np.int32)
    second = np.empty(most * width, np.int32)
    for key in range(thread, len(weights), threads):
        rows = holders[starts[key] : starts[key + 1]]
        if len(rows) < 2:
            continue
        for one in range(len(rows)):
            for place in range(width):
                block[one, place] = keys[rows[one], place]
        if len(rows) <= largest:
            for one in range(len(rows)):
                for other in range(one):
                    if border < 0 or rows[other] < border <= rows[one]:
                        _pair(block, weights, one, other, rows[one], rows[other], best)
            continue
        cells = len(rows) * width
        for one in range(len(rows)):
            for place in range(width):
                other_key = block[one, place]
                number = common[other_key] if other_key > key else -1
                second[one * width + place] = number
                if number >= 0:
                    latest[number], sizes[number] = -1, 0
        for cell in range(cells):
            number = second[cell]
            if number >= 0:
                earlier[cell], latest[number] = latest[number], cell
                sizes[number] += 1
        for cell in range(cells):
            if second[cell] >= 0 and sizes[second[cell]] <= largest:
                one, before = cell // width, earlier[cell]
                while before >= 0:
                    other, before = before // width, earlier[before]
                    if border < 0 or rows[other] < border <= rows[one]:
                        _pair(block, weights, one, other, rows[one], rows[other], best)
