"""What labels do to the pairs like them, on lone pairs whose odds are the priors' alone."""

import numpy as np
import pytest
from scipy.optimize import minimize

import barm_core as barm
from barm_selftaught.correction import _most_probable, corrected

PAIRS = 4000
PRIORS = barm.Calibration((1.0,), trust=0.0, shift=0.3, scale=0.8)


class Clusterer:
    def cluster(self, pairs, scores, constraints):
        entities, joined = np.arange(len(pairs.table)), pairs[scores >= constraints.threshold]
        entities[joined.right] = joined.left
        return entities


@pytest.fixture(scope="module")
def matching():
    table = barm.Table.of({"name": ["x"] * 2 * PAIRS})
    pairs = barm.BlockingMatrix.from_pairs(table, np.arange(PAIRS), PAIRS + np.arange(PAIRS))
    columns = tuple(barm.Column(name, ("name",), prior=barm.Prior(0.5, 4, 4)) for name in "ab")
    return barm.MatchingMatrix(np.random.default_rng(0).random((PAIRS, 2)), columns, pairs)


def odds_after(matching, places, truth, asked=True):
    known = {"labelled": matching.positions[places], "labels": truth[places].astype(float)}
    constraints = barm.Constraints(**known, asked=np.full(len(places), asked))
    return corrected(PRIORS, matching, None, Clusterer(), constraints).log_odds(matching, None)


@pytest.mark.parametrize(("weights", "cut"), [((1, 1), 1.15), ((1.5, 0.5), 1)], ids=["cut-off", "column"])
def test_answers_on_doubtful_pairs_mend_half_the_errors_of_the_rest(matching, weights, cut):
    truth, before = matching.values @ weights > cut, PRIORS.log_odds(matching, None)
    after = odds_after(matching, np.argsort(np.abs(before))[:2000:20], truth)
    assert np.sum((after > 0) != truth) < np.sum((before > 0) != truth) / 2


def test_labels_that_the_user_picked_change_nothing(matching):
    before = PRIORS.log_odds(matching, None)
    assert np.array_equal(odds_after(matching, np.argsort(np.abs(before))[:100], before > -2, asked=False), before)


def test_the_fit_is_ridge_logistic_regression():
    rng = np.random.default_rng(0)
    features, labels = rng.normal(size=(60, 4)), rng.random(60) < 0.4
    expected = minimize(lambda w: np.logaddexp(0, (1 - 2 * labels) * (features @ w)).sum() + w @ w / 2, np.zeros(4)).x
    assert _most_probable(features, np.zeros(60), labels) == pytest.approx(expected, abs=1e-4)
