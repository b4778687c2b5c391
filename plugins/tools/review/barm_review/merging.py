"""One row per entity. A column's candidates are narrowed by one criterion after another, in all entities at once."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from barm_core import Floats, Job, Result, Rows, in_parallel, unknown

from .dating import moments
from .fields import Field, fields
from .records import Records
from .rules import Rule

_NAMES = "given_name", "middle_name", "surname", "person_name", "authors"  # of which the longer says more

Criterion = Callable[[Rows], np.ndarray]  # the merit of each of some members


def merge(result: Result, rules: Mapping[str, str], default: str) -> pl.DataFrame:
    """`cluster`, `size` and `records`, then each column's value, then the record that each came from."""
    columns, names = fields(result), Records(result).names
    chosen = _by_field(result, columns, rules, default)
    order, entity = _fullest_first(result, columns), result.members["cluster"].to_numpy() - 1
    entities = (
        pl.DataFrame({"cluster": result.written["cluster"], "records": names})
        .group_by("cluster", maintain_order=True)
        .agg(pl.len().cast(pl.Int64).alias("size"), "records")
        .with_columns(pl.col("records").list.join("; "))
    )

    found = in_parallel(lambda field: _donors(field, *chosen[field], order, entity), columns)
    donors = dict(zip(columns, found, strict=True))
    values = {field.name: field.values.gather(donor) for field, donor in donors.items()}
    origins: dict[str, pl.Series] = {}
    for field, donor in donors.items():
        origins[_free(f"{field.name}_from", [*values, *origins])] = names.gather(donor)
    return pl.DataFrame({_free(column.name, values): column for column in entities} | values | origins)


def check(job: Job, rules: Mapping[str, str], default: str) -> None:
    """Refuse before the run what `merge` would refuse after it."""
    _by_field(job, fields(job), rules, default)


def _by_field(
    run: Job | Result, columns: Sequence[Field], rules: Mapping[str, str], default: str
) -> dict[Field, tuple[Rule, Floats | None]]:
    """Each field's rule, and that rule's preference."""
    chosen = dict.fromkeys(columns, Rule.parse(default))
    chosen |= {_named(name, columns): Rule.parse(rule) for name, rule in rules.items()}
    preferences = {rule: _preference(rule, run, columns) for rule in dict.fromkeys(chosen.values())}
    return {field: (rule, preferences[rule]) for field, rule in chosen.items()}


def _fullest_first(result: Result, columns: Sequence[Field]) -> Rows:
    """The members in the order that breaks ties. It is one for all columns, so a street stays with its postcode."""
    filled, length, content = np.zeros((3, len(result.members)), np.int64)
    for field in columns:
        filled += ~field.is_empty.to_numpy()
        length += field.lengths
        content += field.text.hash().to_numpy().view(np.int64)  # so that the order of the rows never decides
    members = result.table.members.with_columns(filled=filled, length=length, content=content)
    keys = [result.members["cluster"], -pl.col("filled"), -pl.col("length"), "content", "id"]
    return members.select(pl.arg_sort_by(keys)).to_series().to_numpy().astype(np.int32)


def _donors(field: Field, rule: Rule, preference: Floats | None, order: Rows, entity: np.ndarray) -> pl.Series:
    """For each entity, the member that gives its value, or null if all are blank.

    A placeholder comes last, but is kept: NA may be Namibia.
    """
    source = field.run.table.members["source"].to_numpy()

    def votes(values: pl.Series) -> Criterion:
        ballots = pl.DataFrame({"ballot": values.hash().to_numpy() + entity.astype(np.uint64)})
        return lambda members: ballots[members].select(pl.len().over("ballot")).to_series().to_numpy()

    criteria: list[Criterion] = [(~field.is_empty).to_numpy().take, field.keys.is_not_null().to_numpy().take]
    criteria += [] if preference is None else [preference.take]
    criteria += [field.lengths.take] * (rule.name == "longest")
    criteria += [votes(field.keys), (-source).take, votes(field.text)]
    criteria += [field.lengths.take] * (field.kind in _NAMES)
    return _best(criteria, order[field.text.is_not_null().to_numpy()[order]], entity)


def _best(criteria: Sequence[Criterion], candidates: Rows, entity: np.ndarray) -> pl.Series:
    """Each criterion keeps an entity's best candidates, until one is left. After the last, the first in order wins."""
    donors = np.full(entity.max(initial=-1) + 1, -1)
    for criterion in (*criteria, _earliness):
        merits, entities, best = criterion(candidates).astype(float), entity[candidates], np.full(len(donors), -np.inf)
        np.maximum.at(best, entities, merits)
        candidates = candidates[merits == best[entities]]
        entities = entity[candidates]
        donors[entities] = candidates
        candidates = candidates[np.bincount(entities)[entities] > 1]
    return pl.Series(donors).replace(-1, None)


def _earliness(members: Rows) -> np.ndarray:
    return -np.arange(len(members))


def _preference(rule: Rule, run: Job | Result, columns: Sequence[Field]) -> Floats | None:
    """How much the rule likes each record, whatever its value."""
    if rule.name == "newest":
        return moments(_named(rule.argument, columns))
    if rule.name != "source":
        return None
    tables = [given.name for given in run.inputs]
    known = {name: source for source, name in enumerate(["left", "right"] if run.table.linking else [])}
    known |= {name: source for source, name in enumerate(tables)}
    known |= {given.location: source for source, given in enumerate(run.inputs) if given.location}
    if (source := known.get(rule.argument, known.get(Path(rule.argument).name))) is None:
        raise unknown("table to prefer named", rule.argument, tables)
    return (run.table.members["source"] == source).cast(pl.Float64).to_numpy()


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
