"""The answers that `auto` gives. They run last, so that any other plugin can answer first."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from barm_core import BlockingMatrix, Budget, Input, Options, Plan, Statistics, Step, hookimpl

from .columns import find_id
from .kinds import kind_of
from .labelled import for_labels
from .memory import check_reading, estimate
from .planning import write_plan
from .presets import paper
from .priors import KINDS
from .sampling import lowest_rows
from .spellings import standardise
from .widening import wider_blocker


@hookimpl(trylast=True)
def barm_plan(inputs: Sequence[Input], options: Options, linking: bool) -> Plan:
    rows = sum(given.frame.height for given in inputs)
    return for_labels(write_plan(inputs, options, linking), options, rows, linking)


@hookimpl(trylast=True)
def barm_column_kind(header: str, sample: pl.Series) -> str:
    return kind_of(header, sample)


@hookimpl(trylast=True)
def barm_standardise(
    kind: str, values: pl.Series, counts: NDArray[np.int64] | None, statistics: Statistics | None
) -> pl.Series:
    return standardise(kind, values, counts, statistics)


@hookimpl(trylast=True)
def barm_sample(given: Input, id: str | None, ignore: Sequence[str], rows: int) -> NDArray[np.intp]:
    flat = given.flat()
    return lowest_rows(flat, id or find_id(flat, ignore), rows)


@hookimpl
def barm_kinds() -> set[str]:
    return KINDS


@hookimpl
def barm_presets() -> dict[str, Callable[[Plan], Plan]]:
    return {"paper": paper}


@hookimpl(trylast=True)
def barm_wider_blocker(plan: Plan, candidates: BlockingMatrix, matches: BlockingMatrix) -> Step | None:
    return wider_blocker(plan, candidates, matches)


@hookimpl
def barm_before_reading(tables: Sequence[Any], options: Options) -> None:
    check_reading(options.memory, tables)


@hookimpl(trylast=True)
def barm_budget(inputs: Sequence[Input], plan: Plan, linking: bool) -> Budget:
    return estimate(inputs, plan, linking)
