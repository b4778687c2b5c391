"""Trading recall for precision: the threshold rises until the scores themselves promise enough."""

import numpy as np
from attrs import evolve

from .answers import Answers
from .resolving import resolve


def precise_enough(answers: Answers, least: float) -> Answers:
    """The answers at the lowest threshold at which the matches' mean score reaches `least`."""
    resolution, constraints = answers.resolution, answers.constraints
    scores = np.sort(resolution.scores[resolution.matched & (resolution.scores >= constraints.threshold)])[::-1]
    kept = int((np.cumsum(scores - least) >= 0).sum())
    if kept == len(scores):
        return answers
    constraints = evolve(constraints, threshold=float(np.nextafter(scores[kept], 1)))
    stricter = resolve(resolution.compared, resolution.scores, constraints, answers.model.plan.clusterer)
    return evolve(answers, resolution=stricter, constraints=constraints)
