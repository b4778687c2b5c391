"""One row per entity. A column's candidates are narrowed by one criterion after another, in all entities at once."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from barm_core import Floats, Result, in_parallel, unknown

from .dating import moments
from .fields import Field, fields
from .records import Records
from .rules import Rule

_NAMES = "given_name", "middle_name", "surname", "person_name", "authors"  # of which the longer says more


def merge(result: Result, rules: Mapping[str, str], default: str) -> pl.DataFrame:
    """`cluster`, `size` and `records`, then each column's value, then the record that each came from."""
    columns, names = fields(result), Records(result).names
    chosen = dict.fromkeys(columns, Rule.parse(default))
    chosen |= {_named(name, columns): Rule.parse(rule) for name, rule in rules.items()}
    preferences = {rule: _preference(rule, result, columns) for rule in dict.fromkeys(chosen.values())}
    members = _fullest_first(result, columns)
    entities = (
        pl.DataFrame({"cluster": result.members["cluster"], "records": names})
        .group_by("cluster", maintain_order=True)
        .agg(pl.len().cast(pl.Int64).alias("size"), "records")
        .with_columns(pl.col("records").list.join("; "))
    )

    def winners(field: Field) -> pl.Series:
        won = _winners(field, chosen[field], preferences[chosen[field]], members)
        return entities.select("cluster").join(won, on="cluster", how="left", maintain_order="left")["member"]

    donors = dict(zip(columns, in_parallel(winners, columns), strict=True))
    values = {field.name: field.values.gather(donor) for field, donor in donors.items()}
    origins: dict[str, pl.Series] = {}
    for field, donor in donors.items():
        origins[_free(f"{field.name}_from", [*values, *origins])] = names.gather(donor)
    return pl.DataFrame({_free(column.name, values): column for column in entities} | values | origins)


def _fullest_first(result: Result, columns: Sequence[Field]) -> pl.DataFrame:
    """Ties go to the same record in every column, so that a street stays with its postcode."""
    members = result.table.members.with_row_index("member").with_columns(result.members["cluster"])
    filled, length, content = (np.zeros(len(members), np.uint64) for _ in range(3))
    for field in columns:
        filled += ~field.is_empty.to_numpy()
        length += field.text.str.len_chars().fill_null(0).to_numpy()
        content += field.text.hash().to_numpy()  # so that the order of the rows never decides
    ranked = members.with_columns(filled=filled, length=length, content=content).sort(
        "cluster", "source", "filled", "length", "content", "id", descending=[False, False, True, True, False, False]
    )
    return ranked.select("member", "cluster", "source", several=pl.col("cluster").is_duplicated())


def _winners(field: Field, rule: Rule, preference: Floats | None, members: pl.DataFrame) -> pl.DataFrame:
    """The `member` that gives each `cluster` its value, if any has one."""
    candidates = members.filter(~field.is_empty.gather(members["member"]))
    settled, contested = candidates.filter(~pl.col("several")), candidates.filter("several")
    places = contested["member"]
    contested = contested.with_columns(standard=field.standard.gather(places), text=field.text.gather(places))
    length = pl.col("text").str.len_chars()
    criteria = [pl.col("standard").is_not_null()]
    if preference is not None:
        contested = contested.with_columns(preference=preference[places.to_numpy()])
        criteria.append(pl.col("preference"))
    criteria += [length] * (rule.name == "longest")
    criteria += [pl.len().over("cluster", "standard"), -pl.col("source"), pl.len().over("cluster", "text")]
    criteria += [length] * (field.kind in _NAMES)
    for criterion in criteria:
        contested = contested.with_columns(merit=criterion).filter(
            pl.col("merit") == pl.col("merit").max().over("cluster")
        )
    firsts = contested.filter(pl.col("cluster").is_first_distinct())
    return pl.concat([frame.select("cluster", "member") for frame in (settled, firsts)])


def _preference(rule: Rule, result: Result, columns: Sequence[Field]) -> Floats | None:
    """How much the rule likes each record, whatever its value."""
    if rule.name == "newest":
        return moments(_named(rule.argument, columns))
    if rule.name != "source":
        return None
    tables = [given.name for given in result.inputs]
    known = {name: source for source, name in enumerate(["left", "right"] if result.table.linking else [])}
    known |= {name: source for source, name in enumerate(tables)}
    known |= {given.location: source for source, given in enumerate(result.inputs) if given.location}
    if (source := known.get(rule.argument, known.get(Path(rule.argument).name))) is None:
        raise unknown("table to prefer named", rule.argument, tables)
    return (result.table.members["source"] == source).cast(pl.Float64).to_numpy()


def _named(name: str, columns: Sequence[Field]) -> Field:
    """By its header in any table."""
    known = {header: field for field in columns for header in field.headers.values()}
    known |= {field.name: field for field in columns}
    if name not in known:
        raise unknown("column to merge named", name, known)
    return known[name]


def _free(name: str, taken: Collection[str]) -> str:
    while name.lower() in {other.lower() for other in taken}:
        name = f"barm_{name}"
    return name
