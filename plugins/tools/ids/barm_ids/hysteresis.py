"""Earlier decisions stand unless the evidence has clearly changed."""

import numpy as np

from barm_core import (
    BlockingMatrix,
    ResolutionMatrix,
    Result,
    Rows,
    load,
    log_odds,
    probability,
    weigh_and_cluster,
)

from .previous import Ids

# Log odds. The scores are learnt afresh at each run and this is added only once, so errors cannot pile up.
HYSTERESIS = 1.5
_STEPS = 1, 2, 3


def steadied(result: Result, decided: Ids) -> Result:
    """Cluster again, with each pair's score moved towards what was decided for it. Reported scores do not move.

    `decided` has each input row's earlier id, or 0.
    """
    table, resolution = result.table, result.resolution
    earlier = np.zeros(len(table), np.int64)
    np.maximum.at(earlier, table.members["row"].to_numpy(), decided)

    unseen = BlockingMatrix.from_pairs(table, *_parted(earlier, resolution.entities)) - resolution.compared
    pairs, places = resolution.compared.adding(unseen)
    pairwise = np.insert(resolution.pairwise, places, result.comparer.score(unseen, result.model))
    one, other = earlier[pairs.left], earlier[pairs.right]
    lean = np.where(one == other, HYSTERESIS, -HYSTERESIS) * ((one > 0) & (other > 0))
    step = result.plan.clusterer
    clusterer = load("clusterer", step.plugin, **step.options)
    _, entities = weigh_and_cluster(clusterer, pairs, probability(log_odds(pairwise) + lean), result.constraints)
    scores = np.insert(resolution.scores, places, pairwise[places + np.arange(len(places))])
    return result.with_resolution(ResolutionMatrix(pairs, scores, entities, pairwise))


def _parted(earlier: Ids, entities: Rows) -> tuple[Ids, Ids]:
    """Pairs across the parts of each earlier entity. They may be apart only because no blocker offered them today."""
    rows = np.flatnonzero(earlier)
    rows = rows[np.lexsort((entities[rows], earlier[rows]))]
    one, other = np.concatenate([rows[:-step] for step in _STEPS]), np.concatenate([rows[step:] for step in _STEPS])
    parted = (earlier[one] == earlier[other]) & (entities[one] != entities[other])
    return one[parted], other[parted]
