"""A labelled match between two entities says that they are one, and not only that one record should change sides."""

import numpy as np
from attrs import evolve

from barm_core import Constraints, Floats, PositioningMatrix

from .merging import agglomerate

_VOUCHED = 0.8  # how far above the threshold, as a share of the way to 1, such entities' pairs are scored


def with_joins(pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Floats:
    """The scores, raised between each two entities that would stay apart but for a labelled match."""
    matches = constraints.labels == 1
    if constraints.labelled is None or not matches.any() or pairs.table.linking:
        return scores
    unjoined = evolve(constraints, labelled=constraints.labelled[~matches], labels=constraints.labels[~matches])
    entities = agglomerate(pairs, scores, unjoined, by_best_pair=False)
    one, other = entities[pairs.left], entities[pairs.right]
    links = PositioningMatrix(pairs.table, np.minimum(one, other), np.maximum(one, other)).keys
    vouched = np.isin(links, links[(constraints.verdicts(pairs) == 1) & (one != other)])
    return np.maximum(scores, vouched * (constraints.threshold + _VOUCHED * (1 - constraints.threshold)))
