"""What the client learns of a run: figures, and never rows."""

from typing import NamedTuple, Self

import polars as pl
from attrs import frozen

from barm_core import Plan, result_columns


class Tally(NamedTuple):
    """Of one file of the answer: the matches or the entities that begin in it, and its doubtful rows."""

    found: int
    doubtful: int

    @classmethod
    def of_pairs(cls, pairs: pl.DataFrame) -> Self:
        return cls(pairs["score"].count(), pairs.drop_nulls("score")["review"].count())

    @classmethod
    def of_entities(cls, entities: pl.DataFrame, begun: int) -> Self:
        _, _, review = result_columns(entities.columns)
        return cls(begun, entities[review].count())


@frozen(kw_only=True)
class Outcome:
    """`found` counts the matches of a link, or the entities of a deduplication. `shuffled` is in bytes."""

    plan: Plan
    linking: bool
    records: int
    found: int
    doubtful: int
    partitions: int
    shuffled: int
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        columns = (f"{attribute.name} ({attribute.kind.replace('_', ' ')})" for attribute in self.plan.attributes)
        lines = [
            f"Columns used: {', '.join(columns) or 'none'}.",
            f"Worked in {self.partitions:,} partitions, and shuffled {self.shuffled / 1e6:,.0f} MB between them."
            if self.partitions > 1
            else "The records fit in one partition, so one worker did it all.",
            f"Records: {self.records:,}. {'Matches' if self.linking else 'Entities'}: {self.found:,}.",
            f"Doubtful: {self.doubtful:,}. The review column says why." if self.doubtful else "Doubtful: none.",
            *self.remarks,
        ]
        return "\n".join(lines)
