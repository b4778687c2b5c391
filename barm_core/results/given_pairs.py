"""The pairs that the user gives to `barm score`."""

from typing import Any, Self

import numpy as np
import polars as pl
from attrs import frozen

from ..basics.errors import BarmError
from ..contracts.matrices import PositioningMatrix
from ..contracts.table import Table
from ..flow.run import Run
from ..io.inputs import Input
from ..io.labels import rows_of
from .row_scores import RowScores

_SIDES = "left_id", "right_id"


@frozen(eq=False)
class GivenPairs:
    ids: pl.DataFrame
    rows: PositioningMatrix

    @classmethod
    def read(cls, pairs: Any, table: Table, names: list[str]) -> Self:
        ids = _ids(Input.read(pairs, "the pairs"))
        one, other = (rows_of(table, names, column, side) for side, column in enumerate(ids))
        return cls(ids, PositioningMatrix(table, np.minimum(one, other), np.maximum(one, other)))

    def judged_by(self, run: Run) -> pl.DataFrame:
        """With `score` and `match`. In a link the score decides, and in a deduplication the entities do."""
        pairs, resolution = self.rows, run.resolution
        scores = np.append(resolution.scores, np.nan)[resolution.compared.find(pairs)]
        match = scores >= run.constraints.threshold if pairs.table.linking else pairs.within(resolution.entities)
        copies = pairs.left == pairs.right  # identical records share a row, which is in no pair
        scores[copies] = run.copy_scores[pairs.left[copies]]
        match[copies] = ~np.isnan(RowScores.of(run).mean[pairs.left[copies]])
        itself = copies & (self.ids["left_id"] == self.ids["right_id"]).to_numpy()
        verdicts = np.where(itself, 1, run.constraints.verdicts(pairs))
        known = ~np.isnan(verdicts)
        scores[known], match[known] = verdicts[known], verdicts[known]
        return self.ids.with_columns(score=scores.round(4), match=match.astype(np.int8))


def _ids(given: Input) -> pl.DataFrame:
    given = Input(given.name, given.frame.rename(lambda name: name.strip().lower()))
    ids = pl.DataFrame({side: given.text(side) for side in _SIDES})
    for column in ids:
        if column.has_nulls():
            row = column.is_null().arg_true()[0] + 1
            raise BarmError(f"{given.name} has no {column.name} in row {row}; fill it in, or delete the row")
    return ids
