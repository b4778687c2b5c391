"""Training: from a sample of M to a model."""

import logging
from collections.abc import Callable
from functools import partial

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from ..basics.arrays import Mask, Rows
from ..basics.errors import blame
from ..contracts.calibration import Calibration
from ..contracts.constraints import Constraints
from ..contracts.matrices import BlockingMatrix, MatchingMatrix, PositioningMatrix
from ..contracts.plan import Plan
from ..contracts.statistics import Statistics
from ..plugins import registry
from .model import Model

MOST_TRAINING_PAIRS = 300_000

Test = Callable[[Rows, Rows], Mask]


def train(plan: Plan, matching: MatchingMatrix, statistics: Statistics, constraints: Constraints) -> Model:
    """The plan's trainer fits its record matcher to these rows of M."""
    matcher = registry.load_for("record matcher", plan.record_matcher, "fit")
    trainer = registry.load_for("trainer", plan.trainer, "train")
    clusterer = registry.load_for("clusterer", plan.clusterer, "cluster")
    registry.progress("Learning")
    # The threshold only cuts the answer, and sums split over BLAS threads round differently: neither may matter.
    with (
        blame(f"trainer {plan.trainer.name!r} or the record matcher", plan.record_matcher.plugin),
        threadpool_limits(1),
    ):
        calibration = trainer.train(matching, matcher, clusterer, evolve(constraints, threshold=0.5))
    return Model(_less_overturned(plan, constraints.duplicate_odds, calibration), statistics, matcher, calibration)


def _less_overturned(plan: Plan, declared: tuple[float, ...], calibration: Calibration) -> Plan:
    """Without what it declares of duplicates, where the trainer has found that the labels contradict it."""
    sources = list(plan.sources)
    for place, (source, given, found) in enumerate(zip(sources, declared, calibration.duplicate_odds, strict=False)):
        if source.duplicates is not None and given != found:
            sources[place] = evolve(source, duplicates=None)
            said = "yes" if source.duplicates else "no"
            logging.getLogger("barm").warning(
                f"your labels contradict --duplicates {said} for table {place + 1}, so the run follows the labels"
            )
    return evolve(plan, sources=tuple(sources))


def on_own_rows(sample: MatchingMatrix, constraints: Constraints) -> tuple[MatchingMatrix, Constraints]:
    """Both over a table of only the sample's rows, so that learning costs the same however many others there are."""
    rows, left, right = sample.positions.renumbered()
    table = sample.positions.table.take(rows)
    if labelled := constraints.labelled:
        ends = np.searchsorted(rows, [labelled.left, labelled.right])
        constraints = evolve(constraints, labelled=PositioningMatrix(table, *ends))
    return evolve(sample, positions=BlockingMatrix(table, left, right)), constraints


def training_pairs(
    rows: ArrayLike, pairs: int, passing: Callable[[Test], tuple[Rows, Rows]], asked: Rows
) -> tuple[Rows, Rows]:
    """Whole neighbourhoods of each source's first rows: a trainer needs a record's rivals and a cluster's pairs.

    `rows` is how many each source has. They lie in the order of their hashes, so the first are a random sample, and one
    that stays much the same when a few records come or go.

    The neighbourhoods of the `asked` rows are added, since an answer can only be read beside them.
    The pairs may lie on other machines, so they are only seen through `passing`, which lists those that pass a test.
    """
    if pairs <= MOST_TRAINING_PAIRS:
        return passing(lambda left, _: np.ones(len(left), bool))
    sizes, share = np.atleast_1d(rows).astype(int), MOST_TRAINING_PAIRS / (8 * pairs)
    while True:
        lengths = np.ceil(share * sizes).astype(int)
        touching = passing(partial(_touch, np.cumsum(sizes) - sizes, lengths))
        inside = passing(partial(_lie_within, _as_bits(sizes.sum(), *touching)))
        if len(inside[0]) <= MOST_TRAINING_PAIRS or lengths.max() == 1:
            break
        share *= 0.9 * MOST_TRAINING_PAIRS / len(inside[0])
    if not len(asked):
        return inside
    near = passing(lambda left, right: np.isin(left, asked) | np.isin(right, asked))
    return passing(partial(_lie_within, _as_bits(sizes.sum(), *touching, *near)))


def _touch(starts: Rows, lengths: Rows, left: Rows, right: Rows) -> Mask:
    found = np.zeros(len(left), bool)
    for start, stop in zip(starts.tolist(), (starts + lengths).tolist(), strict=True):
        found |= (left >= start) & (left < stop) | (right >= start) & (right < stop)
    return found


def _as_bits(rows: int, *chosen: Rows) -> NDArray[np.uint8]:
    """A bit per row: small enough to stay in the cache, and to send to other machines."""
    is_chosen = np.zeros(rows, bool)
    is_chosen[np.concatenate(chosen)] = True
    return np.packbits(is_chosen, bitorder="little")


def _lie_within(bits: NDArray[np.uint8], left: Rows, right: Rows) -> Mask:
    def holds(rows: Rows) -> Mask:
        return np.asarray(bits.take(rows >> 3) >> (rows & 7) & 1, bool)

    inside = holds(left)
    inside[inside] = holds(right[inside])
    return inside
