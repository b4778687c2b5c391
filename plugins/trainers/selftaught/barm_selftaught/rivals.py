"""Pseudo-labels from competition, in a link where a record has at most one right partner.

A record's best candidate is its winner. The runner-up shows what a winner looks like when there is no true match.
"""

import numpy as np
from attrs import frozen

from barm_core import Floats, PositioningMatrix, Table, probability

from .pseudo_labels import PseudoLabels
from .ranking import Places, Ranking

_FEW_DUPLICATES = 0.35  # duplicate odds below which a runner-up can be taken for a non-match
_PSEUDO_COUNT = 5  # of matches and of non-matches, which keep a small table's match rate near one half
_BENEFIT_OF_DOUBT = 2.0  # log odds. Without it, a winner once doubted teaches the matcher to doubt its like.
_FURTHEST = 2.0  # log odds that the priors may rise before anything is learnt, and that caution may take off
_SURE, _DOUBTFUL, _FEWEST_SURE = 3.0, 2.0, 0.35  # log odds, and the sure winners for each doubtful one in a usual link
_SHRINKAGE = 0.6  # log odds by which soft labels pull a high or a low match rate towards one half


def sides_with_one_partner(table: Table, duplicate_odds: tuple[float, ...]) -> tuple[int, ...]:
    """The sides whose records have at most one partner, because the other side holds few duplicates."""
    return tuple(side for side in (0, 1) if table.linking and duplicate_odds[1 - side] < _FEW_DUPLICATES)


@frozen(eq=False)
class FromRivals:
    pairs: PositioningMatrix
    sides: tuple[int, ...]
    confidence = 0.8

    def match_rate(self, odds: Floats) -> float:
        """The log odds to add to the priors, which suppose that half the winners are matches."""
        winners, _ = self._winners(odds)
        return float(np.clip(_share_of_matches(odds[winners]), 0, _FURTHEST))

    def labels(self, odds: Floats) -> PseudoLabels:
        """Winners are matches as far as they are likely and clear of their runners-up, and those are not."""
        winners, rivals = self._winners(odds)
        rival_odds = np.append(odds, -np.inf)[rivals]
        likely, unlikely = probability(odds[winners]), probability(-odds[winners] - _BENEFIT_OF_DOUBT)
        sure = likely * probability(odds[winners] - rival_odds.max(axis=0) - 1)
        losers = ((rival, False, sure) for rival in rivals)
        return PseudoLabels.of((winners, True, sure), (winners, False, unlikely), *losers)

    def prior_shift(self, odds: Floats, fitted_to: PseudoLabels) -> float:
        """Corrects for label shift: from the share of matches that the matcher was fitted to, to the winners' own."""
        winners, rivals = self._winners(odds)
        weights = fitted_to.weights * np.isin(fitted_to.pairs, np.append(winners, rivals))
        balance = float(np.log((weights[fitted_to.matches].sum() + 1) / (weights[~fitted_to.matches].sum() + 1)))
        share = _share_of_matches(odds[winners] - balance)
        return share + _SHRINKAGE * float(np.tanh(share)) - balance

    def caution(self, odds: Floats) -> float:
        """The log odds to take off where there is little to find, and look-alikes pass for matches.

        They thin out just past the cut-off, whereas real matches reach far above it.
        """
        best = odds[self._winners(odds)[0]]
        sure, doubtful = np.sum(best > _SURE) + 2 * _PSEUDO_COUNT, np.sum(np.abs(best) < _DOUBTFUL) + 2 * _PSEUDO_COUNT
        return float(np.clip(np.log(_FEWEST_SURE * doubtful / sure), 0, _FURTHEST))

    def _winners(self, odds: Floats) -> tuple[Places, Places]:
        """The pairs that are best on each of the sides, and each one's runner-up on each of them."""
        rankings = [Ranking.among((self.pairs.left, self.pairs.right)[side], odds) for side in self.sides]
        winners = np.flatnonzero(np.logical_and.reduce([ranking.is_best for ranking in rankings]))
        return winners, np.array([ranking.second[winners] for ranking in rankings])


def _share_of_matches(evidence: Floats) -> float:
    """In log odds, by expectation maximisation of the mixing weight alone."""
    share = 0.0
    for _ in range(30):
        matches = probability(evidence + share).sum()
        share = float(np.log((matches + _PSEUDO_COUNT) / (len(evidence) - matches + _PSEUDO_COUNT)))
    return share
