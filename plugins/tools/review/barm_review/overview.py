"""What a report says of a run. Its size does not grow with the rows."""

from functools import cached_property

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import Mask, Result, in_parallel

from .explaining import Explanation, explain
from .fields import Field, fields
from .records import Record, Records

SHOWN = 12  # pairs in each list
_PLACEHOLDERS = 4  # shown per column
_LARGEST, _OF_EACH = 5, 8  # entities shown, and records of each


@frozen
class Profile:
    """A field's share of filled cells, and its commonest values that were taken as missing, with their counts."""

    field: Field
    headers: list[str]
    compared: bool
    filled: float
    distinct: int
    placeholders: list[tuple[str, int]]
    other_placeholders: int


@frozen(eq=False, slots=False)
class Overview:
    result: Result
    records: Records

    @property
    def title(self) -> str:
        if self.records.are_names:
            return "Names in text"
        return (" and " if self.result.table.linking else ", ").join(given.name for given in self.result.inputs)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many records each entity has, by its cluster less one."""
        return np.bincount(self.result.members["cluster"].to_numpy())[1:]

    @property
    def figures(self) -> dict[str, int]:
        members, sizes = self.result.members, self.sizes
        records, entities = ("spellings", "groups") if self.records.are_names else ("records", "entities")
        return {
            records: len(members),
            entities: len(sizes),
            f"{entities} of two or more": int((sizes > 1).sum()),
            f"{records} to review": members["review"].count(),
            "pairs compared": len(self.result.blocking),
        }

    @property
    def tables(self) -> list[tuple[str, int, str | None, int]]:
        """Each table's name, records, id column, and records that have a match."""
        members = self.result.members
        sources = self.result.table.members["source"].filter(self.sizes[members["cluster"].to_numpy() - 1] > 1)
        matched = np.bincount(sources.to_numpy(), minlength=len(self.result.inputs)).tolist()
        each = zip(self.result.inputs, self.result.plan.sources, matched, strict=True)
        return [(given.name, given.frame.height, plan.id, count) for given, plan, count in each]

    @cached_property
    def columns(self) -> list[Profile]:
        return sorted(in_parallel(self._profile, fields(self.result)), key=lambda profile: not profile.compared)

    @property
    def largest(self) -> list[tuple[int, int, list[Record]]]:
        """The cluster, size and least sure records of each of the largest entities. A fused one shows here."""
        members = self.result.members.with_row_index("member").with_columns(self.result.table.members["row"])
        clusters = [int(place) + 1 for place in np.argsort(-self.sizes, kind="stable")[:_LARGEST]]
        found = []
        for cluster in clusters:
            if (size := int(self.sizes[cluster - 1])) > 2:
                shown = members.filter(cluster=cluster).unique("row", keep="first").sort("score", "row").head(_OF_EACH)
                found.append((cluster, size, [self.records.of_member(member) for member in shown["member"]]))
        return found

    @cached_property
    def doubtful(self) -> list[tuple[Explanation, str | None]]:
        """The least sure records, one per entity, each with the partner that it fits least and its review."""
        rows = self.result.members.select("review", doubt="score").gather(self.records.firsts)
        pairs = self._pairs(self.result.resolution.matched)
        ends = pl.concat(pairs.hstack(rows.gather(pairs[side])) for side in ("left", "right"))
        order = [pl.col("review").is_null(), pl.col("doubt"), pl.col("score")]
        chosen = _firsts(ends, order)
        return list(zip(self._explained(chosen), chosen["review"], strict=True))

    @cached_property
    def near_misses(self) -> list[Explanation]:
        resolution, threshold = self.result.resolution, self.result.constraints.threshold
        close = ~resolution.matched & (resolution.pairwise < threshold) & (resolution.scores >= threshold / 10)
        return self._explained(_firsts(self._pairs(close), [-pl.col("score")]))

    @cached_property
    def kept_apart(self) -> list[Explanation]:
        resolution = self.result.resolution
        high = ~resolution.matched & (resolution.pairwise >= self.result.constraints.threshold)
        return self._explained(_firsts(self._pairs(high), [-pl.col("score")]))

    def _pairs(self, wanted: Mask) -> pl.DataFrame:
        """Less those that the user has already judged."""
        resolution = self.result.resolution
        pairs, entities = resolution.compared[wanted], resolution.entities
        one, other = entities[pairs.left], entities[pairs.right]
        columns = {"left": pairs.left, "right": pairs.right, "score": resolution.scores[wanted]}
        columns |= {"low": np.minimum(one, other), "high": np.maximum(one, other)}
        return pl.DataFrame(columns).filter(np.isnan(self.result.constraints.verdicts(pairs)))

    def _explained(self, pairs: pl.DataFrame) -> list[Explanation]:
        of_row = self.records.of_row
        return explain(self.result, self.records, [(of_row(a), of_row(b)) for a, b in pairs["left", "right"].rows()])

    def _profile(self, field: Field) -> Profile:
        compared = {name for comparison in self.result.plan.comparisons for name in comparison.attributes}
        dropped = field.text.filter(field.standard.is_null()).drop_nulls().rename("text").value_counts()
        commonest = dropped.sort("count", "text", descending=[True, False]).head(_PLACEHOLDERS)
        rows = sum(self.result.inputs[source].frame.height for source in field.headers)
        return Profile(
            field,
            headers=list(dict.fromkeys(field.headers.values())),
            compared=field.attribute is not None and field.attribute.name in compared,
            filled=field.standard.count() / max(rows, 1),
            distinct=field.standard.drop_nulls().n_unique(),
            placeholders=commonest.rows(),
            other_placeholders=int(dropped["count"].sum()) - int(commonest["count"].sum()),
        )


def _firsts(pairs: pl.DataFrame, order: list[pl.Expr]) -> pl.DataFrame:
    """One pair for any two entities, so that a large one cannot fill the list."""
    return pairs.sort(*order, "left", "right").unique(["low", "high"], keep="first", maintain_order=True).head(SHOWN)
