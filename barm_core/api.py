"""The Python API. Tables are paths, or pandas, Polars or Arrow frames. `Options` lists the keywords."""

import os
from collections.abc import Sequence
from typing import Any

from attrs import evolve

from . import flow, registry
from .errors import BarmError
from .inputs import Input
from .matrices import BlockingMatrix
from .options import Options
from .plan import Plan
from .result import Result
from .stacking import stack


def link(left: Any, right: Any, **options: Any) -> Result:
    """Find which records of `left` and `right` are the same thing."""
    settings = Options(**options)
    return flow.run(_read([left, right], linking=True), settings, linking=True)


def dedupe(*tables: Any, **options: Any) -> Result:
    """Give the records of one or more tables an entity each, with one id across all of them."""
    settings = Options(**options)
    return flow.run(_read(tables, linking=False), settings, linking=False)


def infer_plan(*tables: Any, linking: bool | None = None, **options: Any) -> Plan:
    """The plan that a run would follow. Two tables are taken as a link unless `linking` is false."""
    linking = len(tables) == 2 if linking is None else linking
    return Options(**options).plan_for(_read(tables, linking), linking)


def block(*tables: Any, **options: Any) -> BlockingMatrix:
    """Only the candidate pairs: across two tables, or within one."""
    settings, linking = Options(**options), len(tables) == 2
    inputs = _read(tables, linking)
    plan = settings.plan_for(inputs, linking)
    return flow.block(stack(inputs, plan, linking), plan, settings)


def _read(tables: Sequence[Any], linking: bool) -> list[Input]:
    if not tables:
        raise BarmError("there is nothing to match; pass at least one table")
    registry.progress("Reading")
    names = ["left", "right"] if linking else [f"table{number + 1}" for number in range(len(tables))]
    inputs = [Input.read(table, name) for table, name in zip(tables, names, strict=True)]
    if len({given.name for given in inputs}) == len(inputs):
        return inputs
    # Files of one name are told apart by their paths, or failing that by their places.
    paths = [os.fspath(table) if isinstance(table, str | os.PathLike) else "" for table in tables]
    names = paths if all(paths) and len(set(paths)) == len(paths) and "://" not in "".join(paths) else names
    return [evolve(given, name=name) for given, name in zip(inputs, names, strict=True)]
