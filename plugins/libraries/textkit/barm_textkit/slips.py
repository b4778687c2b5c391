"""Slips of the pen, for use inside compiled loops, where no library's edit distance can be called."""

import numpy as np
from numpy.typing import NDArray

from .cleaning import SPACE, Bytes
from .compiling import kernel

Scratch = NDArray[np.int64]
_LONGEST = 62  # letters that fit one machine word


def slip_scratch() -> Scratch:
    """Working space for one thread."""
    return np.zeros(128, np.int64)


@kernel
def slip_distance(data: Bytes, start: int, end: int, other: int, other_end: int, places: Scratch) -> int:
    """Edits and swaps of neighbours between two spans, ignoring spaces.

    Between their common start and end, the spans are aligned 62 characters at a time, which can only overcount.
    """
    while start < end and other < other_end and data[start] == data[other]:
        start, other = start + 1, other + 1
    while start < end and other < other_end and data[end - 1] == data[other_end - 1]:
        end, other_end = end - 1, other_end - 1
    distance = 0
    while start < end or other < other_end:
        stop, other_stop = min(end, start + _LONGEST), min(other_end, other + _LONGEST)
        distance += _align(data, start, stop, other, other_stop, places)
        start, other = stop, other_stop
    return distance


@kernel
def _align(data: Bytes, start: int, end: int, other: int, other_end: int, places: Scratch) -> int:
    """Hyyrö's bit-parallel algorithm. `places` has a bit for each place that a letter takes in the first span."""
    length = 0
    for at in range(start, end):
        if data[at] != SPACE:
            places[data[at]] |= 1 << length
            length += 1
    distance, last = length, 1 << length >> 1
    up, down, same, before = -1, 0, 0, 0
    for at in range(other, other_end):
        if data[at] == SPACE:
            continue
        equal = places[data[at]]
        same = ((~same & equal) << 1 & before) | (((equal & up) + up) ^ up) | equal | down
        plus, minus = down | ~(same | up), same & up
        distance += (length == 0 or plus & last != 0) - (minus & last != 0)
        plus = plus << 1 | 1
        up, down, before = minus << 1 | ~(same | plus), plus & same, equal
    for at in range(start, end):
        places[data[at]] = 0
    return distance


@kernel
def _characters(data: Bytes, start: int, end: int) -> int:
    """A bit for each character that occurs, and one for each that recurs. Digits share with letters."""
    once = twice = 0
    for at in range(np.uint64(start), np.uint64(end)):
        bit = 1 << (data[at] & 31)
        twice |= once & bit
        once |= bit
    return once >> 1 | twice >> 1 << 32  # the lowest bit is the space's


@kernel
def count_ones(bits: int) -> int:
    """The compiler makes this loop one instruction."""
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@kernel
def slip_score(data: Bytes, start: int, end: int, other: int, other_end: int, slips: float, places: Scratch) -> float:
    """1 for equal spans, 0.5 at `slips` edits (fewer in a short span), and 0 a little beyond."""
    tolerated = min(0.4 * max(end - start, other_end - other), slips)
    # Each character that only one span holds takes an edit, which settles most pairs without aligning them.
    held, other_held = _characters(data, start, end), _characters(data, other, other_end)
    if max(count_ones(held & ~other_held), count_ones(other_held & ~held)) >= 1.5 * tolerated:
        return 0.0
    used = slip_distance(data, start, end, other, other_end, places) / tolerated
    return 1 - 0.5 * used * (0.5 + 0.5 * used) if used <= 1 else max(0.5 - (used - 1), 0.0)
