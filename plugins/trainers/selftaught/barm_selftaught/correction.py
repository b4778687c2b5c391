"""What the user's labels say of the pairs that resemble them.

People label the pairs in doubt, or the mistakes that they notice, so their labels are no sample to train on. They do
show where a run errs, once each is set against how firmly the run decided it.
"""

import numpy as np
from attrs import evolve

from barm_core import (
    Calibration,
    Clusterer,
    Constraints,
    Floats,
    MatchingMatrix,
    RecordMatcher,
    in_parallel,
    probability,
)

_CUTS = np.arange(-4.0, 4.1)  # the log odds at which the pairs are clustered
_FEWEST = 3  # labels of each kind in doubt: those of one kind alone tell only what the user chose to label
_SLOPE = 0.9  # of the true log odds against the firmness
# What is believed before any label: the standard deviations of that slope, of the shift and of a pair's tilt.
_SLOPE_SPREAD, _SHIFT_SPREAD, _TILT_SPREAD = 0.3, 0.5, 1.0
_LEAST_SPREAD = 0.1  # keeps a column that hardly varies among the doubtful pairs from swinging all the others


def corrected(
    calibration: Calibration,
    matching: MatchingMatrix,
    matcher: RecordMatcher,
    clusterer: Clusterer,
    constraints: Constraints,
) -> Calibration:
    """The calibration under which the odds move towards the labels, by Bayesian logistic regression."""
    verdicts = constraints.verdicts(matching.positions)
    labelled = np.flatnonzero(~np.isnan(verdicts))
    if not _enough(verdicts[labelled]):
        return calibration
    pairs, odds = matching.positions, calibration.log_odds(matching, matcher)
    unaided = evolve(constraints, labelled=None, labels=np.empty(0))

    def together(cut: float) -> Floats:
        scores = probability(odds - cut)
        if hasattr(clusterer, "weigh"):
            scores = clusterer.weigh(pairs, scores, unaided)
        entities = clusterer.cluster(pairs, scores, unaided)
        return np.equal(entities[pairs.left[labelled]], entities[pairs.right[labelled]]).astype(np.float64)

    # The cut up to which a pair stays in one entity. Unlike its own odds, it knows of its rivals and its cluster.
    firmness = np.sum(in_parallel(together, _CUTS), axis=0) - len(_CUTS) / 2
    in_doubt = np.abs(firmness) < len(_CUTS) / 2
    labelled, firmness = labelled[in_doubt], firmness[in_doubt]
    if not _enough(verdicts[labelled]):
        return calibration

    evidence = _evidence(matching)
    doubt = probability(odds) * probability(-odds)
    usual = np.average(evidence, axis=0, weights=doubt)
    spread = np.sqrt(np.average((evidence - usual) ** 2, axis=0, weights=doubt))
    scale = _TILT_SPREAD / (spread + _LEAST_SPREAD) / max(np.linalg.norm(spread / (spread + _LEAST_SPREAD)), 1)
    features = np.column_stack(
        [firmness * _SLOPE_SPREAD, np.full(len(labelled), _SHIFT_SPREAD), (evidence[labelled] - usual) * scale]
    )
    weights = _most_probable(features, _SLOPE * firmness, verdicts[labelled])
    weights /= calibration.scale
    tilt = weights[2:] * scale
    shift = calibration.shift + float(weights[1] * _SHIFT_SPREAD - tilt @ usual)
    return evolve(calibration, shift=shift, tilt=tuple(map(tuple, tilt.reshape(-1, 2).tolist())))


def _enough(labels: Floats) -> bool:
    return bool(min(labels.sum(), (1 - labels).sum()) >= _FEWEST)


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
