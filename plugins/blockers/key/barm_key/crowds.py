"""Records so many and so alike that none of their keys is rare."""

import functools

import numpy as np
from numpy.typing import NDArray

from barm_core import Mask, Rows, Table, in_chunks

from .keys import Keys

_LINKS = 3  # neighbours on each side, so that one wrong score does not break the chain


def chain_crowds(table: Table, keys: Keys) -> tuple[Rows, Rows]:
    """Chain the records that hold only common keys and the very same ones. Keys that no other row holds are ignored."""

    def holds_none_rare(part: slice) -> Mask:
        return functools.reduce(np.maximum, keys.matrix[part].T, np.full(part.stop - part.start, -1)) < keys.common

    rows = np.flatnonzero(np.concatenate(in_chunks(holds_none_rare, len(table)))).astype(np.int32)
    marks = np.random.default_rng(0).integers(1, 2**63, keys.common + 1, np.uint64)
    marks[-1] = 0  # which the missing key -1 picks
    return chain(table.sides, rows, marks.take(keys.matrix.take(rows, axis=0)).sum(axis=1))


def chain(sides: tuple[slice, slice], rows: Rows, signatures: NDArray[np.uint64]) -> tuple[Rows, Rows]:
    """Each of these rows, which ascend, with its next few of the same signature, unless that is 0."""
    rows, signatures = rows[signatures > 0], signatures[signatures > 0]
    # In a link the two sides take turns, as evenly as their numbers allow.
    left, right = sides
    turns = np.where(
        rows < left.stop, rows / max(left.stop, 1), (rows - right.start) / max(right.stop - right.start, 1)
    )
    order = np.lexsort([turns, signatures])
    rows, signatures = rows[order], signatures[order]
    steps = [(np.flatnonzero(signatures[step:] == signatures[:-step]), step) for step in range(1, _LINKS + 1)]
    return np.concatenate([rows[at] for at, _ in steps]), np.concatenate([rows[at + step] for at, step in steps])
