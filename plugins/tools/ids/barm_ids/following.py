"""Which row of the previous result each of today's rows was."""

import re
from collections.abc import Collection, Sequence
from typing import Self

import numpy as np
import polars as pl
from attrs import evolve, frozen

import barm_core as barm
from barm_core import BarmError, Input, Mask, Model, Plan, SourcePlan

from .previous import Ids, Pieces, Previous

_SAME = 0.5  # the score from which a row that came is an edit of one that went


@frozen(eq=False)
class Trail:
    """For each of today's rows, its `earlier` row or -1, and whether what is compared of it is `unchanged`.

    `keys` are hashes of that content. `by_id` says whether the ids could be followed.
    """

    today: Sequence[Pieces]
    previous: Previous
    sources: Ids
    keys: np.ndarray
    earlier: Ids
    unchanged: Mask
    by_id: bool

    @classmethod
    def of(cls, today: Sequence[Pieces], plan: Plan, previous: Previous) -> Self:
        whole = {header for source in plan.sources for header in source.headers}
        today, previous = [table.flat(whole) for table in today], evolve(previous, rows=previous.rows.flat(whole))
        shared = {_plain(header) for table in today for header in table.headers}
        shared &= set(map(_plain, previous.rows.headers))
        named = {_plain(source.id) for source in plan.sources if source.id}
        compared = shared & {_plain(header) for source in plan.sources for header in _compared(source)}
        if not compared and not named & shared and len(previous.clusters):
            raise BarmError(
                f"{previous.rows.name} has neither the id nor the compared columns of {today[0].name}; "
                "give --previous the last result for this table"
            )
        views = {"whole": shared, "id": named & shared, "content": compared}
        tables = [_hashed(table, views).with_columns(source=pl.lit(at, pl.Int64)) for at, table in enumerate(today)]
        new, old = pl.concat(tables).with_row_index("row"), _hashed(previous.rows, views).with_row_index("row")
        old = old.with_columns(source=_sources(new, old, previous, [table.name for table in today]))

        earlier = _paired(new, old, ["source", "id", "content"])
        returning = {_plain(plan.sources[at].id or "") for at in old["source"].unique() if at >= 0}
        by_id = bool(named & shared) and all(source.id for source in plan.sources) and returning <= shared
        by_content = _paired(new, old, ["content"]) if compared else earlier
        # Ids that are given afresh at each export, such as row numbers, follow far fewer rows than their content does.
        if by_id := by_id and bool(2 * np.sum(earlier >= 0) >= np.sum(by_content >= 0)):
            earlier = _paired(new, old, ["source", "id", "content"], ["source", "id"])
        else:
            earlier = _paired(new, old, ["source", "whole"], ["source", "content"], ["content"])
        keys, found = new["content"].to_numpy(), earlier >= 0
        unchanged = found.copy()
        unchanged[found] = (keys[found] == old["content"].to_numpy()[earlier[found]]) | (not compared)
        return cls(today, previous, new["source"].to_numpy(), keys, earlier, unchanged, by_id)

    @property
    def clusters(self) -> Ids:
        """The id that each row had, or 0."""
        return np.append(self.previous.clusters, 0)[self.earlier]

    @property
    def decided(self) -> Ids:
        """As `clusters`, but 0 for an edited row: the decision was about other evidence."""
        return np.where(self.unchanged, self.clusters, 0)

    def through_edits(self, model: Model) -> Self:
        """Without ids, an edited row looks like one that went and one that came. The run's model links those."""
        if self.by_id:
            return self
        earlier = self.earlier.copy()
        for number, (table, source) in enumerate(zip(self.today, model.plan.sources, strict=True)):
            own = np.flatnonzero(self.sources == number)
            came, went = earlier[own] < 0, np.ones(len(self.previous.clusters) + 1, bool)
            went[earlier] = False
            if came.any() and went[:-1].any():
                new, old = _linked(table.only(came), self.previous.rows.only(went), source, model)
                earlier[own[came][new]] = np.flatnonzero(went)[old]
        return evolve(self, earlier=earlier)


def _plain(header: str) -> str:
    """A result gives one spelling to headers that differ only in case or spacing."""
    return re.sub(r"[\s_]", "", header.casefold())


def _compared(source: SourcePlan) -> list[str]:
    return [header for headers in source.columns.values() for header in headers]


def _hashed(table: Pieces, views: dict[str, set[str]]) -> pl.DataFrame:
    """A hash per row of each set of columns, whatever their order and types."""

    def hashes(frame: pl.DataFrame) -> pl.DataFrame:
        piece, cells = Input(table.name, frame), {}
        for header in reversed(frame.columns):
            if (name := _plain(header)) in views["whole"]:
                text = piece.text(header)
                text = text.list.join("\0") if text.dtype == pl.List else text
                cells[name] = text.hash(sorted(views["whole"]).index(name)).to_numpy() * text.is_not_null().to_numpy()
        none = np.zeros(frame.height, np.uint64)
        return pl.DataFrame(
            {view: sum((cells.get(name, none) for name in names), none) for view, names in views.items()}
        )

    return pl.concat(map(hashes, table.read()))


def _sources(new: pl.DataFrame, old: pl.DataFrame, previous: Previous, names: Collection[str]) -> Ids:
    """Which of today's tables each earlier row's has become. File names may hold a date, so the rows say first."""
    if len(names) == 1:
        return np.zeros(old.height, np.int64)
    shared = (
        old.select("whole", was=previous.sources)
        .unique()
        .join(new.select("whole", "source").unique(), on="whole")
        .group_by("was", "source")
        .len()
    )
    places = {name: place for place, name in enumerate(names)}
    became = np.array([places.get(name, -1) for name in previous.source_names], np.int64)
    renamed = shared.filter(pl.Series(became[shared["was"].to_numpy()] < 0)).sort("len", "source")
    became[renamed["was"].to_numpy()] = renamed["source"].to_numpy()  # the last, with most rows, stands
    return became[previous.sources]


def _paired(new: pl.DataFrame, old: pl.DataFrame, *passes: list[str]) -> Ids:
    """Each new row's old one, or -1. Each pass pairs off, in order, the rows left over that agree in its columns."""
    earlier = np.full(new.height, -1)
    for columns in passes:
        keyed = [rows.select("row", key=pl.struct(columns).hash()) for rows in (new, old)]
        one, other = (rows.with_columns(turn=pl.col("row").rank("ordinal").over("key")) for rows in keyed)
        pairs = one.join(other, on=["key", "turn"])
        earlier[pairs["row"].to_numpy()] = pairs["row_right"].to_numpy()
        new = new.filter(~pl.col("row").is_in(pairs["row"].implode()))
        old = old.filter(~pl.col("row").is_in(pairs["row_right"].implode()))
    return earlier


def _linked(came: pl.DataFrame, went: pl.DataFrame, source: SourcePlan, model: Model) -> tuple[Ids, Ids]:
    """Rows of each that are the same record, one to one."""
    spelt = {_plain(header): header for header in reversed(went.columns)}
    went = pl.DataFrame(
        {
            header: went[spelt[_plain(header)]] if _plain(header) in spelt else [None] * went.height
            for header in _compared(source)
        }
    )
    sides = (SourcePlan(source.columns, duplicates=False),) * 2
    plan = evolve(model.plan, sources=sides, feedback=None, min_precision=None, threshold=_SAME)
    matches = barm.link(came, went, model=evolve(model, plan=plan)).matches
    matches = matches.unique("left_member", keep="first", maintain_order=True).unique("right_member", keep="first")
    return matches["left_member"].to_numpy(), matches["right_member"].to_numpy() - came.height
