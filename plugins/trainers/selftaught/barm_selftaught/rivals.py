"""Labels from competition, where a record has at most one right partner.

A matched record's runner-up shows what the best candidate looks like when there is no true match.
"""

import numpy as np
from attrs import frozen

from barm_core import Floats, PositioningMatrix, Table, probability

from .caution import caution
from .choices import Choices, Places
from .lesson import Lesson

_IMAGINED = 5
_BENEFIT_OF_DOUBT = 2.0  # log odds. Without it, a winner once doubted teaches the matcher to doubt its like.
_FURTHEST = 2.0  # log odds that the priors may rise before anything is learnt


def askers(table: Table, duplicate_odds: tuple[float, ...]) -> tuple[int, ...]:
    """The sides whose records have at most one partner, because the other side holds few duplicates."""
    return tuple(side for side in (0, 1) if table.linking and duplicate_odds[1 - side] < 1)


@frozen(eq=False)
class FromRivals:
    pairs: PositioningMatrix
    sides: tuple[int, ...]
    scale = 0.8

    def start(self, odds: Floats) -> float:
        """The priors suppose that half the winners are matches."""
        winners, _ = self._contest(odds)
        return float(np.clip(_share_of_matches(odds[winners]), 0, _FURTHEST))

    def lesson(self, odds: Floats) -> Lesson:
        """Winners are matches as far as they are likely and clear of their rivals, and those rivals are not."""
        winners, rivals = self._contest(odds)
        rival_odds = np.append(odds, -np.inf)[rivals]
        likely, unlikely = probability(odds[winners]), probability(-odds[winners] - _BENEFIT_OF_DOUBT)
        sure = likely * probability(odds[winners] - rival_odds.max(axis=0) - 1)
        return Lesson.of((winners, True, sure), (winners, False, unlikely), *((rival, False, sure) for rival in rivals))

    def correction(self, odds: Floats, taught: Lesson) -> float:
        """From the share of matches that the lesson held among winners and runners-up, to the winners' own."""
        winners, rivals = self._contest(odds)
        weights = taught.weights * np.isin(taught.pairs, np.append(winners, rivals))
        balance = float(np.log((weights[taught.labels].sum() + 1) / (weights[~taught.labels].sum() + 1)))
        return _share_of_matches(odds[winners] - balance) - balance

    def caution(self, odds: Floats) -> float:
        return caution(odds[self._contest(odds)[0]], fewest_sure=0.35)

    def _contest(self, odds: Floats) -> tuple[Places, Places]:
        """The pairs that are best for every asking side, and each one's runner-up on each of those sides."""
        choices = [Choices.among((self.pairs.left, self.pairs.right)[side], odds) for side in self.sides]
        winners = np.flatnonzero(np.logical_and.reduce([choice.is_best for choice in choices]))
        return winners, np.array([choice.second[winners] for choice in choices])


def _share_of_matches(evidence: Floats) -> float:
    """In log odds, by expectation maximisation. A few imagined pairs of each kind keep small tables near even."""
    share = 0.0
    for _ in range(30):
        matches = probability(evidence + share).sum()
        share = float(np.log((matches + _IMAGINED) / (len(evidence) - matches + _IMAGINED)))
    return share
