"""Measures on unbroken runs of characters that two values share."""

import numpy as np

import barm_textkit as textkit
from barm_core import Floats, Rows

from .edits import Sequential
from .scoring import Bytes, Longs, ValueScore, broadcasting


class LongestCommonSubstring(Sequential):
    """Its length over the longer length."""

    def among(self, texts: textkit.Texts) -> ValueScore:
        longest, lengths = _shared_runs(texts, recurse=False), np.diff(texts.offsets)
        return lambda one, other: longest(one, other) / np.maximum(lengths[one], lengths[other])


class RatcliffObershelp(Sequential):
    """The share of characters in the longest common substring, and so on to its left and right.

    Ties make it depend on which value comes first, so this is the mean of both orders.
    """

    def among(self, texts: textkit.Texts) -> ValueScore:
        shared, lengths = _shared_runs(texts, recurse=True), np.diff(texts.offsets)
        return lambda one, other: (shared(one, other) + shared(other, one)) / (lengths[one] + lengths[other])


def _shared_runs(texts: textkit.Texts, recurse: bool) -> ValueScore:
    room = np.diff(texts.offsets).max(initial=0) + 2

    def score(one: Rows, other: Rows) -> Floats:
        totals, runs, pending = np.zeros(len(one)), np.empty(room, np.int64), np.empty((room, 4), np.int64)
        _add_runs(texts.data, texts.offsets, recurse, runs, pending, one, other, totals)
        return totals

    return broadcasting(score)


@textkit.kernel
def _add_runs(
    data: Bytes, offsets: Longs, recurse: bool, runs: Longs, pending: Longs, left: Rows, right: Rows, totals: Floats
) -> None:
    """`pending` is a stack of the pairs of spans still to search."""
    for pair in range(len(totals)):
        start, end = offsets[left[pair]], offsets[left[pair] + 1]
        other, other_end = offsets[right[pair]], offsets[right[pair] + 1]
        depth = 0
        while True:
            length, stop, other_stop = _longest_run(data[start:end], data[other:other_end], runs)
            totals[pair] += length
            if length and recurse:  # what follows the run waits, and what precedes it is next
                pending[depth, 0], pending[depth, 1] = start + stop, end
                pending[depth, 2], pending[depth, 3] = other + other_stop, other_end
                end, other_end, depth = start + stop - length, other + other_stop - length, depth + 1
            elif depth:
                depth -= 1
                start, end, other, other_end = pending[depth]
            else:
                break


@textkit.kernel
def _longest_run(one: Bytes, other: Bytes, runs: Longs) -> tuple[int, int, int]:
    """The length of the first longest common substring, and where it stops in each."""
    longest = stop = other_stop = 0
    for column in range(len(other)):
        runs[column] = 0
    for row in range(len(one)):
        diagonal = 0
        for column in range(len(other)):
            run = (diagonal + 1) * (one[row] == other[column])
            diagonal, runs[column] = runs[column], run
            if run > longest:
                longest, stop, other_stop = run, row + 1, column + 1
    return longest, stop, other_stop
