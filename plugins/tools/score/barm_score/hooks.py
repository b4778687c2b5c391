"""Every run loads this, so the rest is imported only when it is needed."""

import polars as pl

from barm_core import Job, hookimpl


@hookimpl
def barm_judge(job: Job, pairs: object) -> pl.DataFrame:
    from .judging import judge

    return judge(job, pairs)[0]
