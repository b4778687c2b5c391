"""Blocking: from the table to B, the pairs worth comparing."""

from collections.abc import Iterable

from ..basics.errors import blame
from ..contracts.constraints import Constraints
from ..contracts.matrices import BlockingMatrix
from ..contracts.plan import Step
from ..contracts.table import Table
from ..plugins import registry


def block_with(blockers: Iterable[Step], table: Table) -> list[BlockingMatrix]:
    matrices = []
    for step in blockers:
        with blame("blocker", step.plugin):
            found = registry.load_for("blocker", step, "block").block(table)
            matrices.append(BlockingMatrix.checked(found, table))
    return matrices


def with_labelled(blocking: BlockingMatrix, constraints: Constraints) -> BlockingMatrix:
    """A labelled pair is compared even if no blocker found it."""
    known = constraints.labelled
    return blocking | BlockingMatrix.from_pairs(blocking.table, known.left, known.right) if known else blocking
