"""Section 3.3 of the paper: the matches suggest more pairs, and only those are compared, until R converges."""

import numpy as np

from . import registry
from .answers import Answers
from .errors import blame
from .matrices import BlockingMatrix
from .resolving import resolve


def fed_back(answers: Answers) -> Answers:
    """Each round copies B and its scores. On a large table, keep no other reference to the answers given."""
    comparer, model, resolution, constraints = answers.comparer, answers.model, answers.resolution, answers.constraints
    step = model.plan.feedback
    if not step:
        return answers
    del answers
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
        resolution = resolve(blocking, scores, constraints, model.plan.clusterer, since=(before, new))
        if np.array_equal(resolution.entities, before):
            break
    return Answers(comparer, model, resolution, constraints)
