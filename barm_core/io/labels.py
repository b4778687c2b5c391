"""What the user knows about pairs, by the ids of their records."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from attrs import evolve, field, frozen

from ..basics.arrays import Floats, Mask
from ..basics.errors import BarmError
from ..contracts.matrices import PositioningMatrix
from ..contracts.plan import Plan
from ..contracts.table import Table
from ..plugins import registry
from .inputs import Input

_VERDICTS = {"1": "match", "true": "match", "0": "non-match", "false": "non-match", "?": "uncertain"}
_DISCARDED = "x"
_SIDES = "left_id", "right_id"


@frozen(eq=False)
class Labels:
    """`pairs` has `left_id`, `right_id`, `verdict` (match, non-match or uncertain) and `origin`.

    A pair with a discarded record, as (0 for left or 1 for right, id), teaches nothing and constrains nothing.
    """

    pairs: pl.DataFrame = field(
        factory=lambda: pl.DataFrame(schema=dict.fromkeys(["left_id", "right_id", "verdict", "origin"], pl.String))
    )
    discarded: frozenset[tuple[int, str]] = frozenset()
    fingerprinted: pl.DataFrame | None = None  # the lines as they were read, if they hold their records' fingerprints

    @classmethod
    def read(cls, data: Any) -> Self:
        """Take a file or frame of `left_id`, `right_id` and `label`: 1, 0 or `?`. A blank label is unanswered.

        The label `x`, with one id filled in, discards that record.
        """
        if data is None:
            return cls()
        given = Input.read(data, "the labels")
        given = Input(given.name, given.frame.rename(lambda name: name.strip().lower()))
        label = given.text("label").str.to_lowercase().str.strip_suffix(".0")
        if len(wrong := label.filter(~label.is_in([*_VERDICTS, _DISCARDED]))):
            raise BarmError(f"{given.name} has the label {wrong[0]!r}; use 1, 0 or ?")
        origin = given.text("origin").str.to_lowercase() if "origin" in given.frame.columns else pl.lit("user")
        ids = pl.DataFrame({side: given.text(side) for side in ("left_id", "right_id")}).fill_null("")
        rows = ids.with_columns(verdict=label.replace(_VERDICTS), origin=origin).drop_nulls("verdict")
        named = rows.filter(verdict=_DISCARDED).select(_SIDES).rows()
        if any(bool(left) == bool(right) for left, right in named):
            raise BarmError(f"{given.name} has the label 'x' on a pair; use 1, 0 or ?, or one id to discard a record")
        discarded = frozenset((0, left) if left else (1, right) for left, right in named)
        stamps = [given.text(name) for name in given.frame.columns if name in ("left_fingerprint", "right_fingerprint")]
        lines = ids.with_columns(*stamps, label=label, origin=origin).drop_nulls("label") if stamps else None
        return cls(rows.filter(pl.col("verdict") != _DISCARDED), discarded, lines)

    def followed(self, inputs: Sequence[Input], plan: Plan, linking: bool) -> "Labels":
        """With the row numbers that fingerprinted records have now."""
        asked = {"labels": self, "inputs": inputs, "plan": plan, "linking": linking}
        return self if self.fingerprinted is None else registry.answer("barm_follow_labels", **asked)

    @property
    def ids(self) -> set[str]:
        """Every id named, with and without the `file:` that tells apart equal ids in several files."""
        named = {*self.pairs["left_id"], *self.pairs["right_id"]}
        return named | {name.partition(":")[2] for name in named}

    def by_row(self, table: Table, names: Sequence[str]) -> pl.DataFrame:
        """`pairs`, with the `low` and the `high` row of the table that each names."""
        one, other = (rows_of(table, names, self.pairs[column], side) for side, column in enumerate(_SIDES))
        return self.pairs.with_columns(low=np.minimum(one, other), high=np.maximum(one, other))

    @property
    def answered(self) -> Self:
        """Without the inferred labels. A clustering implies them anyway, and they go stale when an answer is edited."""
        return evolve(self, pairs=self.pairs.filter(pl.col("origin").ne_missing("inferred")))

    def discarded_rows(self, table: Table, names: Sequence[str]) -> list[int]:
        ids = [pl.Series(sorted(id_ for at, id_ in self.discarded if at == side), dtype=pl.String) for side in (0, 1)]
        return [int(row) for side in (0, 1) for row in rows_of(table, names, ids[side], side)]

    def locate(self, table: Table, names: Sequence[str]) -> tuple[PositioningMatrix, Floats, Mask]:
        """The decided pairs as rows of the table, with 1 for a match and 0 for a non-match, and which were asked."""
        pairs = evolve(self, pairs=self.pairs.filter(pl.col("verdict") != "uncertain")).by_row(table, names)
        if len(torn := pairs.filter(pl.col("verdict").n_unique().over("low", "high") > 1)):
            raise BarmError(
                f"{torn['left_id'][0]!r} and {torn['right_id'][0]!r} are labelled both ways; keep one label"
            )
        dropped = self.discarded_rows(table, names)
        pairs = pairs.filter(
            pl.col("low") < pl.col("high"), ~pl.col("low").is_in(dropped), ~pl.col("high").is_in(dropped)
        )
        labels = (pairs["verdict"] == "match").cast(float).to_numpy()
        asked = pairs["origin"].eq_missing("asked").to_numpy()
        return PositioningMatrix(table, pairs["low"], pairs["high"]), labels, asked


def rows_of(table: Table, names: Sequence[str], ids: pl.Series, side: int) -> np.ndarray:
    """The table's rows for these ids. In deduplicating several files, `file:id` tells equal ids apart."""
    if ids.is_empty():
        return np.empty(0, np.int32)
    known = table.members.filter(source=side) if table.linking else table.members
    if not table.linking and len(names) > 1:
        prefix = pl.col("source").replace_strict(dict(enumerate(names)))
        known = pl.concat([known, known.with_columns(id=prefix + ":" + pl.col("id"))])
    known = known.filter(pl.col("id").is_in(ids.implode()))
    if len(shared := known.filter(pl.col("id").is_duplicated())):
        source, id_ = shared["source"][0], shared["id"][0]
        raise BarmError(f"the id {id_!r} is in more than one table; write it as '{names[source]}:{id_}'")
    found = ids.to_frame("id").join(known, on="id", how="left", maintain_order="left")
    if len(lost := found.filter(pl.col("row").is_null())):
        where = names[side] if table.linking else " or ".join(names)
        raise BarmError(
            f"{where} has no record with the id {lost['id'][0]!r}; check it, or name the id column with --id"
        )
    return found["row"].to_numpy()
