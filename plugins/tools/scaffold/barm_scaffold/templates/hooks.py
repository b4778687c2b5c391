"""A column kind for number plates, and a strict preset."""

from collections.abc import Callable

import polars as pl
from attrs import evolve

import barm_core as barm

KIND = "number_plate"


@barm.hookimpl
def barm_column_kind(header: str, sample: pl.Series) -> str | None:
    return KIND if "plate" in header.casefold().replace("_", " ").split() else None


@barm.hookimpl
def barm_standardise(kind: str, values: pl.Series) -> pl.Series | None:
    if kind != KIND or values.dtype != pl.String:
        return None
    return values.str.replace_all(r"\W", "").str.to_uppercase().replace("", None)


@barm.hookimpl
def barm_comparisons(attribute: barm.Attribute) -> list[barm.Comparison] | None:
    if attribute.kind != KIND:
        return None
    return [barm.Comparison("same_value", (attribute.name,), barm.Prior(agreement=8, conflict=4))]


@barm.hookimpl
def barm_presets() -> dict[str, Callable[[barm.Plan], barm.Plan]]:
    return {"yours": lambda plan: evolve(plan, threshold=0.9)}
