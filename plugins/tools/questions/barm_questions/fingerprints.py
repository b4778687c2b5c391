"""Finds again the records that saved answers name by row number, after a file is sorted or gains or loses rows."""

from functools import cached_property

import polars as pl
from attrs import frozen

from barm_core import BarmError, Input, Labels, Plan, content_keys

_SIDES = "left", "right"


@frozen(eq=False, slots=False)
class Fingerprints:
    """A fingerprint is a hash of a record's cells. `lines` are text: `left_id`, `right_id` and their `_fingerprint`."""

    inputs: tuple[Input, ...]
    plan: Plan
    linking: bool

    def stamp(self, lines: pl.DataFrame) -> pl.DataFrame:
        """With a fingerprint beside each row number that lacks one. Tables with ids need none."""
        if all(source.id for source in self.plan.sources):
            return lines
        for side in _SIDES:
            named = self._named(lines, side)
            records = self._records.filter(pl.col("id").is_in(named["id"].implode()))  # quicker than joining them all
            found = named.join(records, ["table", "id"], "left", maintain_order="left")
            stamps = pl.coalesce("fingerprint", pl.when("numbered").then("fingerprint_right"))
            lines = lines.with_columns(found.select(stamps.alias(f"{side}_fingerprint")))
        return lines

    def follow(self, lines: pl.DataFrame) -> pl.DataFrame:
        """With the ids that the fingerprinted records have now. Identical records that were told apart stay so."""
        sides = [self._named(lines, side) for side in _SIDES]
        named, record = pl.concat(sides).drop_nulls().unique().sort("id"), ["table", "fingerprint"]
        if named.is_empty():
            return lines
        moved = named.join(named.join(self._records, named.columns, "anti"), record, "semi")
        copies = self._records.join(moved, record, "semi", maintain_order="left").group_by(record).agg(now="id")
        copy = pl.min_horizontal(pl.int_range(pl.len()).over(record), pl.col("now").list.len() - 1)
        moves = moved.join(copies, record, maintain_order="left").with_columns(pl.col("now").list.get(copy))
        found = (side.join(moves, named.columns, "left", maintain_order="left") for side in sides)
        ids = (each.select(pl.coalesce("now", "id")).to_series() for each in found)
        return lines.with_columns(each.alias(f"{side}_id") for side, each in zip(_SIDES, ids, strict=True))

    def lost(self, lines: pl.DataFrame) -> pl.Series:
        """For each followed line, the id of a record that is no longer there, or null."""
        lost = pl.repeat(None, len(lines), dtype=pl.String, eager=True)
        for named in (self._named(lines, side) for side in _SIDES):
            if named["fingerprint"].count():
                found = named.join(self._records, named.columns, "left", maintain_order="left")
                lost = named["id"].zip_with(found["numbered"].is_null() & named["fingerprint"].is_not_null(), lost)
        return lost

    def follow_all(self, lines: pl.DataFrame) -> pl.DataFrame:
        """As `follow`, but a record that is no longer there is refused."""
        if len(lost := self.lost(lines := self.follow(lines)).drop_nulls()):
            raise BarmError(
                f"the record that the labels call {lost[0]} has been changed or removed since; delete its lines from "
                "the labels, or give them its present row number and empty its fingerprint"
            )
        return lines

    def followed(self, labels: Labels) -> Labels:
        if labels.fingerprinted is None:
            return labels
        return Labels.read(self.follow_all(labels.fingerprinted.filter(pl.col("origin").ne_missing("inferred"))))

    def _named(self, lines: pl.DataFrame, side: str) -> pl.DataFrame:
        stamps = lines.get_column(f"{side}_fingerprint", default=None)
        return pl.DataFrame({"id": lines[f"{side}_id"]}).with_columns(
            table=pl.lit(self.linking and side == "right"), fingerprint=pl.lit(stamps, pl.String)
        )

    @cached_property
    def _records(self) -> pl.DataFrame:
        parts = []
        for place, (given, source) in enumerate(zip(self.inputs, self.plan.sources, strict=True)):
            headers = sorted(set(given.frame.columns) - {source.id}, key=lambda header: (header.lower(), header))
            keys = content_keys([given.text(header) for header in headers] or [given.ids(source.id)])
            part = pl.DataFrame({"id": given.ids(source.id), "fingerprint": "v1-" + pl.Series(keys >> 14).cast(str)})
            parts.append(
                part.with_columns(table=self.linking and place > 0, numbered=not source.id, name=pl.lit(given.name))
            )
        records = pl.concat(parts)
        if len(parts) > 1 and not self.linking:
            qualified = pl.when(pl.col("id").is_duplicated()).then(pl.col("name") + ":" + pl.col("id")).otherwise("id")
            records = records.with_columns(id=qualified)
        return records.drop("name")
