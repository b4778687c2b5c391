"""What labels do to the pairs like them, on lone pairs whose odds are the priors' alone."""

import numpy as np
import pytest
from attrs import evolve
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

import barm_core as barm
from barm_selftaught.answers import Answers
from barm_selftaught.correction import GaussianProcess, _ridge

PAIRS = 4000


class Clusterer:
    def cluster(self, pairs, scores, constraints):
        entities, joined = np.arange(len(pairs.table)), pairs[scores >= constraints.threshold]
        entities[joined.right] = joined.left
        return entities


def lone_pairs(names):
    table = evolve(barm.Table.of({"name": names}), attributes=(barm.Attribute("name", "title"),))
    pairs = barm.BlockingMatrix.from_pairs(table, np.arange(PAIRS), PAIRS + np.arange(PAIRS))
    columns = tuple(barm.Column(name, ("name",), prior=barm.Prior(0.5, 4, 4)) for name in "ab")
    return barm.MatchingMatrix(np.random.default_rng(0).random((PAIRS, 2)), columns, pairs)


@pytest.fixture(scope="module")
def matching():
    return lone_pairs(["x"] * 2 * PAIRS)


def odds_after(matching, places, truth, asked=True):
    known = {"labelled": matching.positions[places], "labels": truth[places].astype(float)}
    answers = Answers.among(
        matching.positions, Clusterer(), barm.Constraints(**known, asked=np.full(len(places), asked))
    )
    odds = matching.prior_log_odds()
    return GaussianProcess.fit(matching, odds, answers, (1.0,)).corrected(matching, odds)


def errors(odds, truth):
    return np.sum((odds > 0) != truth)


@pytest.mark.parametrize(("weights", "cut"), [((1, 1), 1.15), ((1.5, 0.5), 1)], ids=["cut-off", "column"])
def test_answers_on_doubtful_pairs_mend_half_the_errors_of_the_rest(matching, weights, cut):
    truth, before = matching.values @ weights > cut, matching.prior_log_odds()
    assert errors(odds_after(matching, np.argsort(np.abs(before))[:2000:20], truth), truth) < errors(before, truth) / 2


def test_the_more_answers_contradict_the_run_the_further_they_overturn_it(matching):
    truth = (matching.values > 0.5).all(axis=1)  # which no weights can express
    wrong = [errors(odds_after(matching, np.arange(count), truth), truth) for count in (10, 100, 300, 1000)]
    assert wrong == sorted(wrong, reverse=True)
    assert wrong[-1] < errors(matching.prior_log_odds(), truth) / 10


def test_one_label_moves_other_pairs_little(matching):
    before = matching.prior_log_odds()
    assert np.abs(odds_after(matching, before.argmax()[None], before < 0) - before).max() < 0.5


def test_a_word_that_parts_some_pairs_parts_others():
    upgrade = np.arange(PAIRS) % 3 == 0
    matching = lone_pairs(["office"] * PAIRS + np.where(upgrade, "office upgrade", "office new").tolist())
    before = matching.prior_log_odds()
    truth = (before > 0) & ~upgrade
    assert errors(odds_after(matching, np.arange(200), truth), truth) < errors(before, truth) / 3


@pytest.mark.parametrize("answer", [True, False])
def test_labels_picked_for_their_answer_do_not_move_the_cut_off(matching, answer):
    before = matching.prior_log_odds()
    truth = np.random.default_rng(1).random(PAIRS) < barm.probability(before)
    after = odds_after(matching, np.flatnonzero(truth == answer)[:100], truth, asked=False)
    assert np.mean(after > 0) == pytest.approx(np.mean(before > 0), abs=0.03)


def test_labels_that_only_mend_mistakes_do_not_turn_the_run_round(matching):
    before = matching.prior_log_odds()
    truth = np.random.default_rng(1).random(PAIRS) < barm.probability(before)
    after = odds_after(matching, np.flatnonzero(truth != (before > 0))[:100], truth, asked=False)
    assert errors(after, truth) < 1.1 * errors(before, truth)


def test_the_fit_is_a_ridge_logistic_regression():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 5))
    labels = rng.random(200) < barm.probability(features.sum(axis=1))
    weights = _ridge(
        features[:, :3].astype(np.float32), csr_array(features[:, 3:]), np.zeros(200), labels, np.ones(200)
    )
    assert weights == pytest.approx(LogisticRegression(fit_intercept=False).fit(features, labels).coef_[0], abs=0.01)
