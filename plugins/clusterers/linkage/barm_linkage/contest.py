"""A record's candidates compete for it: belief propagation over the ways to link two tables."""

import numpy as np

from barm_core import Constraints, Floats, PositioningMatrix, log_odds, probability

_ROUNDS = 12
CONTENDER = 0.2  # the score from which a pair counts against its rivals, so that contests stay local
_NEVER = 1e-30  # the odds of a duplicate where there is none


def contested(pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Floats:
    """Each pair's probability, if a record's every partner after the first costs the odds of a duplicate."""
    verdicts = constraints.verdicts(pairs)
    scores = np.where(np.isnan(verdicts), scores, verdicts)
    odds, contends = log_odds(scores), scores >= CONTENDER
    sides = [(pairs.left, constraints.duplicate_odds[1]), (pairs.right, constraints.duplicate_odds[0])]
    contenders = [(rows[contends], max(duplicate, _NEVER)) for rows, duplicate in sides]

    own, costs, claims = odds[contends], np.zeros((2, contends.sum())), np.zeros((2, len(pairs.table)))
    for _ in range(_ROUNDS):
        for side, (rows, duplicate) in enumerate(contenders):
            claim = np.log1p(duplicate * np.exp(own - costs[1 - side]))
            claims[side] = np.bincount(rows, claim, len(pairs.table))
            costs[side] = _cost(np.maximum(claims[side][rows] - claim, 0), duplicate)

    odds -= sum(_cost(claims[side], max(duplicate, _NEVER))[rows] for side, (rows, duplicate) in enumerate(sides))
    odds[contends] = own - costs.sum(axis=0)
    return np.where(np.isnan(verdicts), probability(odds), verdicts)


def _cost(claims: Floats, duplicate: float) -> Floats:
    """The log odds that a pair loses to the other claims on its record: at most what a duplicate costs."""
    return np.log(np.exp(-claims) - np.expm1(-claims) / duplicate)
