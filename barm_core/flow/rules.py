"""The rule that rows with one value are one entity: the pairs that it needs, and what contradicts it."""

import numpy as np
import polars as pl
from attrs import frozen

from ..basics.errors import BarmError
from ..contracts.constraints import Constraints, groups_by_rule, same_by_rule, shared_values, values_to_agree
from ..contracts.matrices import BlockingMatrix
from ..contracts.plan import Plan, Step
from ..contracts.statistics import Statistics
from ..contracts.table import Table


@frozen
class SharedValue:
    """A blocker, also for partitions, that pairs each holder of a value with the first one on the other side."""

    def block(self, table: Table) -> BlockingMatrix:
        return BlockingMatrix.from_pairs(table, *self.offers(shared_values(table), table.sides).to_numpy().T)

    def keys(self, table: Table, statistics: Statistics) -> pl.DataFrame:
        return shared_values(table)

    def offers(self, keyed: pl.DataFrame, sides: tuple[slice, slice]) -> pl.DataFrame:
        row = pl.col("row")
        firsts = [row.filter(row.is_between(side.start, side.stop, "left")).min().over("key") for side in sides]
        return pl.concat(keyed.select("row", partner=first) for first in firsts).drop_nulls()

    def choose(self, offers: pl.DataFrame) -> pl.DataFrame:
        return offers


def rule_blockers(plan: Plan) -> tuple[Step, ...]:
    """What a run needs besides the plan's own blockers."""
    return (Step(SharedValue()),) * any(attribute.same for attribute in plan.attributes)


def check_rules(table: Table, plan: Plan, constraints: Constraints) -> None:
    """Refuse a join by rule that a label, an attribute that must agree, or a table without duplicates forbids."""

    def refuse(rows: list[int], obstacle: str) -> BarmError:
        (one, other), shared = table.ids.gather(rows), " or ".join(a.name for a in plan.attributes if a.same)
        return BarmError(f"--same {shared} joins {one!r} and {other!r}, but {obstacle}; mend them, or drop one rule")

    if (labelled := constraints.labelled) and len(
        denied := labelled[same_by_rule(labelled) & (constraints.labels == 0)]
    ):
        raise refuse([denied.left[0], denied.right[0]], "they are labelled a non-match")
    agreeing = (attribute.name for attribute in plan.attributes if attribute.must_agree)
    apart = {
        f"they differ in {name}, which must agree": values
        for name, values in zip(agreeing, values_to_agree(table).T, strict=True)
    }
    for number, source in enumerate(plan.sources):
        if source.duplicates is False:
            obstacle = f"their table, number {number + 1}, is declared free of duplicates"
            apart[obstacle] = np.arange(1, len(table) + 1, dtype=np.int32) * (table.source == number)
    for obstacle, values in apart.items():
        rows = pl.DataFrame({"group": groups_by_rule(table), "value": values}).with_row_index("row")
        rows = rows.filter(pl.col("group") >= 0, pl.col("value") > 0).unique(["group", "value"], keep="first")
        if len(torn := rows.filter(pl.col("group").is_duplicated()).sort("group", "row")):
            raise refuse(torn["row"][:2].to_list(), obstacle)
