"""The Python API. Tables are paths, or pandas, Polars or Arrow frames. `Options` lists the keywords."""

from typing import Any

from .contracts.matrices import BlockingMatrix
from .contracts.plan import Plan
from .flow.options import Options
from .flow.prepare import plan_for
from .io.inputs import read_all
from .job import Job
from .plugins import registry
from .results.result import Result


def link(left: Any, right: Any, **options: Any) -> Result:
    """Find which records of `left` and `right` are the same thing."""
    return Job.of(left, right, **options).run()


def dedupe(*tables: Any, **options: Any) -> Result:
    """Give the records of one or more tables an entity each, with one id across all of them."""
    return Job.of(*tables, linking=False, **options).run()


def score(*tables: Any, pairs: Any, **options: Any) -> Any:
    """Judge the `pairs`, a table of `left_id` and `right_id`: across two tables, or within one."""
    job = Job.of(*tables, **options)
    return job.inputs[0].hand_back(registry.answer("barm_judge", job=job, pairs=pairs))


def block(*tables: Any, **options: Any) -> BlockingMatrix:
    """Only the candidate pairs: across two tables, or within one."""
    return Job.of(*tables, **options).block()


def infer_plan(*tables: Any, linking: bool | None = None, **options: Any) -> Plan:
    """The plan that a run would follow. Two tables are taken as a link unless `linking` is false."""
    linking = len(tables) == 2 if linking is None else linking
    chosen = Options(**options)
    return plan_for(chosen, read_all(tables, linking, chosen.reading(len(tables))), linking)
