"""A further blocker, for when labels show that the plan's blockers miss matches."""

import numpy as np

from barm_core import BlockingMatrix, Plan, Step

from .planning import SMALL

_FEWEST, _LEAST_SHARE = 3, 0.1  # of the labelled matches that must be out of reach
_NEIGHBOURS = 20


def wider_blocker(plan: Plan, candidates: BlockingMatrix, matches: BlockingMatrix) -> Step | None:
    """It searches by the names alone, since other columns may be what hid the matches."""
    missed, fewest = matches - candidates, max(_FEWEST, _LEAST_SHARE * len(matches))
    if not plan.naming or len(missed) < fewest or _out_of_reach(missed, candidates, plan) < fewest:
        return None
    names = list(plan.naming)
    if len(candidates.table) > SMALL:
        return Step("key", {"attributes": names, "words": names, "ends": names})
    return Step("topk", {"attributes": names, "k": _NEIGHBOURS})


def _out_of_reach(missed: BlockingMatrix, candidates: BlockingMatrix, plan: Plan) -> int:
    """Feedback can find two records that have a candidate in common."""
    if not plan.feedback or candidates.table.linking:
        return len(missed)
    neighbours = candidates.sparse + candidates.sparse.T
    return int(np.count_nonzero((neighbours[missed.left] * neighbours[missed.right]).sum(axis=1) == 0))
