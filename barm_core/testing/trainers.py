"""Rules for trainers, which are handed stand-ins for the record matcher and the clusterer."""

from typing import Any

import numpy as np
import polars as pl
from attrs import define, evolve

from ..basics.arrays import Floats, Mask, Rows, probability
from ..contracts.calibration import Calibration
from ..contracts.constraints import Constraints
from ..contracts.matrices import MatchingMatrix, PositioningMatrix
from . import samples
from .subject import Subject, require


@define
class _Pupil:
    """Answers by the priors, and remembers its last lesson."""

    lesson: tuple[MatchingMatrix, Mask, Floats] | None = None

    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        require(labels.dtype == bool and labels.shape == weights.shape == (len(matching),), "a misshapen lesson")
        require(np.all(weights >= 0), "a lesson with a negative or missing weight")
        require(weights[labels].sum() > 0 and weights[~labels].sum() > 0, "a lesson with only one class")
        self.lesson = matching, labels, weights

    def predict(self, matching: MatchingMatrix) -> Floats:
        require(self.lesson, "the matcher was trusted or asked without being fitted")
        return probability(matching.prior_log_odds())


class _Components:
    def cluster(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
        from scipy.sparse import coo_array, csgraph

        strong, rows = pairs[scores >= constraints.threshold], len(pairs.table)
        graph = coo_array((np.ones(len(strong)), (strong.left, strong.right)), shape=(rows, rows))
        component = csgraph.connected_components(graph, directed=False)[1]
        return np.unique(component, return_index=True)[1][component].astype(np.int32)


def _train(trainer: Any, matching: MatchingMatrix, pupil: Any = None, **given: Any) -> Floats:
    """The pairs' log odds after training."""
    pupil, sources = pupil or _Pupil(), 1 + matching.positions.table.linking
    constraints = evolve(Constraints(duplicate_odds=(np.nan,) * sources), **given)
    calibration = trainer.train(matching, pupil, _Components(), constraints)
    require(isinstance(calibration, Calibration), f"it returned a {type(calibration).__name__}")
    odds, declared = np.array(calibration.duplicate_odds), np.array(constraints.duplicate_odds)
    kept = len(odds) == sources and np.all((odds == declared) | (np.isnan(declared) & (odds >= 0) & (odds <= 1)))
    require(kept, f"the duplicate odds {constraints.duplicate_odds} became {calibration.duplicate_odds}")
    require(np.isfinite(calibration.shift), f"a shift of {calibration.shift}")
    result: Floats = calibration.log_odds(matching, pupil)
    return result


def answer(trainer: Any, sample: pl.DataFrame) -> np.ndarray:
    return _train(trainer, samples.lesson(sample)[0])


def teaches(subject: Subject) -> None:
    """With no labels, its calibration finds plain matches, keeps declared duplicate odds, and fills in the others.

    Start from `matching.prior_log_odds()`. Return a `Calibration` with odds from 0 to 1 for each source.
    """
    for linking, odds in ((True, (np.nan, np.nan)), (True, (0.0, 1.0)), (False, (np.nan,))):
        matching, labels = samples.lesson(subject.sample, linking)
        found = _train(subject.new(), matching, duplicate_odds=odds) > 0
        wrong = np.sum(found != labels)
        require(wrong <= labels.sum() / 4, f"{wrong} wrong pairs, where there are {labels.sum()} plain matches")


def tiny_tables(subject: Subject) -> None:
    """There may be no pair, one pair, or pairs of only one class.

    Fit the matcher only when both classes are present. Otherwise return a `Calibration` with `trust=0`.
    """
    for linking in (True, False):
        matching, labels = samples.lesson(subject.sample, linking)
        empty, _ = samples.lesson(subject.sample.clear(), linking)
        for few in (empty, matching[:0], matching[:1], matching[labels], matching[~labels]):
            _train(subject.new(), few)


def missing_values(subject: Subject) -> None:
    """Some of the scores may be NaN, or all.

    Rank pairs by `matching.prior_log_odds()`, in which a missing score counts for nothing.
    """
    matching, _ = samples.lesson(subject.sample)
    for share in (0.3, 1):
        missing = np.random.default_rng(0).random(matching.values.shape) < share
        _train(subject.new(), evolve(matching, values=np.where(missing, np.nan, matching.values)))


def labels(subject: Subject) -> None:
    """The matcher is taught the user's labels, even where the scores say otherwise.

    Put `constraints.verdicts(matching.positions)` in place of your own labels wherever it is not NaN.
    """
    matching, truth = samples.lesson(subject.sample)
    pupil, surprising = _Pupil(), np.append(np.flatnonzero(truth)[:3], np.flatnonzero(~truth)[:3])
    pairs, verdicts = matching.positions[surprising], ~truth[surprising]
    _train(subject.new(), matching, pupil, labelled=pairs, labels=verdicts.astype(np.float64))
    if pupil.lesson is None:
        raise AssertionError("the matcher was never fitted")
    taught, said, weights = pupil.lesson
    for key, verdict in zip(pairs.keys, verdicts, strict=True):
        heeded = weights[taught.positions.keys == key] @ np.where(said == verdict, 1, -1)[taught.positions.keys == key]
        require(heeded > 0, f"a pair that the user labelled {int(verdict)} was not taught so")


RULES = teaches, tiny_tables, missing_values, labels
