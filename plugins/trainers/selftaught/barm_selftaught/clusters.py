"""Labels from clusters, where a record may have any number of duplicates."""

import numpy as np

from barm_core import Clusterer, Constraints, Floats, Mask, PositioningMatrix, probability

from .lesson import Lesson

# Log odds. The priors' own scale is rough, so the first round leaves a wider band of pairs unlabelled.
FIRST_BAND, LATER_BAND = (0.0, -6.0), (1.0, -3.0)


def lesson(pairs: PositioningMatrix, odds: Floats, clusterer: Clusterer, constraints: Constraints, first: bool) -> Lesson:
    """Pairs that strict clustering joins are matches, and those that lenient clustering keeps apart are not.

    A cluster holds pairs that score low by themselves, and those are what the matcher learns from.
    """

    def together(cut: float) -> Mask:
        entities = clusterer.cluster(pairs, probability(odds - cut), constraints)
        return np.equal(entities[pairs.left], entities[pairs.right])

    sure, possible = map(together, FIRST_BAND if first else LATER_BAND)
    return Lesson.of((np.flatnonzero(sure), True, 1.0), (np.flatnonzero(~possible & ~sure), False, 1.0))
