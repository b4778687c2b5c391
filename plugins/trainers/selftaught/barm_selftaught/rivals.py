"""Labels from competition, where a record has at most one right partner.

A matched record's runner-up shows what the best candidate looks like when there is no true match.
"""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import Floats, Mask, PositioningMatrix, Rows, Table, probability

from .lesson import Lesson

Places = NDArray[np.intp]
MANY_DUPLICATES = 0.3  # second partners per match, from which a source is taken to hold duplicates freely


@frozen(eq=False)
class _Choices:
    """Each row's best pair and runner-up, or -1."""

    best: Places
    second: Places

    @classmethod
    def among(cls, rows: Rows, odds: Floats, count: int) -> "_Choices":
        def top(odds: Floats) -> Places:
            highest, place = np.full(count, -np.inf), np.full(count, -1)
            np.maximum.at(highest, rows, odds)
            winners = np.flatnonzero((odds == highest[rows]) & (odds > -np.inf))
            np.maximum.at(place, rows[winners], winners)
            return place

        best, rest = top(odds), odds.copy()
        rest[best[best >= 0]] = -np.inf
        return cls(best, top(rest))


def askers(table: Table, duplicate_odds: tuple[float, ...]) -> tuple[int, ...]:
    """The sides whose records have at most one partner, because the other side holds few duplicates."""
    return tuple(side for side in (0, 1) if table.linking and duplicate_odds[1 - side] < 1)


def _contest(pairs: PositioningMatrix, odds: Floats, sides: tuple[int, ...]) -> tuple[Places, list[Places]]:
    """The pairs that are best for every asking side, and each one's runner-up on each of those sides."""
    ends = [(pairs.left, pairs.right)[side] for side in sides]
    choices = [_Choices.among(rows, odds, len(pairs.table)) for rows in ends]
    is_best: Mask = np.logical_and.reduce([choice.best[rows] == np.arange(len(pairs)) for choice, rows in zip(choices, ends, strict=True)])
    winners = np.flatnonzero(is_best)
    return winners, [choice.second[rows[winners]] for choice, rows in zip(choices, ends, strict=True)]


def lesson(pairs: PositioningMatrix, odds: Floats, sides: tuple[int, ...]) -> Lesson:
    """Winners are matches as far as they are likely and clear of their rivals, and those rivals are not."""
    winners, rivals = _contest(pairs, odds, sides)
    closest = np.append(odds, -np.inf)[rivals].max(axis=0)
    likely = probability(odds[winners])
    sure = likely * probability(odds[winners] - closest - 1)
    return Lesson.of((winners, True, sure), (winners, False, 1 - likely), *((rival, False, sure) for rival in rivals))


def shift(pairs: PositioningMatrix, odds: Floats, sides: tuple[int, ...], taught: Lesson) -> float:
    """From the lesson's share of matches to the winners' share, which expectation maximisation finds."""
    winners, _ = _contest(pairs, odds, sides)
    balance = np.log(taught.weight(True) / taught.weight(False))
    evidence, share = odds[winners] - balance, 0.0
    for _ in range(30):
        matches = probability(evidence + share).sum()
        share = np.log((matches + 1) / (len(winners) - matches + 1))
    return float(share - balance) * taught.trust


def duplicate_odds(pairs: PositioningMatrix, odds: Floats, sources: int) -> Floats:
    """For each source, how often a second record of it wants a partner that a first has taken."""
    if not pairs.table.linking:
        return np.ones(sources)
    likely = np.flatnonzero(odds > 0)
    pairs, odds = pairs[likely], odds[likely]
    rates = []
    for own, other in [(pairs.left, pairs.right), (pairs.right, pairs.left)]:
        best = _Choices.among(own, odds, len(pairs.table)).best
        suitors = np.bincount(other[best[best >= 0]])
        taken = np.count_nonzero(suitors)
        # Ties make suitors too, so only those beyond the partners on offer are duplicates.
        spare = min(suitors.sum() - taken, max(suitors.sum() - len(np.unique(other)), 0) + (suitors.sum() - taken) // 2)
        rates.append((spare + 0.2) / (taken + 2))
    return np.where(np.array(rates) >= MANY_DUPLICATES, 1.0, rates)
