"""A score as a starting point plus a term per column, whatever the record matcher.

A comparison's weight is its Shapley value: what it adds to the log odds when the comparisons are revealed one by one,
from all missing to all known, averaged over orders. Each order's steps add up to the score, so their means do too.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import evolve, frozen

from barm_core import Column, Floats, MatchingMatrix, Model, Table, log_odds, probability

FROM_LABELS = "Your labels"
_ORDERS = 32  # each is also taken backwards, which makes the mean exact where comparisons interact two at a time


@frozen
class Part:
    """One comparison: its similarity, None if missing, and the log odds that it adds."""

    column: Column
    similarity: float | None
    weight: float

    @property
    def is_margin(self) -> bool:
        """Whether it compares the pair with the records' other candidates."""
        return "margin" in self.column.variant


@frozen
class Term:
    """The log odds that a column adds, or the columns together, or the labels, or the records' other candidates."""

    name: str
    weight: float
    attributes: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()

    @classmethod
    def of(cls, attributes: tuple[str, ...], parts: Sequence[Part]) -> Self:
        name = " + ".join(attributes) or "Columns together"
        return cls(name, sum(part.weight for part in parts), attributes, tuple(parts))

    @property
    def missing(self) -> bool:
        return bool(self.parts) and all(part.similarity is None for part in self.parts)


@frozen
class Evidence:
    """`start` is the log odds of a pair of which nothing is known."""

    start: float
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, pair: MatchingMatrix, model: Model) -> Self:
        """The evidence on a matrix of one pair."""
        if model.calibration.correction:
            calibration = evolve(model.calibration, correction=None)
            uncorrected = cls.of(pair.with_priors(), evolve(model, calibration=calibration))
            learnt = float(model.calibration.log_odds(pair, model.matcher)[0]) - uncorrected.log_odds
            return evolve(uncorrected, terms=(*uncorrected.terms, Term(FROM_LABELS, learnt)))
        start, weights = _shapley(pair, model)
        parts = [
            Part(column, None if np.isnan(similarity) else similarity, weight)
            for column, similarity, weight in zip(pair.columns, pair.values[0].tolist(), weights.tolist(), strict=True)
        ]
        return cls(start, _by_column(parts, pair.positions.table))

    def after_competition(self, score: float) -> Self:
        """With a last term that leads to the score that is left once the records' other candidates are heard."""
        competition = Term("Other candidates", float(log_odds(np.array(score))) - self.log_odds)
        return evolve(self, terms=(*self.terms, competition))

    @property
    def log_odds(self) -> float:
        return self.start + sum(term.weight for term in self.terms)

    @property
    def score(self) -> float:
        return float(probability(np.array(self.log_odds)))


def _shapley(pair: MatchingMatrix, model: Model) -> tuple[float, Floats]:
    values = pair.values[0]
    known = np.flatnonzero(~np.isnan(values))
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(len(known)), (_ORDERS, 1)), axis=1)
    turns = np.concatenate([turns, len(known) - 1 - turns])
    stages = np.arange(len(known) + 1)
    revealed = np.full((len(turns), len(stages), len(values)), np.nan, np.float32)
    revealed[:, :, known] = np.where(turns[:, None, :] < stages[:, None], values[known], np.nan)
    repeated = pair[np.zeros(len(turns) * len(stages), int)]
    odds = model.calibration.log_odds(evolve(repeated, values=revealed.reshape(repeated.values.shape)), model.matcher)
    weights = np.zeros(len(values))
    weights[known] = np.take_along_axis(np.diff(odds.reshape(len(turns), -1)), turns, axis=1).mean(axis=0)
    return float(odds[0]), weights


def _by_column(parts: Sequence[Part], table: Table) -> tuple[Term, ...]:
    """In the table's order. Comparisons across columns that have terms of their own come last, as one."""
    subjects = [_subject(part.column, table) for part in parts]
    groups: dict[tuple[str, ...], list[Part]] = {}
    for subject, part in zip(subjects, parts, strict=True):
        overlaps = any(set(other) < set(subject) for other in subjects)
        groups.setdefault(() if overlaps else subject, []).append(part)
    order = [attribute.name for attribute in table.attributes]
    ranked = sorted(groups, key=lambda subject: min(map(order.index, subject), default=len(order)))
    return tuple(Term.of(subject, groups[subject]) for subject in ranked)


def _subject(column: Column, table: Table) -> tuple[str, ...]:
    """A measure that reads a whole name to judge its surname speaks for the column of that kind."""
    return (
        tuple(name for name in column.attributes if table.attribute(name).kind == column.measure) or column.attributes
    )
