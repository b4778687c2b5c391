"""They run last, so that any other plugin can answer first."""

from contextlib import AbstractContextManager

import polars as pl

from barm_core import Floats, PositioningMatrix, Result, hookimpl

from . import progress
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


@hookimpl(trylast=True)
def barm_show_progress() -> AbstractContextManager[None]:
    return progress.shown()


@hookimpl
def barm_progress(stage: str, done: int, total: int) -> None:
    for watcher in progress.watchers:
        watcher.update(stage, done, total)
