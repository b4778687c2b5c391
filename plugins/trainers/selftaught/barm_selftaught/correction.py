"""What the answers to a learner's questions say of the pairs that resemble them.

It asks about the pairs in doubt, so they are no sample to train on. They do show where a run errs, once each is set
against how firmly the run decided it. Labels that people picked knowing the answer do not, and are left out.
"""

import numpy as np
from attrs import evolve

from barm_core import (
    Calibration,
    Clusterer,
    Constraints,
    Floats,
    Mask,
    MatchingMatrix,
    PositioningMatrix,
    RecordMatcher,
    in_parallel,
    probability,
    weigh_and_cluster,
)

_CUTS = np.arange(-4.0, 4.1)  # the log odds at which the pairs are clustered
_FEWEST = 10  # answers on pairs in doubt
_SLOPE = 0.9  # of the true log odds against the firmness
# What is believed before any label: the standard deviations of that slope, of the shift and of a pair's tilt.
_SLOPE_SPREAD, _SHIFT_SPREAD, _TILT_SPREAD = 0.3, 0.5, 0.8
_FLATTEST = 0.1  # the odds are never turned upside down
_LEAST_SPREAD = 0.1  # keeps a column that hardly varies among the doubtful pairs from swinging all the others


def corrected(
    calibration: Calibration,
    matching: MatchingMatrix,
    matcher: RecordMatcher,
    clusterer: Clusterer,
    constraints: Constraints,
) -> Calibration:
    """The calibration under which the odds move towards the answers, by Bayesian logistic regression."""
    if np.count_nonzero(constraints.asked) < _FEWEST:
        return calibration
    answers = evolve(constraints, labels=np.where(constraints.asked, constraints.labels, np.nan))
    verdicts = answers.verdicts(matching.positions)
    odds = calibration.log_odds(matching, matcher)
    firmness = _firmness(matching.positions, odds, clusterer, evolve(constraints, labelled=None, labels=np.empty(0)))
    in_doubt = np.abs(firmness) < len(_CUTS) / 2
    verdicts, odds, firmness = verdicts[in_doubt], odds[in_doubt], firmness[in_doubt]
    labelled = ~np.isnan(verdicts)
    if np.count_nonzero(labelled) < _FEWEST:
        return calibration

    # Only what sets a pair apart from others of the same odds may tilt them. Pairs in doubt cannot speak for the rest.
    doubt = probability(firmness) * probability(-firmness)
    line, evidence = np.column_stack([np.ones(len(odds)), odds]), _evidence(matching[in_doubt])
    usual = np.linalg.lstsq(line * np.sqrt(doubt)[:, None], evidence * np.sqrt(doubt)[:, None])[0]
    unusual = evidence - line @ usual
    spread = np.sqrt(np.average(unusual**2, axis=0, weights=doubt))
    units = _TILT_SPREAD / (spread + _LEAST_SPREAD) / np.maximum(np.linalg.norm(spread / (spread + _LEAST_SPREAD)), 1)

    features = np.column_stack([firmness * _SLOPE_SPREAD, np.full(len(odds), _SHIFT_SPREAD), unusual * units])
    weights = _most_probable(features[labelled], _SLOPE * firmness[labelled], verdicts[labelled])
    tilt = weights[2:] * units
    offset, slope = usual @ tilt
    scale = calibration.scale * max(float(1 - slope), _FLATTEST)
    shift = calibration.shift + float(weights[1] * _SHIFT_SPREAD - offset) / scale
    return evolve(calibration, scale=scale, shift=shift, tilt=tuple(map(tuple, (tilt / scale).reshape(-1, 2).tolist())))


def _firmness(pairs: PositioningMatrix, odds: Floats, clusterer: Clusterer, constraints: Constraints) -> Floats:
    """The cut up to which each pair stays in one entity. Unlike its odds, this knows of its rivals and its cluster."""

    def together(cut: float) -> Mask:
        return pairs.within(weigh_and_cluster(clusterer, pairs, probability(odds - cut), constraints)[1])

    firmness: Floats = np.sum(in_parallel(together, _CUTS), axis=0) - len(_CUTS) / 2
    return firmness


def _evidence(matching: MatchingMatrix) -> Floats:
    """For each pair, each column's agreement and its conflict."""
    parts = [column.evidence(scores) for column, scores in zip(matching.columns, matching.values.T, strict=True)]
    return np.column_stack([part for both in parts for part in both])


def _most_probable(features: Floats, offsets: Floats, labels: Floats) -> Floats:
    """The weights of a logistic regression whose prior is the standard normal, by damped Newton steps."""
    weights = np.zeros(features.shape[1])
    for _ in range(20):
        chances = probability(offsets + features @ weights)
        curvature = features.T * (chances * (1 - chances)) @ features + np.eye(len(weights))
        weights += 0.5 * np.linalg.solve(curvature, features.T @ (labels - chances) - weights)
    return weights
