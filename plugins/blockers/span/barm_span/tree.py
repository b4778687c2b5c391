"""The binary tree whose leaves partition the values."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from barm_core import Floats, Mask, Rows
from barm_textkit import Vectors, kernel

from .bipartition import modularity, second_vector

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEW = 3  # a side is a few outliers if it has less than one value in this many
_LOPSIDED = 16  # a split is lopsided if one side has less than one value in this many
_ROUNDING = 1e-9  # a modularity that equals the threshold but for rounding is not above it


class Tree(NamedTuple):
    """Node `n` holds `order[start[n] : end[n]]`. Its children are `child[n]` and the next; a leaf's `child` is 0."""

    order: Rows
    start: Rows
    end: Rows
    parent: Rows
    child: Rows

    def leaves(self) -> NDArray[np.intp]:
        """From left to right."""
        leaves = np.flatnonzero((self.child == 0) & (self.end > self.start))
        return leaves[np.argsort(self.start[leaves])]

    def leaf_sizes(self) -> NDArray[np.int64]:
        return (self.end - self.start)[self.leaves()].astype(np.int64)


def grow(matrix: "csr_array[np.float32]", threshold: float, largest: int) -> Tree:
    values, tokens = matrix.shape
    start, end, parent, child, patience, waiting = np.zeros((6, 2 * values + 1), np.int32)
    tree = Tree(np.arange(values, dtype=np.int32), start, end, parent, child)
    # As in introsort, a path may take so many lopsided splits before it is halved by force: n log n at worst.
    end[0], parent[0], patience[0] = values, -1, values.bit_length()
    vectors = Vectors.of(matrix)
    room = Vectors(*map(np.zeros_like, vectors))
    _grow(vectors, room, np.full(tokens, -1, np.int32), threshold + _ROUNDING, largest, patience, waiting, tree)
    return tree


@kernel
def _grow(
    vectors: Vectors,
    room: Vectors,
    local: Rows,
    threshold: float,
    largest: int,
    patience: Rows,
    waiting: Rows,
    tree: Tree,
) -> None:
    order, start, end, parent, child = tree
    nodes, depth = 1, 1
    while depth:
        depth -= 1
        at = waiting[depth]
        members = order[start[at] : end[at]]
        if len(members) < 2:
            continue
        node, tokens = _gather(vectors, members, local, room)
        side, lopsided = np.zeros(len(members), np.bool_), False
        if not _part_components(node, tokens, side):
            vector = second_vector(node, tokens)
            above = _cut(vector, 0.0, side)
            fewer = min(above, len(members) - above)
            # Peeling off a few outliers scores about 0 at best, which is no sign that the rest belong together.
            forced = len(members) > largest or fewer * _FEW < len(members)
            if not forced and not modularity(node, tokens, side) > threshold:
                continue
            lopsided = fewer * _LOPSIDED < len(members)
            if (lopsided and patience[at] <= 0) or not fewer:
                _halve(vector, side)
        middle = start[at] + _partition(members, side)
        child[at] = nodes
        for first, last in ((start[at] + 0, middle), (middle, end[at] + 0)):
            start[nodes], end[nodes], parent[nodes], patience[nodes] = first, last, at, patience[at] - lopsided
            waiting[depth] = nodes
            nodes, depth = nodes + 1, depth + 1


@kernel
def _gather(vectors: Vectors, members: Rows, local: Rows, room: Vectors) -> tuple[Vectors, int]:
    """The members' rows side by side, without the columns that are empty here, and how many columns are left."""
    starts, tokens, weights = vectors
    new_starts, new_tokens, new_weights = room
    filled = columns = 0
    for row, value in enumerate(members):
        for at in range(starts[value], starts[value + 1]):
            if local[tokens[at]] < 0:
                local[tokens[at]] = columns
                columns += 1
            new_tokens[filled], new_weights[filled] = local[tokens[at]], weights[at]
            filled += 1
        new_starts[row + 1] = filled
    for value in members:
        for at in range(starts[value], starts[value + 1]):
            local[tokens[at]] = -1
    return Vectors(new_starts[: len(members) + 1], new_tokens, new_weights), columns


@kernel
def _root(links: Rows, row: int) -> int:
    while links[row] != row:
        links[row] = links[links[row]]
        row = links[row]
    return row


@kernel
def _part_components(node: Vectors, tokens: int, side: Mask) -> bool:
    """If the rows are not all connected through their q-grams, deal the components out to two sides."""
    starts, columns, _ = node
    links, sizes, holder = np.zeros(len(side), np.int32), np.zeros(len(side), np.int32), np.zeros(tokens, np.int32)
    for row in range(len(side)):
        links[row], sizes[row], root = row, 1, row
        for at in range(starts[row], starts[row + 1]):
            other = _root(links, holder[columns[at]] - 1) if holder[columns[at]] else root
            if other != root:
                root, other = min(root, other), max(root, other)
                links[other], sizes[root] = root, sizes[root] + sizes[other]
            holder[columns[at]] = root + 1
    lead = 0
    for row in range(len(side)):
        root = _root(links, row)
        side[row] = lead <= 0 if root == row else side[root]
        if root == row:
            lead += sizes[row] if side[row] else -sizes[row]
    return bool(sizes[0] < len(side))


@kernel
def _cut(vector: Floats, level: float, side: Mask) -> int:
    above = 0
    for row in range(len(side)):
        side[row] = vector[row] >= level
        above += side[row]
    return above


@kernel
def _halve(vector: Floats, side: Mask) -> None:
    """Cut at the median, found by bisection, and share out the entries that tie there."""
    low = high = 0.0
    for entry in vector:
        low, high = min(low, entry), max(high, 2 * entry)
    high += 1
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if _cut(vector, middle, side) > len(side) // 2 else (low, middle)
    above = _cut(vector, high, side)
    for row in range(len(side)):
        if above < len(side) // 2 and low <= vector[row] < high:
            side[row], above = True, above + 1


@kernel
def _partition(members: Rows, side: Mask) -> int:
    """Move one side's members to the front, and count them."""
    front = 0
    for row in range(len(members)):
        if side[row]:
            members[front], members[row] = members[row], members[front]
            front += 1
    return front
