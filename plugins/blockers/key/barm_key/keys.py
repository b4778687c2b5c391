"""Each row's keys, as numbers."""

import itertools

import numpy as np
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Rows, Table, in_parallel

_SWAPPED = {"given_name", "surname"}  # often typed into each other's column, so they share their keys


def key_matrix(
    table: Table, whole: tuple[str, ...], words: tuple[str, ...], rarest: int
) -> tuple[Rows, NDArray[np.int64]]:
    """A row of distinct key numbers per record, -1 where there is none, and how many rows hold each key."""

    def keys_of(job: tuple[str, bool]) -> tuple[Rows, NDArray[np.uint64]]:
        attribute, by_word = job
        if not by_word:
            column = textkit.values(table, (attribute,))
            return column.codes[:, None], column.seen.keys
        bags = textkit.words(table, (attribute,))
        width = min(rarest, np.diff(bags.offsets).max(initial=1))
        chosen = np.full((len(bags.offsets), width), -1, np.int32)  # the missing code -1 picks the spare last row
        _choose_rarest(bags.offsets, bags.tokens, bags.seen.counts, chosen)
        return chosen[bags.codes], bags.seen.keys

    jobs = [(attribute, False) for attribute in whole] + [(attribute, True) for attribute in words]
    found = in_parallel(keys_of, jobs)
    is_name = [table.attribute(attribute).kind in _SWAPPED for attribute, _ in jobs]
    name_keys = [keys for _, keys in itertools.compress(found, is_name)]
    names = np.unique(np.concatenate([np.empty(0, np.uint64), *name_keys]))
    columns, total = [], len(names)
    for (codes, keys), name in zip(found, is_name, strict=True):
        numbers = np.searchsorted(names, keys) if name else total + np.arange(len(keys))
        total += 0 if name else len(keys)
        columns.append(np.append(numbers, -1).astype(np.int32)[codes])
    matrix = np.hstack([np.full((len(table), 0), -1, np.int32), *columns])
    counts = np.zeros(total, np.int64)
    _count_once(matrix, counts)
    return matrix, counts


@textkit.kernel
def _choose_rarest(offsets: NDArray[np.int64], tokens: Rows, counts: NDArray[np.int64], chosen: Rows) -> None:
    """The rarest words of each value, leaving out those that no other row holds."""
    for value in range(len(offsets) - 1):
        for token in tokens[offsets[value] : offsets[value + 1]]:
            for place in range(chosen.shape[1] if counts[token] > 1 else 0):
                held = chosen[value, place]
                if held < 0 or counts[token] < counts[held]:
                    chosen[value, place], token = token, held
                if held < 0:
                    break


@textkit.kernel
def _count_once(matrix: Rows, counts: NDArray[np.int64]) -> None:
    for row in range(len(matrix)):
        for place in range(matrix.shape[1]):
            for earlier in range(place):
                if matrix[row, earlier] == matrix[row, place]:
                    matrix[row, place] = -1
            if matrix[row, place] >= 0:
                counts[matrix[row, place]] += 1
