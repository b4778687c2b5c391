"""Each input row's entity, and each match, by the user's own rows."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..basics.arrays import Floats, Mask, Rows
from ..contracts.matrices import PositioningMatrix
from ..contracts.table import Table
from ..flow.run import Run
from .layout import ROW_COLUMNS
from .row_scores import RowScores


def list_members(run: Run, scores: RowScores, flags: pl.Series) -> pl.DataFrame:
    """Each input row's `cluster`, numbered from 1 in order of appearance, with its `score` and `review`."""
    row = run.comparer.table.members["row"].to_numpy()
    score = pl.Series(scores.mean.take(row), nan_to_null=True).round(4)
    cluster = _numbered(run.resolution.entities.take(row), score.is_null().to_numpy())
    return pl.DataFrame(dict(zip(ROW_COLUMNS, (cluster, score, flags.gather(row)), strict=True)))


def _numbered(entities: Rows, is_alone: Mask) -> NDArray[np.int64]:
    members, first = np.arange(len(entities), dtype=np.int32), np.full(len(entities), len(entities), np.int32)
    np.minimum.at(first, entities, members)
    head = np.where(is_alone, members, first[entities])
    return np.cumsum(head == members)[head]


def scored_matches(run: Run, scores: RowScores) -> tuple[PositioningMatrix, Floats]:
    """Each pair of rows within an entity. In deduplication, a row of identical records is also a pair with itself."""
    table, pairs = run.comparer.table, run.resolution.matches
    copied = np.flatnonzero((table.counts > 1) & ~np.isnan(scores.mean) & (not table.linking))
    pairs_and_copies = PositioningMatrix(table, np.append(pairs.left, copied), np.append(pairs.right, copied))
    return pairs_and_copies, np.append(run.match_scores, scores.best[copied])


def list_unmatched(table: Table, members: pl.DataFrame, matches: pl.DataFrame, side: str) -> pl.DataFrame:
    """The rows on the `left` or `right` of a link that are in no match, in the shape of `matches`."""
    rows = table.members.with_row_index("member").with_columns(members["review"])
    alone = rows.filter(~pl.col("member").is_in(matches[f"{side}_member"].implode()), source=int(side == "right"))
    return alone.select("review", pl.col("id", "member").name.prefix(f"{side}_"))
