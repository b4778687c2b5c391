"""The user's labels as observations: a Bayesian logistic regression that starts from the self-trained run.

    log odds of a label = slope * firmness + shift + tilt . evidence

A pair's firmness is the cut up to which the run keeps it in one entity. The slope, the shift and the tilt have normal
priors, whose width is chosen by marginal likelihood: labels that fit the run move it little, and labels that
contradict it are believed.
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
_FEWEST = 10  # labels
_SLOPE = 0.9  # of the true log odds against the firmness
_SLOPE_SPREAD, _SHIFT_SPREAD, _TILT_SPREAD = 0.3, 0.5, 0.8  # prior standard deviations, at the narrowest
_WIDTHS = 1, 2, 4
_PICKED_SPREAD = 5.0  # of the shift that only reflects how the labels were picked
_FLATTEST = 0.1  # the odds are never turned upside down
_LEAST_SPREAD = 0.1  # keeps a column that hardly varies among the doubtful pairs from swinging all the others


def fitted_to_answers(
    calibration: Calibration,
    matching: MatchingMatrix,
    matcher: RecordMatcher,
    clusterer: Clusterer,
    constraints: Constraints,
) -> Calibration:
    """The calibration under which the odds move towards the labels.

    Unless a learner asked for them, labels may have been picked for their answer, as in a list of known matches. Such
    labels share a shift of their own, which is not applied.
    """
    if len(constraints.labels) < _FEWEST:
        return calibration
    pairs, odds = matching.positions, calibration.log_odds(matching, matcher)
    verdicts = constraints.verdicts(pairs)
    asked = constraints.asked if constraints.asked.any() else np.zeros(len(constraints.labels))
    picked = evolve(constraints, labels=np.where(asked, 0.0, 1.0)).verdicts(pairs)
    firmness = _firmness(pairs, odds, clusterer, evolve(constraints, labelled=None, labels=np.empty(0)))
    used = (np.abs(firmness) < len(_CUTS) / 2) | ~np.isnan(verdicts)
    verdicts, picked, odds, firmness = verdicts[used], picked[used], odds[used], firmness[used]
    labelled = ~np.isnan(verdicts)

    # Only what sets a pair apart from others of the same odds may tilt them.
    doubt = probability(firmness) * probability(-firmness)
    line, evidence = np.column_stack([np.ones(len(odds)), odds]), _evidence(matching[used])
    usual = np.linalg.lstsq(line * np.sqrt(doubt)[:, None], evidence * np.sqrt(doubt)[:, None])[0]
    unusual = evidence - line @ usual
    spread = np.sqrt(np.average(unusual**2, axis=0, weights=doubt))
    units = _TILT_SPREAD / (spread + _LEAST_SPREAD) / np.maximum(np.linalg.norm(spread / (spread + _LEAST_SPREAD)), 1)

    general = np.column_stack([firmness * _SLOPE_SPREAD, np.full(len(odds), _SHIFT_SPREAD), unusual * units])[labelled]
    of_picking = np.column_stack([picked * _PICKED_SPREAD, picked * firmness])[labelled]
    offsets, labels = _SLOPE * firmness[labelled], verdicts[labelled]
    fits = {width: _posterior(np.hstack([width * general, of_picking]), offsets, labels) for width in _WIDTHS}
    width = max(fits, key=lambda width: fits[width][1] - 2 * np.log(width))  # a width's prior is 1 / width**2
    weights = width * fits[width][0][: general.shape[1]]
    weights = weights[1:] / max(_SLOPE + weights[0] * _SLOPE_SPREAD, _SLOPE)  # in the run's own log odds
    tilt = weights[1:] * units
    offset, slope = usual @ tilt
    scale = calibration.scale * max(float(1 - slope), _FLATTEST)
    shift = calibration.shift + float(weights[0] * _SHIFT_SPREAD - offset) / scale
    tilt = (tilt / scale).reshape(-1, 2) + (calibration.tilt or 0)
    return evolve(calibration, scale=scale, shift=shift, tilt=tuple(map(tuple, tilt.tolist())))


def _firmness(pairs: PositioningMatrix, odds: Floats, clusterer: Clusterer, constraints: Constraints) -> Floats:
    """The cut up to which each pair stays in one entity. Unlike its odds, this knows of its rivals and its cluster."""

    def together(cut: float) -> Mask:
        return pairs.within(weigh_and_cluster(clusterer, pairs, probability(odds - cut), constraints)[1])

    firmness: Floats = np.sum(in_parallel(together, _CUTS), axis=0) - len(_CUTS) / 2
    # Beyond the cuts, the pair's own odds say how far.
    beyond = np.where(np.abs(firmness) == len(_CUTS) / 2, np.maximum(odds * np.sign(firmness) - np.abs(firmness), 0), 0)
    firmness += np.sign(firmness) * beyond
    return firmness


def _evidence(matching: MatchingMatrix) -> Floats:
    """For each pair, each column's agreement and its conflict."""
    parts = [column.evidence(scores) for column, scores in zip(matching.columns, matching.values.T, strict=True)]
    return np.column_stack([part for both in parts for part in both])


def _posterior(features: Floats, offsets: Floats, labels: Floats) -> tuple[Floats, float]:
    """The likeliest weights under a standard normal prior, and the log marginal likelihood by Laplace's method."""
    from scipy.optimize import minimize  # slow to import, and only labels need it

    def surprise(weights: Floats) -> tuple[float, Floats]:
        odds = offsets + features @ weights
        loss = np.sum(np.logaddexp(0, odds) - labels * odds) + weights @ weights / 2
        return float(loss), features.T @ (probability(odds) - labels) + weights

    best = minimize(surprise, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B")
    chances = probability(offsets + features @ best.x)
    curvature = features.T * (chances * (1 - chances)) @ features + np.eye(features.shape[1])
    return best.x, float(-best.fun - np.linalg.slogdet(curvature)[1] / 2)
