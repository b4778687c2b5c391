"""Feedback blocking as section 3.3 of the BARM paper has it. Its formula and its prose differ, so here are both.

R links all of an entity's rows, so it factors into who belongs to which entity. Each product is then a sum of one
block of pairs per entity, whose size is known before it is built.
"""

import logging
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from attrs import define, field, validators
from scipy.sparse import csc_array, eye_array, hstack

from barm_core import BlockingMatrix, ResolutionMatrix

_FEWEST_ROWS = 10_000  # a smaller table may gain as many pairs as one of this size


class _Side(NamedTuple):
    """Rows by entities: an entity's `members` on this side, and the rows here that are `blocked` with any opposite."""

    members: "csc_array[np.bool_]"
    blocked: "csc_array[np.bool_]"


_Blocks = tuple["csc_array[np.bool_]", "csc_array[np.bool_]"]


@define
class _Reading(ABC):
    rounds: int = field(default=10, validator=validators.gt(0))
    most: int = field(default=50, validator=validators.gt(0))
    _warned: bool = field(default=False, init=False, repr=False, eq=False)

    @abstractmethod
    def _blocks(self, left: _Side, right: _Side) -> _Blocks:
        """Each column of the first holds a block's left rows, and the same column of the second its right rows."""

    def widen(self, blocking: BlockingMatrix, resolution: ResolutionMatrix) -> BlockingMatrix:
        """B with its new pairs. The smallest blocks come first, up to `most` pairs per row in a round."""
        table = blocking.table
        one, other = self._blocks(*_sides(blocking, resolution))
        sizes = np.diff(one.indptr).astype(np.int64) * np.diff(other.indptr)
        order = np.argsort(sizes, kind="stable")
        kept = order[np.cumsum(sizes[order]) <= self.most * max(len(table), _FEWEST_ROWS)]
        if len(kept) < len(sizes) and not self._warned:
            self._warned = True
            logging.getLogger("barm").warning(
                "feedback blocking capped its pairs, passing over the largest blocks; raise its `most` to get more"
            )
        left, right = (one[:, kept] @ other[:, kept].T).nonzero()
        return blocking | BlockingMatrix.from_pairs(table, left, right + table.sides[1].start)


@define
class Equation(_Reading):
    """Eq. 2, B R'R or RR' B: a row that is blocked with one member of an entity meets the others on that side."""

    def _blocks(self, left: _Side, right: _Side) -> _Blocks:
        return hstack([left.blocked, left.members], format="csc"), hstack([right.members, right.blocked], format="csc")


@define
class Prose(_Reading):
    """The words under Eq. 2, B R' B: the rows blocked with one end of a match meet those blocked with its other end."""

    def _blocks(self, left: _Side, right: _Side) -> _Blocks:
        return left.blocked, right.blocked


def _sides(blocking: BlockingMatrix, resolution: ResolutionMatrix) -> tuple[_Side, _Side]:
    table, entities, pairs = blocking.table, resolution.entities, blocking.sparse
    on_left, on_right = (np.bincount(entities[side], minlength=len(table)) for side in table.sides)
    matched = np.flatnonzero(on_left * on_right > (0 if table.linking else 1))
    everyone = csc_array((np.ones(len(table), bool), (np.arange(len(table)), entities)), shape=(len(table),) * 2)
    left, right = (everyone[:, matched][side] for side in table.sides)
    if not table.linking:  # a table against itself: B holds one triangle, and each row shares its own block
        pairs = pairs + pairs.T + eye_array(len(table), dtype=np.bool_, format="csr")
    return _Side(left, csc_array(pairs @ right)), _Side(right, csc_array(pairs.T @ left))
