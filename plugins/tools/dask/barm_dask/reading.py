"""The input in pieces, and the plan that a sample of it gives."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
import polars as pl
from attrs import evolve, frozen

from barm_core import Input, Options, Plan, hooks, plan_for, slices

from .executor import Executor
from .folders import Folder

PLANNING_ROWS = 200_000  # of each source

# Two columns that travel with each record: its place among all the input rows, and from 1 in its own table.
MEMBER, NUMBER = "(barm member)", "(barm number)"


@frozen(eq=False)
class Pieces:
    """Part `n` begins as the `rows[n]` of the table `sources[n]`."""

    folders: tuple[Folder, ...]
    sources: np.ndarray
    rows: tuple[slice, ...]

    @classmethod
    def of(cls, folders: Sequence[Folder], size: int) -> Self:
        cuts = [slices(len(folder), max(math.ceil(len(folder) / size), 1)) for folder in folders]
        sources = np.repeat(np.arange(len(folders)), list(map(len, cuts)))
        return cls(tuple(folders), sources, tuple(rows for cut in cuts for rows in cut))

    @property
    def starts(self) -> np.ndarray:
        """Each piece's first member."""
        return np.cumsum([0, *(rows.stop - rows.start for rows in self.rows[:-1])])

    def read(self, part: int) -> Input:
        """A piece, under a name that makes sense of a row's number in a message."""
        folder, rows = self.folders[self.sources[part]], self.rows[part]
        name = f"{folder.name}, counting from its row {rows.start + 1:,}," if rows.start else folder.name
        return Input(name, _numbered(folder.read(rows), self.starts[part], rows.start + 1))

    def inputs(self, records: dict[int, pl.DataFrame]) -> tuple[Input, ...]:
        """All the tables, holding only these records of each."""
        return tuple(
            Input(folder.name, records.get(source, _numbered(folder.empty, 0, 1)))
            for source, folder in enumerate(self.folders)
        )


def _numbered(frame: pl.DataFrame, member: int, number: int) -> pl.DataFrame:
    places = np.arange(frame.height, dtype=np.int32)
    return frame.with_columns(pl.Series(MEMBER, places + int(member)), pl.Series(NUMBER, places + int(number)))


def with_ids(plan: Plan) -> Plan:
    """A piece cannot number its rows by itself, so a table without ids takes the numbers that travel with them."""
    return evolve(plan, sources=tuple(evolve(source, id=source.id or NUMBER) for source in plan.sources))


def plan_from_sample(executor: Executor, pieces: Pieces, options: Options, linking: bool) -> Plan:
    """Each piece gives its share of the rows that the planner would look at, so the plan is one machine's."""

    def sample(part: int) -> tuple[pl.DataFrame, int]:
        source = pieces.sources[part]
        folder = pieces.folders[source]
        frame = folder.read(pieces.rows[part])
        share = math.ceil(frame.height * PLANNING_ROWS / max(len(folder), 1))
        id_ = options.per_source("id", len(pieces.folders))[source]
        places = hooks().barm_sample(given=Input(folder.name, frame), id=id_, ignore=options.ignore, rows=share)
        lowest = frame.head(share) if places is None else frame[np.sort(places)]
        return lowest.to_struct(str(source)).to_frame(), 0

    def plan(part: int) -> Plan:
        samples = {int(column.name): column.drop_nulls().struct.unnest() for column in sampled.read(part)}
        return _plan(pieces, samples, options, linking)

    if options.plan or options.model:
        return _plan(pieces, {}, options, linking)
    sampled = executor.shuffle(sample)
    return executor.map(plan, [0])[0]


def _plan(pieces: Pieces, samples: dict[int, pl.DataFrame], options: Options, linking: bool) -> Plan:
    inputs = [Input(folder.name, samples.get(source, folder.empty)) for source, folder in enumerate(pieces.folders)]
    return plan_for(options, inputs, linking)
