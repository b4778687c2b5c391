"""What every result must respect: the threshold, the labels, and the rules on attributes."""

from typing import Self

import numpy as np
import polars as pl
from attrs import evolve, field, frozen

from ..basics.arrays import Floats, Mask, Rows, components
from .cells import OR
from .matrices import BlockingMatrix, PositioningMatrix
from .table import Table


@frozen(eq=False)
class Constraints:
    """What a clusterer must respect, and a trainer too.

    `duplicate_odds` has a factor per source, for the odds of a match that would put two of its records in one
    entity: 0 forbids it, 1 leaves it free, and NaN asks the trainer to infer it.
    """

    threshold: float = 0.5
    duplicate_odds: tuple[float, ...] = (1.0,)
    labelled: PositioningMatrix | None = None
    labels: Floats = field(factory=lambda: np.empty(0))
    asked: Mask = field(factory=lambda: np.empty(0, bool))  # the labels of pairs that a learner chose
    with_rules: bool = False  # whether rows that are the same by rule count as labelled. They do not while learning.

    @property
    def near_miss(self) -> float:
        """The score from which a pair that did not match is still reported, as a rival or a near miss."""
        return self.threshold / 2

    @property
    def has_verdicts(self) -> bool:
        return bool(self.labelled) or self.with_rules

    def inferring(self, inferred: tuple[float, ...]) -> Self:
        """With these odds for the sources that were not declared. A model of other sources says nothing of them."""
        odds = inferred if len(inferred) == len(self.duplicate_odds) else 1.0
        return evolve(
            self, duplicate_odds=tuple(np.where(np.isnan(self.duplicate_odds), odds, self.duplicate_odds).tolist())
        )

    def verdicts(self, pairs: PositioningMatrix) -> Floats:
        """For each pair, 1 if the user called it a match, 0 if a non-match, and otherwise NaN."""
        verdicts = np.full(len(pairs), np.nan)
        if self.labelled:
            known = BlockingMatrix.from_pairs(pairs.table, self.labelled.left, self.labelled.right)
            labels = np.full(len(known) + 1, np.nan)
            labels[known.find(self.labelled)] = self.labels
            verdicts = labels[known.find(pairs)]
        if self.with_rules:
            verdicts[same_by_rule(pairs)] = 1
        return verdicts


def values_to_agree(table: Table) -> Rows:
    """A row per record and a column per attribute that must agree: its value's number from 1, or 0 if missing."""

    def number() -> Rows:
        names = [attribute.name for attribute in table.attributes if attribute.must_agree]
        numbers = np.zeros((len(table), len(names)), np.int32)
        for place, name in enumerate(names):
            spelt = _spelt(table, name)
            if table.attribute(name).kind == "year":  # one source may give the whole date
                spelt = spelt.str.replace(r"^(\d{4})-.*", "${1}")
            numbers[:, place] = spelt.rank("dense").fill_null(0).cast(pl.Int32)
        return numbers

    return table.view("values to agree", number)


def disagreeing(pairs: PositioningMatrix) -> Mask:
    """Which pairs differ in an attribute that must agree. A missing value agrees with any."""
    found = np.zeros(len(pairs), bool)
    for numbers in values_to_agree(pairs.table).T:
        one, other = numbers[pairs.left], numbers[pairs.right]
        found |= (one != other) & (one > 0) & (other > 0)
    return found


def shared_values(table: Table) -> pl.DataFrame:
    """Each `row` with a `key` for each of its values of the attributes marked `same`, which holds in any partition."""
    found = [pl.DataFrame(schema={"row": pl.Int32, "key": pl.UInt64})]
    for place, name in enumerate(attribute.name for attribute in table.attributes if attribute.same):
        cells = pl.DataFrame({"row": np.arange(len(table), dtype=np.int32), "key": _spelt(table, name).str.split(OR)})
        found.append(cells.explode("key").drop_nulls().with_columns(pl.col("key").hash(place)))
    return pl.concat(found)


def groups_by_rule(table: Table) -> Rows:
    """For each row, the first that a chain of such shared values joins it to, or -1 if it has no value."""

    def join() -> Rows:
        rows, firsts = shared_values(table).select("row", first=pl.col("row").min().over("key")).to_numpy().T
        groups = np.full(len(table), -1, np.int32)
        groups[rows] = components(len(table), rows, firsts)[rows]
        return groups

    return table.view("groups by rule", join)


def same_by_rule(pairs: PositioningMatrix) -> Mask:
    """Which pairs are one entity because of an attribute marked `same`."""
    if not any(attribute.same for attribute in pairs.table.attributes):
        return np.zeros(len(pairs), bool)
    one, other = groups_by_rule(pairs.table)[pairs.left], groups_by_rule(pairs.table)[pairs.right]
    return np.asarray((one == other) & (one >= 0))


def _spelt(table: Table, name: str) -> pl.Series:
    return table.text(name).str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
