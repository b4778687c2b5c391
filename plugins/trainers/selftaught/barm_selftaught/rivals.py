"""Labels from competition, where a record has at most one right partner.

A matched record's runner-up shows what the best candidate looks like when there is no true match.
"""

import numpy as np
from attrs import frozen

from barm_core import Floats, PositioningMatrix, Table, probability

from .choices import Choices, Places
from .lesson import Lesson


def askers(table: Table, duplicate_odds: tuple[float, ...]) -> tuple[int, ...]:
    """The sides whose records have at most one partner, because the other side holds few duplicates."""
    return tuple(side for side in (0, 1) if table.linking and duplicate_odds[1 - side] < 1)


@frozen(eq=False)
class FromRivals:
    pairs: PositioningMatrix
    sides: tuple[int, ...]

    def start(self, odds: Floats) -> float:
        return 0.0

    def lesson(self, odds: Floats) -> Lesson:
        """Winners are matches as far as they are likely and clear of their rivals, and those rivals are not."""
        winners, rivals = self._contest(odds)
        rival_odds = np.append(odds, -np.inf)[rivals]
        likely = probability(odds[winners])
        sure = likely * probability(odds[winners] - rival_odds.max(axis=0) - 1)
        return Lesson.of(
            (winners, True, sure), (winners, False, 1 - likely), *((rival, False, sure) for rival in rivals)
        )

    def correction(self, odds: Floats, taught: Lesson) -> float:
        """From the lesson's share of matches to the winners' share, which expectation maximisation finds."""
        winners, _ = self._contest(odds)
        balance = np.log(taught.weight(True) / taught.weight(False))
        evidence, share = odds[winners] - balance, 0.0
        for _ in range(30):
            matches = probability(evidence + share).sum()
            share = np.log((matches + 1) / (len(winners) - matches + 1))
        return float(share - balance)

    def _contest(self, odds: Floats) -> tuple[Places, Places]:
        """The pairs that are best for every asking side, and each one's runner-up on each of those sides."""
        choices = [Choices.among((self.pairs.left, self.pairs.right)[side], odds) for side in self.sides]
        winners = np.flatnonzero(np.logical_and.reduce([choice.is_best for choice in choices]))
        return winners, np.array([choice.second[winners] for choice in choices])
