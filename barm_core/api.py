"""The Python API. Tables are paths, or pandas, Polars or Arrow frames. `Options` lists the keywords."""

from typing import Any

from .flow import Job
from .inputs import read_all
from .matrices import BlockingMatrix
from .options import Options
from .plan import Plan
from .result import Result
from .scoring import judge


def link(left: Any, right: Any, **options: Any) -> Result:
    """Find which records of `left` and `right` are the same thing."""
    return Job.of(left, right, **options).run()


def dedupe(*tables: Any, **options: Any) -> Result:
    """Give the records of one or more tables an entity each, with one id across all of them."""
    return Job.of(*tables, linking=False, **options).run()


def score(*tables: Any, pairs: Any, **options: Any) -> Any:
    """Judge the `pairs`, a table of `left_id` and `right_id`: across two tables, or within one."""
    job = Job.of(*tables, **options)
    return job.inputs[0].hand_back(judge(job, pairs)[0])


def block(*tables: Any, **options: Any) -> BlockingMatrix:
    """Only the candidate pairs: across two tables, or within one."""
    return Job.of(*tables, **options).block()


def infer_plan(*tables: Any, linking: bool | None = None, **options: Any) -> Plan:
    """The plan that a run would follow. Two tables are taken as a link unless `linking` is false."""
    linking = len(tables) == 2 if linking is None else linking
    chosen = Options(**options)
    return chosen.plan_for(read_all(tables, linking, chosen.reading(len(tables))), linking)
