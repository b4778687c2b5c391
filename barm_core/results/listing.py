"""Each input row's entity, and each match, by the user's own rows."""

import numpy as np
import polars as pl

from ..basics.arrays import Floats
from ..contracts.matrices import PositioningMatrix
from ..contracts.table import Table
from ..flow.run import Run
from .layout import ROW_COLUMNS
from .row_scores import RowScores


def list_members(run: Run, scores: RowScores, flags: pl.Series) -> pl.DataFrame:
    """Each input row's `cluster`, numbered from 1 in order of appearance, with its `score` and `review`."""
    table = run.comparer.table
    row = table.members["row"].to_numpy()
    member, entity, mean = np.arange(len(row), dtype=np.int32), run.resolution.entities.take(row), scores.mean.take(row)
    first = np.full(len(table), len(row), np.int32)
    np.minimum.at(first, entity, member)
    head = np.where(np.isnan(mean), member, first.take(entity))
    columns = np.cumsum(head == member).take(head), pl.Series(mean, nan_to_null=True).round(4), flags.gather(row)
    return pl.DataFrame(dict(zip(ROW_COLUMNS, columns, strict=True)))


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
