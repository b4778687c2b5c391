"""What labels do to the pairs like them, on lone pairs whose odds are the priors' alone."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

import barm_core as barm
from barm_selftaught.answers import _posterior, fitted_to_answers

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
    return fitted_to_answers(PRIORS, matching, None, Clusterer(), constraints).log_odds(matching, None)


@pytest.mark.parametrize(("weights", "cut"), [((1, 1), 1.15), ((1.5, 0.5), 1)], ids=["cut-off", "column"])
def test_answers_on_doubtful_pairs_mend_half_the_errors_of_the_rest(matching, weights, cut):
    truth, before = matching.values @ weights > cut, PRIORS.log_odds(matching, None)
    after = odds_after(matching, np.argsort(np.abs(before))[:2000:20], truth)
    assert np.sum((after > 0) != truth) < np.sum((before > 0) != truth) / 2


def test_answers_that_contradict_the_run_overturn_it(matching):
    truth, before = matching.values[:, 0] > 0.5, PRIORS.log_odds(matching, None)
    after = odds_after(matching, np.arange(50), truth)
    assert np.sum((after > 0) != truth) < np.sum((before > 0) != truth) / 3


@pytest.mark.parametrize("answer", [True, False])
def test_labels_picked_for_their_answer_do_not_move_the_cut_off(matching, answer):
    before = PRIORS.log_odds(matching, None)
    truth = np.random.default_rng(1).random(PAIRS) < barm.probability(before)
    after = odds_after(matching, np.flatnonzero(truth == answer)[:100], truth, asked=False)
    assert np.mean(after > 0) == pytest.approx(np.mean(before > 0), abs=0.03)


def test_the_marginal_likelihood_is_the_integral_over_the_prior():
    rng, grid = np.random.default_rng(0), np.linspace(-6, 6, 2001)
    feature, labels = rng.normal(size=60), rng.random(60) < 0.4
    density = expit(np.outer(grid, np.where(labels, feature, -feature))).prod(axis=1) * norm.pdf(grid)
    weights, evidence = _posterior(feature[:, None], np.zeros(60), labels)
    assert weights[0] == pytest.approx(grid[density.argmax()], abs=0.01)
    assert evidence == pytest.approx(np.log(np.trapezoid(density, grid)), abs=0.05)
