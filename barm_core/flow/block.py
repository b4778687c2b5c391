"""Blocking: from the table to B, the pairs worth comparing."""

import logging
from collections.abc import Iterable

from attrs import evolve

from ..basics.errors import blame
from ..contracts.constraints import Constraints
from ..contracts.matrices import BlockingMatrix
from ..contracts.plan import Plan, Step
from ..contracts.table import Table
from ..plugins import registry


def block_with(blockers: Iterable[Step], table: Table) -> list[BlockingMatrix]:
    matrices = []
    for step in blockers:
        with blame("blocker", step.plugin):
            found = registry.load_for("blocker", step, "block").block(table)
            matrices.append(BlockingMatrix.checked(found, table))
    return matrices


def widened(plan: Plan, candidates: BlockingMatrix, constraints: Constraints) -> tuple[Plan, BlockingMatrix]:
    """Both with a further blocker, if a plugin finds that the labelled matches call for one."""
    if not constraints.labelled:
        return plan, candidates
    known = constraints.labelled[constraints.labels == 1]
    matches = BlockingMatrix.from_pairs(candidates.table, known.left, known.right)
    step = registry.hooks().barm_wider_blocker(plan=plan, candidates=candidates, matches=matches)
    if step is None or step in plan.blockers:
        return plan, candidates
    logging.getLogger("barm").warning("the search for likely pairs missed many labelled matches, so it was widened")
    return evolve(plan, blockers=(*plan.blockers, step)), candidates.union(*block_with([step], candidates.table))


def with_labelled(blocking: BlockingMatrix, constraints: Constraints) -> BlockingMatrix:
    """A labelled pair is compared even if no blocker found it."""
    known = constraints.labelled
    return blocking | BlockingMatrix.from_pairs(blocking.table, known.left, known.right) if known else blocking
