"""They run last, so that any other plugin can answer first."""

import polars as pl

from barm_core import Floats, PositioningMatrix, Result, hookimpl

from .flags import flag_matches, flag_rows
from .summary import summarise


@hookimpl(trylast=True)
def barm_summary(result: Result) -> str:
    return summarise(result)


@hookimpl(trylast=True)
def barm_flag_rows(result: Result) -> pl.Series:
    return flag_rows(result)


@hookimpl(trylast=True)
def barm_flag_matches(result: Result, pairs: PositioningMatrix, scores: Floats) -> pl.Series:
    return flag_matches(result, pairs, scores)
