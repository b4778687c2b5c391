"""What a report says of a run. Its size does not grow with the rows."""

from functools import cached_property

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import Mask, Result, in_parallel

from .explaining import Explanation, explain
from .fields import Field, fields
from .neighbourhood import Neighbourhood
from .records import Record, Records
from .wording import counted

_SHOWN = 12  # pairs in each list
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
    def figures(self) -> list[str]:
        """Each a number, then what it counts."""
        members, sizes, are_names = self.result.members, self.sizes, self.records.are_names
        record, entity = ("spelling", ["group"]) if are_names else ("record", ["entity", "entities"])
        if self.result.table.linking:
            found = counted(len(self.result.matches), "match", "matches")
            doubtful = counted(self.result.matches["review"].count(), "match", "matches")
        else:
            found = counted(len(members) - len(sizes), "further spelling" if are_names else "duplicate row")
            doubtful = counted(members["review"].count(), record)
        return [
            counted(len(members), record),
            found,
            counted(len(sizes), *entity),
            f"{doubtful} to review",
            f"{counted(len(self.result.blocking), 'pair')} compared",
        ]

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
                written = self.result.written["cluster"][shown["member"][0]]
                found.append((written, size, [self.records.of_member(member) for member in shown["member"]]))
        return found

    @cached_property
    def doubtful(self) -> list[tuple[Explanation, str | None]]:
        """The least sure records, one per entity, each with the partner that it fits least and its review."""
        entities = self.result.resolution.entities
        rows = self.result.members[self.records.firsts].with_row_index("row").with_columns(entity=entities)
        rows = rows.filter(np.bincount(entities)[entities] > 1).sort(pl.col("review").is_null(), "score", "row")
        weakest = rows.filter(pl.col("entity").is_first_distinct()).head(_SHOWN)
        near = Neighbourhood.around(self.result, weakest["row"].to_numpy())
        inside = near.links.filter(pl.col("entity") == pl.col("other_entity"), pl.col("label").is_null())
        worst = weakest.select(pl.col("row").cast(pl.Int32), "review").join(
            inside.unique("row", keep="last"), on="row", maintain_order="left"
        )
        worst = worst.sort(pl.col("review").is_null(), "score", "row")
        pairs = worst.select(left=pl.min_horizontal("row", "other"), right=pl.max_horizontal("row", "other"))
        return list(zip(self._explained(pairs), worst["review"], strict=True))

    @cached_property
    def near_misses(self) -> list[Explanation]:
        resolution, threshold = self.result.resolution, self.result.constraints.threshold
        return self._best_apart((resolution.pairwise < threshold) & (resolution.scores >= threshold / 10))

    @cached_property
    def kept_apart(self) -> list[Explanation]:
        return self._best_apart(self.result.resolution.pairwise >= self.result.constraints.threshold)

    def _best_apart(self, wanted: Mask) -> list[Explanation]:
        """None that the user has judged, and one for any two entities, so that large ones cannot fill the list."""
        resolution = self.result.resolution
        places = np.flatnonzero(wanted & ~resolution.matched)
        places = places[np.isnan(self.result.constraints.verdicts(resolution.compared[places]))]
        pairs = resolution.compared[places[np.argsort(-resolution.scores[places], kind="stable")]]
        low, high = np.sort([resolution.entities[pairs.left], resolution.entities[pairs.right]], axis=0)
        is_first = pl.DataFrame({"low": low, "high": high}).to_struct().is_first_distinct()
        return self._explained(pl.DataFrame({"left": pairs.left, "right": pairs.right}).filter(is_first).head(_SHOWN))

    def _explained(self, pairs: pl.DataFrame) -> list[Explanation]:
        of_row = self.records.of_row
        return explain(self.result, self.records, [(of_row(a), of_row(b)) for a, b in pairs.rows()])

    def _profile(self, field: Field) -> Profile:
        compared = {name for comparison in self.result.plan.comparisons for name in comparison.attributes}
        is_compared = field.attribute is not None and field.attribute.name in compared
        dropped = field.text.filter(field.keys.is_null() & is_compared).drop_nulls().rename("text").value_counts()
        commonest = dropped.sort("count", "text", descending=[True, False]).head(_PLACEHOLDERS)
        rows = sum(self.result.inputs[source].frame.height for source in field.headers)
        return Profile(
            field,
            headers=list(dict.fromkeys(field.headers.values())),
            compared=is_compared,
            filled=field.keys.count() / max(rows, 1),
            distinct=field.keys.drop_nulls().n_unique(),
            placeholders=commonest.rows(),
            other_placeholders=int(dropped["count"].sum()) - int(commonest["count"].sum()),
        )
