"""The rows that the planner looks at, chosen so that neither their order nor that of the columns matters."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from barm_core import Input, content_keys

SAMPLE_ROWS = 2000  # on which a column's kind is judged
POOL_ROWS = 150_000  # among which the rarer things are sought: namesakes, and the values of sparse columns


def lowest_rows(given: Input, id_: str | None, count: int) -> NDArray[np.intp]:
    """The places of the rows whose ids, or else whose cells, have the lowest hashes, in that order."""
    keys = content_keys(map(given.text, [id_] if id_ else given.frame.columns))
    chosen = np.argpartition(keys, count)[:count] if len(keys) > count else np.arange(len(keys))
    return chosen[np.argsort(keys[chosen])]


def pool_of(given: Input, id_: str | None) -> Input:
    """A random sample, as is any number of its first rows. Its columns are in the order of their names."""
    columns = sorted(range(given.frame.width), key=given.frame.columns.__getitem__)
    if not columns:
        return given
    rows, is_chosen = lowest_rows(given, id_, POOL_ROWS), np.zeros(given.frame.height, bool)
    is_chosen[rows] = True  # filtering comes first, since gathering from many chunks is ten times as slow
    chosen = given.frame.select(pl.nth(columns)).filter(is_chosen).rechunk()
    return Input(given.name, chosen[np.cumsum(is_chosen).take(rows) - 1])


def sample_of(pool: Input) -> Input:
    return Input(pool.name, pool.frame.head(SAMPLE_ROWS))


def flat_text(pool: Input, header: str) -> pl.Series:
    """A column as text, with the items of a list joined and an empty list missing."""
    text = pool.text(header)
    return text.list.join(" ").replace("", None) if text.dtype == pl.List else text
