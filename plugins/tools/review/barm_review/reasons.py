"""Why two records ended up together or apart, in a sentence."""

from functools import cached_property

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import Result, Rows, values_to_agree
from barm_questions import shortened

from .evidence import Evidence
from .neighbourhood import Neighbourhood
from .records import Record, Records
from .wording import chance, counted


@frozen(eq=False, slots=False)
class PairOutcome:
    result: Result
    records: Records
    near: Neighbourhood
    left: Record
    right: Record
    alone: Evidence  # before the records' other candidates are heard

    @cached_property
    def evidence(self) -> Evidence:
        contested = self._link.filter(pl.col("score") != pl.col("pairwise"), pl.col("label").is_null())
        contested = contested.filter(pl.col("pairwise") > 0)  # 0 is the veto of a column that must agree
        return self.alone.contested(contested["score"][0]) if len(contested) else self.alone

    @property
    def threshold(self) -> float:
        return self.result.constraints.threshold

    @cached_property
    def entities(self) -> list[int]:
        return [int(self.result.resolution.entities[record.row]) for record in (self.left, self.right)]

    @property
    def matched(self) -> bool:
        clusters = self.result.members["cluster"]
        return bool(clusters[self.left.member] == clusters[self.right.member])

    @property
    def compared(self) -> bool:
        return self._identical or not self._link.is_empty()

    @property
    def is_direct(self) -> bool:
        """Whether the pair itself is enough to join them."""
        return self._label == 1 or (self.compared and self.evidence.score >= self.threshold)

    @property
    def blocking(self) -> str:
        if self._identical:
            return "Identical records need no blocking."
        if self._label is not None:
            return "They were compared, as every labelled pair is."
        if self.compared:
            return "Blocking paired them, so they were compared."
        unpaired = "A link pairs no two records of one table" if self._one_side else "Blocking did not pair them"
        return f"{unpaired}, so the run never compared them. The score is what they would have had."

    @property
    def reason(self) -> str:
        if self._identical:
            alike = "They are identical in every compared column"
            return f"{alike}." if self.matched else f"{alike}, but have gaps and hold too little to be sure."
        return self._why_together() if self.matched else self._why_apart()

    def _why_together(self) -> str:
        if self._label == 1:
            return "They are labelled a match, and labels hold whatever the score."
        if self.is_direct:
            return f"{self._their_score} reaches {self._cut_off}.{self._weightiest(1, 'for')}"
        if self.compared:
            return f"{self._their_score} is below {self._cut_off}, but other records join them."
        return "Other records join them."

    def _why_apart(self) -> str:
        if self._label == 0:
            return "They are labelled a non-match, and labels hold whatever the score."
        if conflict := self._disagreement(np.array([self.left.row]), np.array([self.right.row])):
            return f"They differ in {conflict[0]}, which must agree."
        if self._label is None and self.evidence.score < self.threshold:
            if self.alone.score >= self.threshold:
                return (
                    f"Alone they would score {chance(self.alone.score)}, but "
                    f"{self._partner() or 'other candidates fit as well or better'}. "
                    f"That leaves {chance(self.evidence.score)}, below {self._cut_off}."
                )
            return f"{self._their_score} is below {self._cut_off}.{self._weightiest(-1, 'against')}"
        hope = "They are labelled a match" if self._label == 1 else f"{self._their_score} reaches {self._cut_off}"
        return f"{hope}, but {self._obstacle()}."

    def _obstacle(self) -> str:
        between, sizes = self.near.between(*self.entities), [len(rows) for rows in self._rows]
        if len(denied := between.filter(label=0)):
            one, other = (self._name(denied[side][0]) for side in ("row", "other"))
            return f"that would also join {one} and {other}, which are labelled a non-match"
        if conflict := self._disagreement(*self._rows):
            name, one, other = conflict
            return f"that would also join {one} and {other}, which differ in {name}, and it must agree"
        if not self.compared:
            return (
                "they are in one table, and `barm dedupe` finds such pairs"
                if self._one_side
                else "blocking missed them"
            )
        mean = float(between["score"].sum()) / len(between)
        if (self.result.table.linking or mean >= self.threshold) and (partner := self._partner()):
            return partner
        entities = f"their entities, of {sizes[0]:,} and {counted(sizes[1], 'distinct record')},"
        if mean < self.threshold:
            return f"{entities} do not: the {len(between):,} pairs compared between them average {chance(mean)}"
        if len(between) < min(sizes):
            return f"{entities} have only {counted(len(between), 'compared pair')} between them, too few to join them"
        return f"the clusterer {self.result.plan.clusterer.name!r} did not join them"

    def _partner(self) -> str:
        """Who already holds the place, where a table is taken to list each thing once."""
        sources, odds = self.result.table.source, self.result.constraints.duplicate_odds
        found = []
        for record, rival, entity in zip((self.left, self.right), (self.right, self.left), self.entities, strict=True):
            source = int(sources[rival.row])
            partners = self.near.between(entity, entity).filter(row=record.row)
            partners = partners.filter(sources[partners["other"].to_numpy()] == source)
            if odds[source] < 1 and len(partners):
                row, score, label = partners.select("other", "score", "label").row(0)
                kind = "a labelled" if label == 1 else "a better" if score > self.evidence.score + 1e-9 else "another"
                declared = self.result.plan.sources[source].duplicates is False
                free = "is declared free of duplicates" if declared else "seems to hold few duplicates"
                partner = f"{record.name} has {kind} partner, {self._name(row)} at {chance(score)}"
                found.append((partner, f"{rival.source} {free}"))
        if len(found) == 2:
            return f"{found[0][0]}, and {found[1][0]}"
        return ", and ".join(found[0]) if found else ""

    def _disagreement(self, one: Rows, other: Rows) -> tuple[str, str, str] | None:
        """An attribute that must agree, and a record on each side with a different value of it."""
        table = self.result.table
        names = [attribute.name for attribute in table.attributes if attribute.must_agree]
        for name, values in zip(names, values_to_agree(table).T, strict=True):
            here, there = (int(rows[values[rows].argmax()]) for rows in (one, other))
            if 0 != values[here] != values[there] != 0:
                return name, self._name(here), self._name(there)
        return None

    def _weightiest(self, sign: int, side: str) -> str:
        terms = [term for term in self.evidence.terms if term.attributes and sign * term.weight >= 1]
        names = [shortened(term.name, 60) for term in sorted(terms, key=lambda term: -sign * term.weight)[:2]]
        if not names:
            return "" if sign > 0 else " No column says much against a match, but too little speaks for one."
        return f" Among the columns, the strongest evidence {side} a match is in {' and '.join(names)}."

    def _name(self, row: int) -> str:
        return self.records.of_row(row).name

    @property
    def _their_score(self) -> str:
        return f"Their score of {chance(self.evidence.score)}"

    @property
    def _cut_off(self) -> str:
        return f"the cut-off of {chance(self.threshold)}"

    @property
    def _identical(self) -> bool:
        return self.left.row == self.right.row

    @property
    def _one_side(self) -> bool:
        return self.result.table.linking and self.left.source == self.right.source

    @cached_property
    def _link(self) -> pl.DataFrame:
        return self.near.links.filter(row=self.left.row, other=self.right.row)

    @property
    def _label(self) -> float | None:
        return self._link["label"][0] if len(self._link) else None

    @cached_property
    def _rows(self) -> list[Rows]:
        """Those of each record's entity."""
        return [np.flatnonzero(self.result.resolution.entities == entity).astype(np.int32) for entity in self.entities]
