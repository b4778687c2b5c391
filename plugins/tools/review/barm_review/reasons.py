"""Why two records ended up together or apart, in a sentence."""

from functools import cached_property

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import PositioningMatrix, Result, Rows, in_other_words, probability, same_by_rule, values_to_agree
from barm_questions import shortened

from .evidence import FROM_LABELS, Evidence
from .neighbourhood import Neighbourhood
from .records import Record, Records

_TELLING = 0.5  # log odds from which a column is worth naming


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
        lowered = self._link.filter(pl.col("score") != pl.col("pairwise"), pl.col("label").is_null())
        lowered = lowered.filter(pl.col("pairwise") > 0)  # 0 is the veto of a column that must agree
        return self.alone.after_competition(lowered["score"][0]) if len(lowered) else self.alone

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
        """What decided it, with no figures and no terms of the trade."""
        return " ".join([self._cause, *self._synonyms()])

    @property
    def _cause(self) -> str:
        if self._identical:
            alike = "They are identical in every compared column"
            return f"{alike}." if self.matched else f"{alike}, but too much is missing to be sure that they are one."
        return self._why_together() if self.matched else self._why_apart()

    @cached_property
    def preferred(self) -> list[tuple[Record, int, float]]:
        """If that is why they are apart: each record that was matched to another instead, with its row and score."""
        if self.matched or self._label is not None or not self.compared or not self._look_alike or self._conflict:
            return []
        between = self.near.between(*self.entities)
        if not self.result.table.linking and between["score"].sum() < self.threshold * len(between):
            return []
        sources, odds, found = self.result.table.source, self.result.constraints.duplicate_odds, []
        for record, other, entity in zip((self.left, self.right), (self.right, self.left), self.entities, strict=True):
            partners = self.near.between(entity, entity).filter(row=record.row)
            partners = partners.filter(sources[partners["other"].to_numpy()] == sources[other.row])
            if len(partners) and (odds[sources[other.row]] < 1 or self.evidence.score < self.threshold):
                found.append((record, partners["other"][0], partners["score"][0]))
        return found

    def _synonyms(self) -> list[str]:
        said = []
        for name, cell in dict.fromkeys([*self.left.cells.items(), *self.right.cells.items()]):
            if (read := in_other_words(pl.Series([cell]), self.result.plan.synonyms, name)[0]) != cell and cell:
                said.append(f"By your synonyms, {shortened(cell, 60)!r} was read as {shortened(read or '', 60)!r}.")
        return said

    def _why_together(self) -> str:
        table = self.result.table
        if same_by_rule(PositioningMatrix(table, [self.left.row], [self.right.row]))[0]:
            shared = " or ".join(attribute.name for attribute in table.attributes if attribute.same)
            return f"You said that rows which share a value of {shared} are one, and that joins them."
        if self._label == 1:
            return "They are labelled a match, and a label always holds."
        if not self.is_direct:
            return (
                "They are not alike enough by themselves, but other records join them."
                if self.compared
                else "Other records join them."
            )
        if self._taught > 0:
            return "They are like other pairs that are labelled a match."
        alike, unlike = self._columns(1), self._columns(-1)
        outweighs = f", which outweighs the difference in {unlike}" if unlike else ""
        return f"They are alike in {alike}{outweighs}." if alike else f"They are alike as a whole{outweighs}."

    def _why_apart(self) -> str:
        if self._label == 0:
            return "They are labelled a non-match, and a label always holds."
        if self._conflict:
            return f"They differ in {self._conflict[0]}, which must agree."
        if self._label is None and not self._look_alike:
            if self._taught < 0:
                return "They look alike, but so do other pairs that are labelled a non-match."
            alike, unlike = self._columns(1), self._columns(-1)
            if unlike:
                return f"They differ in {unlike}{f', which outweighs their likeness in {alike}' if alike else ''}."
            return f"They are alike in {alike}, but that is not enough." if alike else "They have too little in common."
        return f"{'They are labelled a match' if self._label == 1 else 'They look alike'}, but {self._obstacle()}."

    def _obstacle(self) -> str:
        between, sizes = self.near.between(*self.entities), [len(rows) for rows in self._rows]
        if len(denied := between.filter(label=0)):
            one, other = (self._name(denied[side][0]) for side in ("row", "other"))
            return f"that would also join {one} and {other}, which are labelled a non-match"
        if conflict := self._disagreement(*self._rows):
            name, one, other = conflict
            return f"that would also join {one} and {other}, which differ in {name}, and it must agree"
        if self._one_side:
            return "they are in one table, and a link matches only across two. `barm dedupe` finds such pairs"
        if not self.compared:
            return "the search for likely pairs missed them, so they were never compared. A label would join them"
        if self.preferred:
            return self._preferences()
        if self._label is None and self.evidence.score < self.threshold:
            return "other records fit as well or better"
        if between["score"].sum() < self.threshold * len(between):
            return "the other records of their two entities are too unlike one another"
        if len(between) < min(sizes):
            return "too few of the other records of their two entities look alike"
        return f"the clusterer {self.result.plan.clusterer.plugin!r} did not join them"

    def _preferences(self) -> str:
        said = " and ".join(f"{record.name} was matched to {self._name(row)}" for record, row, _ in self.preferred)
        source = int(self.result.table.source[self.preferred[0][1]])
        if len(self.preferred) > 1 or self.result.constraints.duplicate_odds[source] >= 1:
            return f"{said} instead"
        declared = self.result.plan.sources[source].duplicates is False
        free = "is declared free of duplicates" if declared else "seems to list each thing once"
        return f"{said} instead, and {self.result.inputs[source].name} {free}"

    @cached_property
    def _look_alike(self) -> bool:
        """Whether they would match, were it not for the records' other candidates."""
        parts = (part for term in self.alone.terms for part in term.parts)
        lost_to_rivals = min(sum(part.weight for part in parts if part.is_margin), 0)
        return bool(probability(np.array(self.alone.log_odds - lost_to_rivals)) >= self.threshold)

    @cached_property
    def _taught(self) -> float:
        """The log odds that labels on other pairs add, if those take the pair across the threshold. Otherwise 0."""
        learnt = sum(term.weight for term in self.alone.terms if term.name == FROM_LABELS)
        before, after = probability(self.alone.log_odds - np.array([learnt, 0])) >= self.threshold
        return learnt if before != after else 0.0

    @cached_property
    def _conflict(self) -> tuple[str, str, str] | None:
        return self._disagreement(np.array([self.left.row]), np.array([self.right.row]))

    def _disagreement(self, one: Rows, other: Rows) -> tuple[str, str, str] | None:
        """An attribute that must agree, and a record on each side with a different value of it."""
        table = self.result.table
        names = [attribute.name for attribute in table.attributes if attribute.must_agree]
        for name, values in zip(names, values_to_agree(table).T, strict=True):
            here, there = (int(rows[values[rows].argmax()]) for rows in (one, other))
            if 0 != values[here] != values[there] != 0:
                return name, self._name(here), self._name(there)
        return None

    def _columns(self, sign: int) -> str:
        """The two that say most for a match, or with -1 against it."""
        terms = sorted((term for term in self.evidence.terms if term.attributes), key=lambda term: -sign * term.weight)
        return " and ".join(shortened(term.name, 60) for term in terms[:2] if sign * term.weight >= _TELLING)

    def _name(self, row: int) -> str:
        return self.records.of_row(row).name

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
