"""One row per entity. A column's candidates are narrowed by one criterion after another, in all entities at once."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from barm_core import Floats, Job, Result, Rows, content_keys, in_parallel, unknown

from .fields import Field, fields
from .ranking import magnitudes, truths
from .records import Records
from .rules import Rule

_NAMES = "given_name", "middle_name", "surname", "person_name", "authors"  # of which the longer says more
_BY_VALUE = "any", "all", "min", "max"

Criterion = Callable[[Rows], np.ndarray]  # the merit of each of some members


def merge(result: Result, rules: Mapping[str, str], default: str) -> pl.DataFrame:
    """`cluster`, `size` and `records`, each column's value, the record that each came from, and what else there was."""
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
    others = in_parallel(lambda field: _others(field, donors[field], entity), columns)
    conflicts = [pl.when(differs).then(pl.lit(field.name)) for field, (_, differs) in zip(columns, others, strict=True)]
    traces = [
        *((f"{field.name}_from", names.gather(donor)) for field, donor in donors.items()),
        ("conflicts", _listed(conflicts, entities)),
        *((f"{field.name}_other", rest) for field, (rest, _) in zip(columns, others, strict=True)),
    ]
    merged = {_free(column.name, values): column for column in entities} | values
    for name, column in traces:
        merged[_free(name, merged)] = column
    return pl.DataFrame(merged)


def _others(field: Field, donors: pl.Series, entity: np.ndarray) -> tuple[pl.Series, pl.Series]:
    """For each entity, every spelling but the chosen one, and whether any of them says something else."""
    donor = donors.gather(entity)
    differs = ~field.is_empty & field.keys.ne_missing(field.keys.gather(donor))
    rows = pl.DataFrame({"entity": entity, "text": field.text, "differs": differs})
    rest = rows.filter(field.text != field.text.gather(donor)).unique().sort("text").group_by("entity")
    found = rest.agg(pl.col("text").str.join(" | "), pl.col("differs").any())
    each = pl.DataFrame({"entity": np.arange(len(donors), dtype=entity.dtype)})
    each = each.join(found, on="entity", how="left", maintain_order="left")
    return each["text"], each["differs"]


def _listed(names: Sequence[pl.Expr], entities: pl.DataFrame) -> pl.Series:
    listed = pl.concat_str([pl.lit(None, pl.String), *names], separator="; ", ignore_nulls=True).replace("", None)
    return entities.with_columns(listed=listed)["listed"]


def check(job: Job, rules: Mapping[str, str], default: str) -> None:
    """Refuse before the run what `merge` would refuse after it."""
    _by_field(job, fields(job), rules, default)


def _by_field(
    run: Job | Result, columns: Sequence[Field], rules: Mapping[str, str], default: str
) -> dict[Field, tuple[Rule, Floats | None]]:
    """Each field's rule, and that rule's preference."""
    chosen = dict.fromkeys(columns, Rule.parse(default))
    chosen |= {_named(name, columns): Rule.parse(rule) for name, rule in rules.items()}
    shared = {rule: _preference(rule, run, columns) for rule in dict.fromkeys(chosen.values())}
    return {
        field: (rule, _by(field, rule) if rule.name in _BY_VALUE else shared[rule]) for field, rule in chosen.items()
    }


def _fullest_first(result: Result, columns: Sequence[Field]) -> Rows:
    """The members in the order that breaks ties. It is one for all columns, so a street stays with its postcode."""
    filled, length = np.zeros((2, len(result.members)), np.int64)
    for field in columns:
        filled += ~field.is_empty.to_numpy()
        length += field.lengths
    content = content_keys(field.text for field in columns) if columns else filled  # so the order of rows never decides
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

    criteria: list[Criterion] = [(~field.is_empty).to_numpy().take]
    criteria += [field.keys.is_not_null().to_numpy().take] * (rule.name not in _BY_VALUE)  # a price of 0 is the least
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
    if rule.name in ("newest", "oldest"):
        return _by(_named(rule.argument, columns), rule)
    if rule.name != "source":
        return None
    tables = [given.name for given in run.inputs]
    known = {name: source for source, name in enumerate(["left", "right"] if run.table.linking else [])}
    known |= {name: source for source, name in enumerate(tables)}
    known |= {given.location: source for source, given in enumerate(run.inputs) if given.location}
    if (source := known.get(rule.argument, known.get(Path(rule.argument).name))) is None:
        raise unknown("table to prefer named", rule.argument, tables)
    return (run.table.members["source"] == source).cast(pl.Float64).to_numpy()


def _by(field: Field, rule: Rule) -> Floats:
    """The higher a record's value the better, or the lower. Those without one come last."""
    values = (truths if rule.name in ("any", "all") else magnitudes)(field, rule.name)
    return np.nan_to_num(-values if rule.name in ("all", "min", "oldest") else values, nan=-np.inf)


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
