"""A score and a verdict for each given pair."""

from typing import Any

import numpy as np
import polars as pl

from barm_core import BarmError, BlockingMatrix, Input, Job, PositioningMatrix, Result, rows_of

_SIDES = "left_id", "right_id"


def judge(job: Job, given: Any) -> tuple[pl.DataFrame, Result]:
    """The pairs join the candidates of a whole run, so that they have rivals. Returns their scores, and that run."""
    ids, table, names = _ids(Input.read(given, "the pairs")), job.table, [each.name for each in job.inputs]
    one, other = (rows_of(table, names, column, side) for side, column in enumerate(ids))
    pairs = PositioningMatrix(table, np.minimum(one, other), np.maximum(one, other))
    result = job.run(job.block() | BlockingMatrix.from_pairs(table, pairs.left, pairs.right))
    return _verdicts(ids, pairs, result), result


def _verdicts(ids: pl.DataFrame, pairs: PositioningMatrix, result: Result) -> pl.DataFrame:
    """With `score` and `match`. In a link the score decides, and in a deduplication the entities do."""
    resolution, constraints = result.resolution, result.constraints
    scores = np.append(resolution.scores, np.nan)[resolution.compared.find(pairs)]
    match = scores >= constraints.threshold if pairs.table.linking else pairs.within(resolution.entities)
    copies = pairs.left == pairs.right  # identical records share a row, which is in no pair
    scores[copies] = result.comparer.score(pairs[copies], result.model)
    match[copies] = ~np.isnan(result.row_scores.mean[pairs.left[copies]])
    itself = copies & (ids["left_id"] == ids["right_id"]).to_numpy()
    verdicts = np.where(itself, 1, constraints.verdicts(pairs))
    known = ~np.isnan(verdicts)
    scores[known], match[known] = verdicts[known], verdicts[known]
    return ids.with_columns(score=scores.round(4), match=match.astype(np.int8))


def _ids(given: Input) -> pl.DataFrame:
    given = Input(given.name, given.frame.rename(lambda name: name.strip().lower()))
    ids = pl.DataFrame({side: given.text(side) for side in _SIDES})
    for column in ids:
        if column.has_nulls():
            row = column.is_null().arg_true()[0] + 1
            raise BarmError(f"{given.name} has no {column.name} in row {row}; fill it in, or delete the row")
    return ids
