"""A prepared reference. What is asked of it becomes a small link, which the plan's own plugins compare and score."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from attrs import evolve, frozen

import barm_core as barm
from barm_core import BlockingMatrix, Comparer, Input, MatchingMatrix, Model, Plan, Rows, SourcePlan, Statistics, Table

from .counting import Settled
from .growing import Growing
from .layout import for_each
from .postings import Keying, Postings
from .ranking import Ranked

CANDIDATES = 10  # compared for each record, unless more are to be listed
_BATCH = 5000  # records that a thread takes at once


@frozen(eq=False)
class Compared:
    """Each record asked, against each of its candidates: the `members` of the reference."""

    asked: int
    members: Rows
    matching: MatchingMatrix


@frozen(eq=False, slots=False)
class Reference:
    """`values` has the records in their standard spelling, and `reading` what was counted to choose that spelling.

    It never changes, so any number of threads can ask at once.
    """

    name: str
    model: Model
    reading: Settled
    records: Growing
    values: Growing
    keying: Keying
    postings: Postings

    @classmethod
    def prepare(cls, given: Input, model: Model) -> Self:
        """The model's plan has one source, the reference."""
        plan, reading = model.plan, Statistics()
        table = barm.stack([given], plan, False, statistics=[reading])
        values, counted = table.values[table.members["row"]], Statistics().guided_by(model.statistics)
        barm.progress("Counting values")
        alone = _table(plan, table.values, np.ones(len(table), np.int32))
        Comparer(alone, plan, counted).matching(BlockingMatrix(alone, [], []))
        barm.progress("Indexing")
        keying, model = Keying.suiting(plan, len(values)), evolve(model, statistics=Settled.of(counted))
        postings = Postings.of(keying.keys(values))
        return cls(
            given.name,
            model,
            Settled.of(reading, fewest=0),
            Growing.of(given.frame),
            Growing.of(values),
            keying,
            postings,
        )

    def __len__(self) -> int:
        return len(self.records)

    @property
    def source(self) -> SourcePlan:
        return self.model.plan.sources[0]

    @cached_property
    def compared(self) -> list[str]:
        """The headers of the columns that are compared."""
        return list(dict.fromkeys(header for headers in self.source.columns.values() for header in headers))

    @cached_property
    def naming(self) -> list[str]:
        """The headers of the columns that name the thing: the parts of a person's name in order, or else one."""
        plan = self.model.plan
        kinds = {attribute.kind: attribute.name for attribute in plan.attributes if attribute.name in plan.naming}
        names = [kinds[kind] for kind in ("given_name", "surname") if kind in kinds] or plan.naming[:1]
        return [header for name in names for header in self.source.columns.get(name, ())] or self.compared[:1]

    def by_id(self, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
        """Those of these records that there are, by their ids as text."""
        records = self.records.whole
        known = Input("", records).text(self.source.id) if self.source.id else Input("", records).ids(None)
        members = known.is_in(list(ids)).arg_true()
        return dict(zip(known.gather(members), self.records.take(members.to_numpy()).to_dicts(), strict=True))

    def ids(self, members: Rows) -> list[Any]:
        """As they stand in the id column, or else the records' numbers from 1."""
        if self.source.id is None:
            return [member + 1 for member in members.tolist()]
        return Input("", self.records.take(members)).flat([self.source.id]).frame[self.source.id].to_list()

    def adding(self, records: pl.DataFrame) -> Self:
        values = self._standardised(Input("", records).flat(self.compared).frame)
        postings = self.postings.adding(self.keying.keys(values))
        return evolve(self, records=self.records.adding(records), values=self.values.adding(values), postings=postings)

    def compare(self, asked: pl.DataFrame, top: int | None) -> Compared:
        """Each candidate has a row of its own in the link, so two records that are asked never meet, even as rivals."""
        values = self._standardised(asked)
        rows, members = self.postings.search(self.keying.keys(values), max(top or 0, CANDIDATES))
        sources = np.repeat(np.arange(2, dtype=np.int32), [values.height, len(members)])
        table = _table(self._plan, _stacked(values, self.values.take(members)), sources)
        pairs = BlockingMatrix(table, rows, values.height + np.arange(len(members)))
        matching = Comparer(table, self._plan, self.model.statistics).among(pairs).matching(pairs)
        return Compared(values.height, members, matching)

    def find(self, asked: pl.DataFrame, top: int | None, threshold: float | None) -> pl.DataFrame:
        """The lines of a lookup join, as `Joined` takes them."""

        def of_batch(start: int) -> pl.DataFrame:
            with barm.threads_up_to(1):
                compared = self.compare(asked[start : start + _BATCH], top)
            rows, scores = compared.matching.positions.left, self.model.score(compared.matching)
            ranked = Ranked.of(rows, scores, scores, threshold or self.model.plan.threshold, top)
            found = for_each(np.arange(compared.asked), ranked.listed(rows, compared.members, scores, top))
            return found.with_columns(pl.col("row") + start)

        return pl.concat(barm.in_parallel(of_batch, range(0, max(asked.height, 1), _BATCH)))

    @cached_property
    def _plan(self) -> Plan:
        """With its value matchers loaded once."""
        plan = self.model.plan
        loaded = [barm.load("value matcher", step.plugin, **step.options) for step in plan.comparisons]
        steps = (evolve(step, plugin=plugin, options={}) for step, plugin in zip(plan.comparisons, loaded, strict=True))
        return evolve(plan, comparisons=tuple(steps))

    def _standardised(self, asked: pl.DataFrame) -> pl.DataFrame:
        blank, columns = pl.repeat(None, asked.height, dtype=pl.String, eager=True), {}
        given = Input("the record", pl.DataFrame({h: asked.get_column(h, default=blank) for h in self.compared}))
        for attribute in self.model.plan.attributes:
            is_given = any(header in asked for header in self.source.columns.get(attribute.name, ()))
            columns[attribute.name] = (
                barm.standardised(given, self.source, self.model.plan.synonyms, self.reading, attribute).column
                if is_given
                else blank
            )
        return pl.DataFrame(columns)


def _table(plan: Plan, values: pl.DataFrame, sources: Rows) -> Table:
    rows = np.arange(len(sources), dtype=np.int32)
    members = pl.DataFrame({"source": sources, "id": pl.Series(rows).cast(pl.String), "row": rows})
    return Table(values, plan.attributes, sources, members, linking=True)


def _stacked(one: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """Where one holds lists, the other's values become lists of one."""
    if one.dtypes == other.dtypes:
        return pl.concat([one, other], rechunk=True)
    mixed = [place for place, kinds in enumerate(zip(one.dtypes, other.dtypes, strict=True)) if len(set(kinds)) > 1]
    listed = [pl.concat_list(pl.nth(place)).list.drop_nulls() for place in mixed]
    return pl.concat([one.with_columns(listed), other.with_columns(listed)], rechunk=True)
