"""More pairs in the light of the matches so far."""

import numpy as np
from attrs import field, frozen, validators

from barm_core import BlockingMatrix, ResolutionMatrix, by_group


@frozen
class Feedback:
    """Fills in the pairs within each entity, and between two entities that a promising pair joins.

    Each record gains at most `reach` partners in its own entity and in each such neighbour, so large entities are
    sampled and the cost stays linear.
    """

    rounds: int = field(default=2, validator=validators.gt(0))
    reach: int = field(default=8, validator=validators.gt(0))
    promising: float = 0.3

    def widen(self, blocking: BlockingMatrix, resolution: ResolutionMatrix) -> BlockingMatrix:
        entities = resolution.entities
        sizes = np.bincount(entities, minlength=len(entities))
        members, starts = by_group(entities), np.cumsum(sizes) - sizes
        bridges = resolution.compared[(resolution.scores >= self.promising) & ~resolution.matched]
        ends = np.sort([entities[bridges.left], entities[bridges.right]], axis=0).astype(np.int64)
        neighbours = np.unique(ends[0] << 32 | ends[1])
        inside = np.flatnonzero(sizes > 2)
        one, other = np.append(inside, neighbours >> 32), np.append(inside, neighbours & 0xFFFFFFFF)
        # Member t of one meets member t + shift of the other, for as many shifts as the reach allows.
        wanted = np.minimum(sizes[one] * sizes[other], np.minimum(sizes[one], sizes[other]) * self.reach)
        wanted[: len(inside)] = np.minimum(sizes[inside] // 2, self.reach // 2 + 1) * sizes[inside]
        turn = np.arange(wanted.sum()) - np.repeat(np.cumsum(wanted) - wanted, wanted)
        one, other = np.repeat(one, wanted), np.repeat(other, wanted)
        shift = 1 + turn // np.lcm(sizes[one], sizes[other])
        left, right = starts[one] + turn % sizes[one], starts[other] + (turn + shift) % sizes[other]
        return BlockingMatrix.from_pairs(blocking.table, members[left], members[right])
