import numpy as np
from attrs import frozen

import barm_core as barm


@frozen
class YoursClusterer:
    """Joins the best pairs first, unless a label, a column that must agree or a duplicate forbids it."""

    def cluster(self, pairs: barm.PositioningMatrix, scores: barm.Floats, constraints: barm.Constraints) -> barm.Rows:
        verdicts, source = constraints.verdicts(pairs), pairs.table.source
        scores = np.where(np.isnan(verdicts), scores, 2 * verdicts)  # a label outranks any score
        apart, single = pairs[verdicts == 0], np.array(constraints.duplicate_odds) == 0
        values = barm.values_to_agree(pairs.table)
        entities = np.arange(len(pairs.table), dtype=np.int32)
        members = {row: [row] for row in range(len(entities))}
        best_first = np.argsort(-scores, kind="stable")[: np.sum(scores >= constraints.threshold)]
        # Plain to read, but slow on large tables, which need this loop compiled.
        for pair in best_first:
            first, second = sorted(entities[[pairs.left[pair], pairs.right[pair]]])
            if first == second:
                continue
            rows = members[first] + members[second]
            repeats = np.bincount(source[rows], minlength=len(single))[single] > 1
            differ = np.any((values[rows] > 0) & (values[rows] != values[rows].max(axis=0)))
            forbidden = differ or np.any(np.isin(apart.left, rows) & np.isin(apart.right, rows))
            if not forbidden and (verdicts[pair] == 1 or not repeats.any()):
                members[first], entities[rows] = rows, first
        return entities
