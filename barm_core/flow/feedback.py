"""Feedback, section 3.3 of the paper: the matches suggest more pairs, which are compared, until R converges."""

import numpy as np

from ..basics.errors import blame
from ..contracts.matrices import BlockingMatrix
from ..plugins import registry
from .cluster import resolve
from .run import Run


def feed_back(run: Run) -> Run:
    """Each round copies B and its scores. On a large table, keep no other reference to the run given."""
    comparer, model, resolution, constraints = run.comparer, run.model, run.resolution, run.constraints
    step = model.plan.feedback
    if not step:
        return run
    del run
    feedback = registry.load_for("blocker", step, "widen")
    for _ in range(feedback.rounds):
        registry.progress("Widening through matches")
        blocking, scores, before = resolution.compared, resolution.pairwise, resolution.entities
        with blame("blocker", step.plugin):
            new = BlockingMatrix.checked(feedback.widen(blocking, resolution), blocking.table) - blocking
        if not len(new):
            break
        del resolution
        blocking, places = blocking.adding(new)
        scores = np.insert(scores, places, comparer.score(new, model))
        resolution = resolve(model.plan, blocking, scores, constraints, since=(before, new))
        if np.array_equal(resolution.entities, before):
            break
    return Run(comparer, model, resolution, constraints)
