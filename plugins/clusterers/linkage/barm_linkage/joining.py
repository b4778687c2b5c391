"""A labelled match between two entities speaks for all their pairs, and not only for moving one record."""

import numpy as np
from attrs import evolve

from barm_core import Constraints, Floats, PositioningMatrix, log_odds, probability

from .merging import agglomerate

_VOUCHED = 3.0  # log odds. No more, since the labelled record may be a stray in its entity.


def with_joins(pairs: PositioningMatrix, scores: Floats, constraints: Constraints, power: float) -> Floats:
    """The scores, raised between each two entities that would stay apart but for a labelled match."""
    matches = constraints.labels == 1
    if constraints.labelled is None or not matches.any() or pairs.table.linking:
        return scores
    unjoined = evolve(constraints, labelled=constraints.labelled[~matches], labels=constraints.labels[~matches])
    entities = agglomerate(pairs, scores, unjoined, power)
    one, other = entities[pairs.left], entities[pairs.right]
    links = PositioningMatrix(pairs.table, np.minimum(one, other), np.maximum(one, other)).keys
    vouched = np.isin(links, links[(constraints.verdicts(pairs) == 1) & (one != other)])
    return np.where(vouched, probability(log_odds(scores) + _VOUCHED), scores)
