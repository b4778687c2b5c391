"""Records so many and so alike that none of their keys is rare."""

import numpy as np
from numpy.typing import NDArray

from barm_core import Rows, Table

_LINKS = 3  # neighbours on each side, so that one wrong score does not break the chain


def chain_crowds(table: Table, keys: Rows, counts: NDArray[np.int64], largest: int) -> tuple[Rows, Rows]:
    """Chain the records that hold only common keys and the very same ones. Keys that no other row holds are ignored."""
    held = np.append(counts, 0)  # the missing key -1 picks the last
    is_rare = (held > 1) & (held <= largest)
    marks = np.random.default_rng(0).integers(1, 2**63, len(held), np.uint64) * (held > largest)
    rows = np.arange(len(table), dtype=np.int32)
    for column in keys.T:
        rows = rows[~is_rare[column[rows]]]
    signatures = marks[keys[rows]].sum(axis=1)
    rows, signatures = rows[signatures > 0], signatures[signatures > 0]
    # In a link the two sides take turns, as evenly as their numbers allow.
    left, right = table.sides
    turns = np.where(
        rows < left.stop, rows / max(left.stop, 1), (rows - right.start) / max(right.stop - right.start, 1)
    )
    order = np.lexsort([turns, signatures])
    rows, signatures = rows[order], signatures[order]
    steps = [(np.flatnonzero(signatures[step:] == signatures[:-step]), step) for step in range(1, _LINKS + 1)]
    return np.concatenate([rows[at] for at, _ in steps]), np.concatenate([rows[at + step] for at, step in steps])
