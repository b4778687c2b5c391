"""A run's word on the pairs that the user asks about."""

from typing import Any

import numpy as np
import polars as pl

from .errors import BarmError
from .flow import Job
from .inputs import Input
from .labels import rows_of
from .matrices import BlockingMatrix, PositioningMatrix
from .model import Model

_SIDES = "left_id", "right_id"


def judge(job: Job, pairs: Any) -> tuple[pl.DataFrame, Model]:
    """Each asked row with its `score` and `match`, and the model that gave them.

    The pairs join the candidates of a whole run, so that they have rivals. Across two tables a score has allowed for
    those, and decides. Within one, the entities do.
    """
    ids, table, names = _ids(Input.read(pairs, "the pairs")), job.table, [given.name for given in job.inputs]
    one, other = (rows_of(table, names, column, side) for side, column in enumerate(ids))
    asked = PositioningMatrix(table, np.minimum(one, other), np.maximum(one, other))
    result = job.run(job.block() | BlockingMatrix.from_pairs(table, one, other))

    entities = result.resolution.entities
    scores = np.append(result.resolution.scores, np.nan)[result.blocking.find(asked)]
    match = scores >= result.constraints.threshold if table.linking else entities[one] == entities[other]
    copies = one == other  # identical records share a row, which is in no pair, and may hold too little to match
    scores[copies] = result.comparer.score(asked[copies], result.model)
    match[copies] = np.isin(one[copies], table.members["row"].filter(result.members["score"].is_not_null()))
    itself = copies & (ids["left_id"] == ids["right_id"]).to_numpy()
    verdicts = np.where(itself, 1, result.constraints.verdicts(asked))
    known = ~np.isnan(verdicts)
    scores[known], match[known] = verdicts[known], verdicts[known]
    return ids.with_columns(score=scores.round(4), match=match.astype(np.int8)), result.model


def _ids(given: Input) -> pl.DataFrame:
    given = Input(given.name, given.frame.rename(lambda name: name.strip().lower()))
    ids = pl.DataFrame({side: given.text(side) for side in _SIDES})
    for column in ids:
        if column.has_nulls():
            row = column.is_null().arg_true()[0] + 1
            raise BarmError(f"{given.name} has no {column.name} in row {row}; fill it in, or delete the row")
    return ids
