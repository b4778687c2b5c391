"""What the labels add to a self-trained run: Gaussian process classification, with that run as its prior mean.

    log odds of a label = slope * the run's + shift + linear(scores) + local(scores) + linear(words)

The local part has the Laplacian kernel exp(-distance), through Nystrom's approximation on a few hundred landmarks. So
every part is linear in its weights, and the fit is one ridge logistic regression. Far from any label the run stands.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from scipy.sparse import csr_array

from barm_core import Floats, Mask, MatchingMatrix, Scores, State, probability

from .answers import Answers
from .ranking import Places
from .words import Keys, recurring_words, word_features

_SLOPE = 0.8  # of the true log odds against the run's
_SHIFT_SPREAD, _LINEAR_SPREAD, _LOCAL_SPREAD = 0.7, 1.0, 2.0  # prior standard deviations in log odds, at 100 labels
_GROWTH = 0.18  # the local spread grows with this power of the number of labels
_FEW = 5  # labels at which all the spreads are halved
_PICKED_SPREADS = 12.0, 1.0  # of the shift and the slope that only reflect how the labels were picked
_REACH = 1.5  # the distance at which the kernel falls to 1 / e. A doubtful pair lies about 1 from their centre
_LANDMARKS = 600
_LEAST_SPREAD = 0.1  # keeps a score that hardly varies among the doubtful pairs from swinging all the others
_MISSING = 0.5  # how far a missing score lies from a neutral one, where full agreement lies at 1
_HOPELESS = -8.0  # log odds below which a pair is not worth correcting
_BATCH = 1024  # pairs whose kernel fits the processor's cache


class GaussianProcess(NamedTuple):
    """A pair's features are its evidence, less the `centre` and times the `units`. The rest are weights."""

    centre: Scores
    units: Scores
    landmarks: Scores
    words: Keys
    shift: float
    linear: Scores
    local: Scores
    by_word: Floats

    @classmethod
    def fit(cls, matching: MatchingMatrix, odds: Floats, answers: Answers, duplicate_odds: tuple[float, ...]) -> Self:
        """`odds` are the run's for each pair alone."""
        labelled, expected = matching[answers.places], _SLOPE * answers.expected(odds, duplicate_odds)
        centre, units = _standardisation(matching, odds)
        features, words = (_evidence(labelled) - centre) * units, recurring_words(labelled.positions)
        landmarks = features[_surprising(expected, answers.matches)]
        root = np.linalg.cholesky(_kernel(landmarks, landmarks) + 0.05 * np.eye(len(landmarks)))
        whitening = solve_triangular(root, np.eye(len(root)), lower=True).T.astype(np.float32)
        whitening *= _LOCAL_SPREAD * (len(answers) / 100) ** _GROWTH

        trust = len(answers) / (len(answers) + _FEW)
        general = [np.full(len(answers), _SHIFT_SPREAD), _LINEAR_SPREAD * features]
        general = trust * np.column_stack([*general, _kernel(features, landmarks) @ whitening])
        picking = np.column_stack([np.full(len(answers), answers.one_sidedness(expected)), expected])
        dense = np.column_stack([general, picking * _PICKED_SPREADS * answers.picked[:, None]]).astype(np.float32)
        sparse = trust * word_features(labelled.positions, words)
        weights = _ridge(dense, sparse, expected, answers.matches, answers.weights(expected))
        weights *= trust / _SLOPE  # in the run's own log odds
        shift, linear, local, _, by_word = np.split(weights, np.cumsum([1, len(centre), len(landmarks), 2]))
        by_score, by_landmark = (each.astype(np.float32) for each in (_LINEAR_SPREAD * linear, whitening @ local))
        return cls(centre, units, landmarks, words, float(_SHIFT_SPREAD * shift[0]), by_score, by_landmark, by_word)

    def corrected(self, matching: MatchingMatrix, odds: Floats) -> Floats:
        hopeful = np.flatnonzero(odds > _HOPELESS)
        odds = odds.copy()
        odds[hopeful] += self.shift + np.asarray(word_features(matching.positions[hopeful], self.words) @ self.by_word)
        features = (_evidence(matching[hopeful]) - self.centre) * self.units
        for start in range(0, len(hopeful), _BATCH):
            some = features[start : start + _BATCH]
            odds[hopeful[start : start + _BATCH]] += some @ self.linear + _kernel(some, self.landmarks) @ self.local
        return odds

    def dump(self) -> State:
        return self._asdict()


def _evidence(matching: MatchingMatrix) -> Scores:
    """For each pair and column: its agreement, its conflict, and whether it is missing."""
    evidence = np.empty((len(matching.columns), 3, len(matching)), np.float32)
    for own, column, scores in zip(evidence, matching.columns, matching.values.T, strict=True):
        own[:2], own[2] = column.evidence(scores), _MISSING * np.isnan(scores)
    return evidence.reshape(3 * len(matching.columns), len(matching)).T


def _standardisation(matching: MatchingMatrix, odds: Floats) -> tuple[Scores, Scores]:
    """The centre of the doubtful pairs, and the units in which they lie about 1 from it."""
    doubt = probability(odds / 2) * probability(-odds / 2)
    near = np.flatnonzero(doubt >= doubt.max() / 100)
    evidence, shares = _evidence(matching[near]), (doubt[near] / doubt[near].sum()).astype(np.float32)
    centre = shares @ evidence
    spread = np.sqrt(shares @ (evidence - centre) ** 2)
    return centre, 1 / (spread + _LEAST_SPREAD) / max(np.linalg.norm(spread / (spread + _LEAST_SPREAD)), 1)


def _surprising(expected: Floats, matches: Mask) -> Places:
    """Landmarks are drawn where the run is wrong or in doubt, since the correction has its detail there."""
    error = probability(np.where(matches, -expected, expected))
    return np.argsort(np.random.default_rng(0).random(len(error)) / (error + 0.01))[:_LANDMARKS]


def _kernel(features: Scores, landmarks: Scores) -> Scores:
    squares: Scores = features @ (-2 * landmarks.T)
    squares += np.einsum("ij,ij->i", features, features)[:, None]
    squares += np.einsum("ij,ij->i", landmarks, landmarks) + np.float32(0.01)  # keeps rounding away from the root of 0
    distances = np.sqrt(squares, out=squares)
    distances *= np.float32(-1 / _REACH)
    return np.exp(distances, out=distances)


def _ridge(dense: Scores, sparse: "csr_array[np.float64]", offsets: Floats, matches: Mask, counts: Floats) -> Floats:
    """The likeliest weights of both sets of features in a logistic regression, under a standard normal prior."""
    split = dense.shape[1]

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = offsets + dense @ weights[:split].astype(np.float32) + sparse @ weights[split:]
        errors = counts * (probability(odds) - matches)
        slope = np.append(errors.astype(np.float32) @ dense, np.asarray(errors @ sparse)) + weights
        return float(counts @ (np.logaddexp(0, odds) - matches * odds) + weights @ weights / 2), slope

    return minimize(loss, np.zeros(split + sparse.shape[1]), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
