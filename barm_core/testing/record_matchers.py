"""Rules for record matchers."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from ..basics.arrays import Floats, Mask
from ..contracts.matrices import MatchingMatrix
from . import samples
from .subject import Subject, require, require_same, stored


def _fit(matcher: Any, matching: MatchingMatrix, labels: Mask, weights: Floats | None = None) -> Any:
    matcher.fit(matching, labels, np.ones(len(labels)) if weights is None else weights)
    return matcher


def _predict(matcher: Any, matching: MatchingMatrix) -> Floats:
    chances = np.asarray(matcher.predict(matching), np.float64)
    require(chances.shape == (len(matching),), f"the shape {chances.shape} for {len(matching)} pairs")
    require(np.all(valid := (chances >= 0) & (chances <= 1)), f"the probability {chances[~valid][:1]}")
    return chances


def _require_learnt(chances: Floats, labels: Mask) -> None:
    matches, others = chances[labels].mean(), chances[~labels].mean()
    require(matches > 0.5 > others, f"plain matches got {matches:.2f} on average, and non-matches {others:.2f}")


def _unseen(matching: MatchingMatrix) -> MatchingMatrix:
    """Scores of every sort, some of them missing, so that the answers are graded."""
    random = np.random.default_rng(1)
    values = random.random(matching.values.shape)
    return evolve(matching, values=np.where(random.random(values.shape) < 0.2, np.nan, values))


def answer(matcher: Any, sample: pl.DataFrame) -> np.ndarray:
    matching, labels = samples.lesson(sample)
    return _predict(_fit(matcher, matching, labels), _unseen(matching))


def learns(subject: Subject) -> None:
    """Each pair gets one probability from 0 to 1: high for plain matches, and low for plain non-matches.

    Return the probability of the class `True`, in an array of one dimension.
    """
    matching, labels = samples.lesson(subject.sample)
    _require_learnt(_predict(_fit(subject.new(), matching, labels), matching), labels)


def weights(subject: Subject) -> None:
    """Weights count. Trainers give an unsure pair both labels, each with its share of the weight.

    Multiply each pair's part in the loss or the counts by its weight.
    """
    matching, labels = samples.lesson(subject.sample)
    twice, shares = matching[np.tile(np.arange(len(labels)), 2)], np.repeat([3, 0.02], len(labels))
    matcher = _fit(subject.new(), twice, np.append(labels, ~labels), shares)
    chances = _predict(matcher, matching)
    require(chances[labels].mean() > 0.7 and chances[~labels].mean() < 0.3, "labels of next to no weight swayed it")


def tiny_tables(subject: Subject) -> None:
    """It can be fitted on two heavy pairs of each class, and asked about one pair or none.

    Smooth the counts or variances, and give `max` and `min` an `initial` value.
    """
    matching, labels = samples.lesson(subject.sample)
    few = np.append(np.flatnonzero(labels)[:2], np.flatnonzero(~labels)[:2])
    matcher = _fit(subject.new(), matching[few], labels[few], np.full(4, 10.0))
    for size in (0, 1, 5):
        _predict(matcher, matching[:size])


def missing_values(subject: Subject) -> None:
    """Scores may be NaN, in learning or only later, and a column may be constant or all NaN.

    Leave a missing score out of the sum, or put `column.prior.neutral` in its place.
    """
    matching, labels = samples.lesson(subject.sample)
    gaps = np.where(np.isnan(_unseen(matching).values), np.nan, matching.values)
    dull = np.column_stack([matching.values[:, 0], np.outer(np.ones(len(labels)), [0.7, np.nan])])
    for taught in (matching, evolve(matching, values=gaps), evolve(matching, values=dull)):
        matcher = _fit(subject.new(), taught, labels)
        _require_learnt(_predict(matcher, taught), labels)
        _predict(matcher, _unseen(matching))


def other_records(subject: Subject) -> None:
    """The records behind the pairs may be in any script, and may have gaps.

    Where it reads `matching.positions.table`, expect null values and letters outside a to z.
    """
    for _, sample in samples.in_other_scripts(samples.with_gaps(subject.sample)):
        answer(subject.new(), sample)


def chunks(subject: Subject) -> None:
    """Pairs get the same probabilities alone, in any order, and in chunks on several threads, as all at once.

    Scale and fill by what `fit` learnt, never by the batch, and change nothing in `predict`.
    """
    matching, labels = samples.lesson(subject.sample)
    matcher, asked = _fit(subject.new(), matching, labels), _unseen(matching)
    order = np.random.default_rng(0).permutation(len(asked))
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(lambda part: _predict(matcher, asked[part]), np.split(order, [1, 2, 3, 9, 99]))
    require_same(_predict(matcher, asked)[order], np.concatenate(list(parts)), "in chunks")


def save_and_load(subject: Subject) -> None:
    """A new matcher that restores another's dump, from a model file, gives the same probabilities.

    Have `dump` return all that `fit` learnt, as JSON data and arrays of numbers. Tuples come back as lists.
    """
    matching, labels = samples.lesson(subject.sample)
    matcher, restored, asked = _fit(subject.new(), matching, labels), subject.new(), _unseen(matching)
    if not hasattr(matcher, "estimator"):  # an adapted classifier is never stored
        restored.restore(stored(matcher.dump()))
        require_same(_predict(matcher, asked), _predict(restored, asked), "after loading")


RULES = learns, weights, tiny_tables, missing_values, other_records, chunks, save_and_load
