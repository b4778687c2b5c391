"""The other way to read a table: rows with one name as one entity, or as events that are each a thing of their own."""

import numpy as np
import polars as pl

from barm_core import Floats, MatchingMatrix, Result, components

_SAMPLE = 1000  # unmatched rows
_MANY = 0.1  # of the rows
_CLEAR = 1.0  # log odds


def other_readings(result: Result) -> list[str]:
    if result.options.plan or result.options.model:  # which have chosen their reading
        return []
    return [*_kept_apart(result), *_read_as_events(result)] if result.plan.naming and len(result.table) else []


def _kept_apart(result: Result) -> list[str]:
    """Names the columns that keep many unmatched rows from a partner which they would otherwise match."""
    table, pairs, naming = result.table, result.blocking, result.plan.naming
    side = min(table.sides, key=lambda rows: rows.stop - rows.start)
    is_alone = np.isnan(result.row_scores.mean)
    alone = np.flatnonzero(is_alone[side]) + side.start
    is_chosen = np.zeros(len(table), bool)
    is_chosen[alone[:: len(alone) // _SAMPLE + 1]] = True
    near = pairs[pairs.passes(lambda left, right: is_chosen.take(left) | is_chosen.take(right))]
    matching = result.comparer.matching(near[is_alone[near.left] & is_alone[near.right]] if table.linking else near)
    against = _conflicts(matching, naming)
    held_back = matching.prior_log_odds() + sum(against.values()) > _CLEAR
    held_back &= sum(against.values(), np.zeros(len(matching))) > _CLEAR
    rows = np.union1d(matching.positions.left[held_back], matching.positions.right[held_back])
    count = round(len(alone) * is_chosen[rows].sum() / max(is_chosen.sum(), 1))
    if count < max(_MANY * (side.stop - side.start), 2):
        return []
    totals = {name: conflict[held_back].sum() for name, conflict in against.items()}
    columns = [
        name for name in sorted(totals, key=lambda name: -totals[name]) if totals[name] > max(totals.values()) / 3
    ]
    return [
        f"About {count:,} unmatched rows nearly share a name with another, and were kept apart by "
        f"{', '.join(columns[:5])}. If that can differ for one thing, add --entity {_header(result, naming[0])}: "
        f"joining equal names would leave {_entities_by_name(result):,} entities."
    ]


def _conflicts(matching: MatchingMatrix, naming: tuple[str, ...]) -> dict[str, Floats]:
    """The prior log odds that each pair loses to each attribute that is no name."""
    found: dict[str, Floats] = {}
    for column, scores in zip(matching.columns, matching.values.T, strict=True):
        if set(column.attributes).isdisjoint(naming):
            name = " + ".join(column.attributes)
            found[name] = found.get(name, 0) + column.prior.conflict * column.evidence(scores)[1].astype(np.float64)
    return found


def _entities_by_name(result: Result) -> int:
    rows = result.table.text(*result.plan.naming).to_frame("name").with_row_index("row").drop_nulls()
    first = rows.select("row", first=pl.col("row").min().over("name"))
    every = np.arange(len(result.table), dtype=np.int32)
    ends = np.append(every, first["row"]), np.append(result.resolution.entities, first["first"])
    return len(np.unique(components(len(every), *(rows.astype(np.int32) for rows in ends))))


def _read_as_events(result: Result) -> list[str]:
    """Where rows were joined although a title differs, that title may be what the user is after."""
    for attribute in result.plan.attributes:
        if attribute.role != "evidence" and attribute.kind == "title" and result.resolution.matched.any():
            name, title = _header(result, result.plan.naming[0]), _header(result, attribute.name)
            return [
                f"Each row was read as an event of the thing that {name} names, since {title} varies among its rows. "
                f"To match by {title} instead, which has {result.table.text(attribute.name).drop_nulls().n_unique():,} "
                f"distinct values, add --entity {title}."
            ]
    return []


def _header(result: Result, attribute: str) -> str:
    return repr(
        next(
            (source.columns[attribute][0] for source in result.plan.sources if source.columns.get(attribute)), attribute
        )
    )
