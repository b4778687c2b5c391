"""All that a run can say about two records."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import PositioningMatrix, Result, log_odds

from .evidence import Evidence
from .marking import means_the_same
from .neighbourhood import Neighbourhood
from .reasons import PairOutcome
from .records import Record, Records

_RIVALS = 3  # shown for each record


@frozen
class Link:
    """A record, its score with another, and whether the two are one entity and are labelled a match."""

    record: Record
    score: float
    matched: bool
    labelled: bool = False


@frozen(eq=False, repr=False)
class Explanation:
    """`rivals` has each record's best other candidates. `path` leads from `left` to `right`, if others join them.

    `preferred` has each of the two that was matched to another record instead, with that one, if it decided the matter.
    """

    left: Record
    right: Record
    matched: bool
    compared: bool
    threshold: float
    evidence: Evidence
    reason: str
    blocking: str
    rivals: tuple[tuple[Link, ...], tuple[Link, ...]]
    path: tuple[Link, ...]
    preferred: tuple[tuple[Record, Link], ...]
    equal: frozenset[str]  # the columns that hold one number, date or phone, however each record writes it

    @property
    def score(self) -> float:
        """What the evidence gives. A label, or a column that must agree, overrules it."""
        return self.evidence.score

    @property
    def cut_off(self) -> float:
        """The threshold, in log odds like the evidence."""
        return float(log_odds(np.array(self.threshold)))

    @property
    def comparisons(self) -> pl.DataFrame:
        """A row per comparison: its `column`, its `similarity`, and the log odds that it adds as `evidence`."""
        rows = [
            (term.name, part.column.name, part.similarity, part.weight)
            for term in self.evidence.terms
            for part in term.parts
        ]
        rows += [(term.name, "", None, term.weight) for term in self.evidence.terms if not term.parts]
        schema = {"column": pl.String, "comparison": pl.String, "similarity": pl.Float64, "evidence": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row")

    @property
    def details(self) -> str:
        """As it is printed, with the log odds and the other candidates too."""
        from . import terminal

        return terminal.as_text(self, details=True)

    def __repr__(self) -> str:
        from . import terminal

        return terminal.as_text(self)

    def _repr_html_(self) -> str:
        from . import pages

        return pages.in_notebook(pages.explanation(self))


def explain(result: Result, records: Records, pairs: Sequence[tuple[Record, Record]]) -> list[Explanation]:
    rows = np.array([(left.row, right.row) for left, right in pairs], np.int32).reshape(-1, 2)
    matching = result.comparer.matching(PositioningMatrix(result.table, rows.min(axis=1), rows.max(axis=1)))
    near = Neighbourhood.around(result, rows.ravel())
    return [
        _explain(PairOutcome(result, records, near, left, right, Evidence.of(matching[[place]], result.model)))
        for place, (left, right) in enumerate(pairs)
    ]


def _explain(outcome: PairOutcome) -> Explanation:
    left, right, entity = outcome.left, outcome.right, outcome.entities[0]
    steps = outcome.near.path(entity, left.row, right.row) if outcome.matched and not outcome.is_direct else []
    path = [
        Link(right if row == right.row else outcome.records.of_row(row), score, True, labelled)
        for row, score, labelled in steps
    ]
    return Explanation(
        left=left,
        right=right,
        matched=outcome.matched,
        compared=outcome.compared,
        threshold=outcome.threshold,
        evidence=outcome.evidence,
        reason=outcome.reason,
        blocking=outcome.blocking,
        rivals=(_rivals(outcome, left, right), _rivals(outcome, right, left)),
        path=tuple(path) if len(path) > 1 else (),
        equal=frozenset(
            name for name in left.cells if means_the_same(outcome.result.table, name, left.row, [right.row])
        ),
        preferred=tuple(
            (record, Link(outcome.records.of_row(row), score, True)) for record, row, score in outcome.preferred
        ),
    )


def _rivals(outcome: PairOutcome, record: Record, partner: Record) -> tuple[Link, ...]:
    links = outcome.near.links.filter(pl.col("other") != partner.row, row=record.row).head(_RIVALS)
    facts = links.select("other", "score", pl.col("entity") == pl.col("other_entity"), pl.col("label").eq_missing(1))
    return tuple(Link(outcome.records.of_row(row), *rest) for row, *rest in facts.iter_rows())
