"""The compared pairs around a few entities. One pass over the run finds them, and all else reads only these."""

from typing import Self

import numpy as np
import polars as pl
from attrs import frozen
from scipy.sparse import coo_array, csgraph

from barm_core import Result, Rows


@frozen(eq=False)
class Neighbourhood:
    """`links` has each pair both ways round, the best first: `row`, `other`, their entities, scores and `label`."""

    links: pl.DataFrame

    @classmethod
    def around(cls, result: Result, rows: Rows) -> Self:
        entities, compared = result.resolution.entities, result.blocking
        is_near = np.isin(entities, entities[rows])
        places = np.flatnonzero(is_near[compared.left] | is_near[compared.right])
        pairs = compared[places]
        one, other = np.append(pairs.left, pairs.right), np.append(pairs.right, pairs.left)
        links = {
            "row": one,
            "other": other,
            "entity": entities[one],
            "other_entity": entities[other],
            "score": np.tile(result.resolution.scores[places], 2),
            "pairwise": np.tile(result.resolution.pairwise[places], 2),
            "label": np.tile(result.constraints.verdicts(pairs), 2),
        }
        best_first = pl.DataFrame(links, nan_to_null=True).sort(
            "score", "row", "other", descending=[True, False, False]
        )
        return cls(best_first)

    def between(self, entity: int, other: int) -> pl.DataFrame:
        return self.links.filter(entity=entity, other_entity=other)

    def path(self, entity: int, start: int, end: int) -> list[tuple[int, float, bool]]:
        """The likeliest chain within an entity: each row after `start`, its score, and whether a label vouches."""
        links = self.between(entity, entity)
        rows = np.union1d(links["row"], [start, end])
        ends = np.searchsorted(rows, links["row"]), np.searchsorted(rows, links["other"])
        chances = links["label"].fill_null(links["score"]).to_numpy().clip(1e-12)
        costs = coo_array((1e-3 - np.log(chances), ends), shape=(len(rows), len(rows)))  # of equals, the shortest
        before = csgraph.dijkstra(costs, indices=np.searchsorted(rows, [start]), return_predecessors=True)[1][0]
        steps, place = [], int(np.searchsorted(rows, end))
        while before[place] >= 0:
            link = links.filter(row=rows[before[place]], other=rows[place]).row(0, named=True)
            steps.append((link["other"], link["score"], link["label"] == 1))
            place = before[place]
        return steps[::-1]
