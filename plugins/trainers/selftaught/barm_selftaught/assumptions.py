"""Labels test what self-training takes for granted: which sources hold duplicates, and the heaviest priors.

Each other assumption is a hypothesis. If one explains the labels much better, by a penalised likelihood ratio,
self-training starts again from it.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from barm_core import Calibration, Floats, MatchingMatrix, RecordMatcher, probability

from .answers import Answers
from .duplicates import duplicate_odds

_MOST_REVISIONS = 3
_COST, _COST_SHARE = 3.0, 0.02  # what a revision must gain in log likelihood: in all, and as a share of the misfit
_DECLARED = 7.0  # what it must gain besides to lift the user's ban on duplicates. One slip cannot do that
_HEAVY = 4.0  # the log odds above which a prior is tested
_LIGHTER, _VOID = 0.4, 0.05  # the shares of it that are tried
_DUPLICATE_ODDS, _RARE = (0.01, 0.2, 1.0), 0.01  # those that are tried, and those below which all are much alike
_SLIPS = 0.01  # the share of labels that are wrong
_SLOPES, _SHIFTS = np.array([1, 0.7, 0.5, 0.35]), np.arange(-3, 3.1, 0.5)
_ASKED_SPREAD, _PICKED_SPREAD = 0.7, 1.5  # of the shift

Train = Callable[[MatchingMatrix, tuple[float, ...]], Calibration]


@frozen(eq=False, slots=False)
class _Run:
    """A self-trained run. The priors that it assumed are those of `matching`."""

    matching: MatchingMatrix
    calibration: Calibration
    odds: Floats
    answers: Answers

    @cached_property
    def expected(self) -> Floats:
        return self.answers.expected(self.odds, self.calibration.duplicate_odds)

    @cached_property
    def bias(self) -> float:
        """The log likelihood that picked labels can fake. Known matches alone favour whatever matches more."""
        return self.answers.one_sidedness(self.expected) * len(self.answers) + self.contrary_bias

    @cached_property
    def contrary_bias(self) -> float:
        return self.answers.contrariness(self.expected) * int(self.answers.picked.sum())

    def misfit(self, expected: Floats) -> float:
        """The labels' negative log likelihood, at the best slope and shift: those are no reason to revise."""
        odds = (_SLOPES[:, None, None] * expected + _SHIFTS[:, None]) * np.where(self.answers.matches, 1, -1)
        likelihood = np.log(_SLIPS + (1 - 2 * _SLIPS) * probability(odds)).sum(axis=2)
        spread = _PICKED_SPREAD if self.answers.mostly_picked else _ASKED_SPREAD
        return -float(np.max(likelihood + 2 * np.log(_SLOPES[:, None]) - (_SHIFTS / spread) ** 2 / 2))


Hypothesis = tuple[float, MatchingMatrix, tuple[float, ...]]  # its misfit, its priors and its duplicate odds


def revised(
    train: Train, matching: MatchingMatrix, matcher: RecordMatcher, declared: tuple[float, ...], answers: Answers
) -> Calibration:
    """Self-training under the assumptions that the labels bear out. `train` refits the matcher."""

    def run_under(assumed: MatchingMatrix, duplicates: tuple[float, ...]) -> _Run:
        calibration = train(assumed, duplicates)
        return _Run(assumed, calibration, calibration.log_odds(assumed, matcher), answers)

    run = run_under(matching, declared)
    for _ in range(_MOST_REVISIONS):
        hypotheses = [*_other_duplicates(run, declared), *_lighter_priors(run, matcher)]
        misfit, assumed, duplicates = min(hypotheses, key=lambda each: each[0], default=(np.inf, matching, declared))
        if misfit > (needed := (1 - _COST_SHARE) * run.misfit(run.expected) - _COST):
            break
        trial = run_under(assumed, duplicates)
        # A hypothesis only estimates the new run. A learner's next questions test that run, but nothing else will.
        if answers.mostly_picked and trial.misfit(trial.expected) > needed:
            run = run_under(run.matching, run.calibration.duplicate_odds)
            break
        run = trial
    return _for_priors_of(matching, run)


def _other_duplicates(run: _Run, declared: tuple[float, ...]) -> Iterator[Hypothesis]:
    """In place of a declaration, the run's own estimate. In a link also any other odds, the further the dearer."""
    pairs, own = run.matching.positions, run.calibration.duplicate_odds
    if len(own) == 1:
        return

    def hypothesis(odds: tuple[float, ...], cost: float) -> Hypothesis:
        cost += _DECLARED * np.any(np.equal(declared, 0) & np.equal(own, 0) & np.greater(odds, 0))
        return run.misfit(run.answers.expected(run.odds, odds)) + cost, run.matching, odds

    estimate = own
    if np.equal(own, declared).any():
        estimate = duplicate_odds(pairs, run.matching.prior_log_odds(), (np.nan,) * len(own))
        yield hypothesis(estimate, 1.0)
    for side in (0, 1) if pairs.table.linking else ():
        for tried in (estimate[side], *_DUPLICATE_ODDS):
            if _distance(tried, own[side]) > 1:
                cost = _distance(tried, estimate[side]) + run.bias * (tried != estimate[side])
                yield hypothesis((own[0], tried) if side else (tried, own[1]), cost)


def _distance(odds: float, other: float) -> float:
    return float(abs(np.log((odds + _RARE) / (other + _RARE))))


def _lighter_priors(run: _Run, matcher: RecordMatcher) -> Iterator[Hypothesis]:
    """A false veto has too heavy a conflict, and a column wrongly taken for an identifier too heavy an agreement."""
    columns, labelled = run.matching.columns, run.matching[run.answers.places]
    for place, column in enumerate(columns):
        if max(column.prior.agreement, column.prior.conflict) <= _HEAVY:
            continue
        # Self-training may have made the column heavier still, so its effect is read from the run.
        blanked = evolve(labelled, values=np.where(np.arange(len(columns)) == place, np.nan, labelled.values))
        effect = run.odds[run.answers.places] - run.calibration.log_odds(blanked, matcher)
        for part, evidence in zip(("agreement", "conflict"), column.evidence(labelled.values[:, place]), strict=True):
            if (weight := getattr(column.prior, part)) <= _HEAVY or not evidence.any():
                continue
            # A prior that is wrong at all is mostly void. One-sided labels cannot show that it is not.
            for share, cost in ((_VOID, run.bias), (_LIGHTER, 1.5 + run.contrary_bias)):
                lighter = evolve(column, prior=evolve(column.prior, **{part: share * weight}))
                assumed = evolve(run.matching, columns=(*columns[:place], lighter, *columns[place + 1 :]))
                # Slips that pass say nothing of values that differ outright, so only those count.
                misfit = run.misfit(run.expected - (1 - share) * effect * (evidence > 0.5))
                yield misfit + cost, assumed, run.calibration.duplicate_odds


def _for_priors_of(matching: MatchingMatrix, run: _Run) -> Calibration:
    """The plan keeps its priors, so the calibration makes up the difference."""
    if run.matching is matching:
        return run.calibration
    planned, assumed = (
        np.array([(column.prior.agreement, -column.prior.conflict) for column in each.columns])
        for each in (matching, run.matching)
    )
    tilt = (1 - run.calibration.trust) * (assumed - planned) + (run.calibration.tilt or 0)
    return evolve(run.calibration, tilt=tuple(map(tuple, tilt.tolist())))
