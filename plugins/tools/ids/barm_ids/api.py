"""A deduplication that carries on from the last one."""

from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from barm_core import Job, Result, progress

from .following import Trail
from .hysteresis import steadied
from .names import HIGHEST
from .numbering import Numbering
from .previous import Pieces, Previous


def dedupe(*tables: Any, previous: Any, **options: Any) -> tuple[Result, Any]:
    """As `barm_core.dedupe`, keeping the ids of the `previous` result. Returns the result, and the table of changes."""
    earlier = Previous.read(previous)
    result, changes = carry_on(Job.of(*tables, linking=False, **options), earlier)
    return result, result.inputs[0].hand_back(changes)


def carry_on(job: Job, previous: Previous) -> tuple[Result, pl.DataFrame]:
    progress("Following the rows")
    trail = Trail.of(list(map(Pieces.of, job.inputs)), job.plan, previous)
    result = steadied(job.run(), trail.decided)
    clusters = result.members["cluster"].to_numpy()
    numbering = Numbering.of(clusters, trail.through_edits(result.model))
    renamed = pl.DataFrame({"cluster": numbering.ids[clusters], HIGHEST: np.full(len(clusters), numbering.highest)})
    return evolve(result, renamed=renamed, remarks=(*result.remarks, numbering.summary)), numbering.changes
