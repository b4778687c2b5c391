"""The audit's sample and intervals, against exact bounds and by simulation."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest, hypergeom

from barm_review.browser.intervals import Strata
from barm_review.browser.sampling import MATCHED, draw, stratify


def one_stratum(pairs, match, non_match, uncertain=0):
    counts = (np.array([count]) for count in (pairs, match, non_match, uncertain))
    return Strata(np.array([True]), *counts).estimates(200_000)["precision"]


@pytest.mark.parametrize("right", [0, 1, 50, 99, 100])
def test_one_large_stratum_gives_clopper_and_pearsons_interval(right):
    exact = binomtest(right, 100).proportion_ci()
    assert one_stratum(10**8, right, 100 - right) == pytest.approx((right / 100, *exact), abs=1e-3)


@pytest.mark.parametrize("right", [0, 17, 30])
def test_one_small_stratum_gives_the_hypergeometric_interval(right):
    truths = np.arange(61)
    tails = np.minimum(hypergeom.cdf(right, 60, truths, 30), hypergeom.sf(right - 1, 60, truths, 30))
    possible = truths[tails > 0.025] / 60
    assert one_stratum(60, right, 30 - right)[1:] == pytest.approx((possible[0], possible[-1]))


def test_a_census_leaves_only_the_uncertain_in_doubt():
    assert one_stratum(10, 9, 1) == (0.9, 0.9, 0.9)
    assert one_stratum(10, 6, 2, uncertain=2) == (0.75, 0.6, 0.8)


def test_no_answers_give_no_estimate():
    assert one_stratum(10, 0, 0) == (None, 0, 1)


def test_recall_weighs_each_stratum_by_its_pairs():
    counts = np.array([[1000, 100, 5000], [45, 5, 1], [5, 15, 99], [0, 0, 0]])
    estimates = Strata(np.array([True, False, False]), *counts).estimates()
    assert estimates["recall"].value == pytest.approx(900 / (900 + 25 + 50))


def test_every_verdict_and_score_has_a_stratum():
    scores = np.array([1, 0.99, 0.8, 0.79, 0, 1, 0.1, 0.01, 0.009, 0])
    assert stratify(np.arange(10) < 5, scores).tolist() == [0, 0, 1, 2, 2, 3, 3, 4, 5, 5]


def test_a_larger_sample_extends_a_smaller_and_the_smallest_reaches_every_stratum():
    strata = np.repeat(np.arange(6), [3000, 2, 1, 5, 40, 9000])
    for seed in range(50):
        small, large = draw(strata, 50, seed), draw(strata, 400, seed)
        assert len(set(large)) == 400
        assert small.tolist() == large[:50].tolist()
        assert set(strata[small]) == set(range(6))


@pytest.mark.parametrize(
    "errors",
    [
        pytest.param([0, 0, 0, 0, 0, 0], id="none"),
        pytest.param([1, 0, 0, 0, 0, 1], id="very rare"),
        pytest.param([35, 0, 0, 0, 0, 150], id="just too rare to be seen"),
        pytest.param([10, 10, 20, 60, 15, 5], id="where the scores expect them"),
        pytest.param([300, 0, 0, 0, 0, 900], id="where they do not"),
        pytest.param([500, 50, 25, 100, 250, 2000], id="half"),
    ],
)
def test_the_intervals_cover_the_truth_as_often_as_they_claim(errors):
    pairs, audits = np.array([1000, 100, 50, 200, 500, 4000]), 200
    strata = np.repeat(np.arange(6), pairs)
    matched = MATCHED[strata]
    same = matched != np.concatenate([np.arange(size) < wrong for size, wrong in zip(pairs, errors, strict=True)])
    truths, covered = {"precision": same[matched].mean(), "recall": matched[same].mean()}, []
    for seed in range(audits):
        sample = draw(strata, 200, seed)
        answers = (np.bincount(strata[sample][said], minlength=6) for said in (same[sample], ~same[sample]))
        found = Strata(MATCHED, pairs, *answers, uncertain=0 * pairs).estimates(400)
        covered.append([found[name].low <= truth <= found[name].high for name, truth in truths.items()])
    assert np.sum(covered, axis=0).min() >= binom.ppf(0.05, audits, 0.95)


def test_a_stratum_with_only_an_uncertain_answer_is_left_out_of_the_estimate():
    counts = [[100, 1, 50], [9, 0, 1], [1, 0, 4], [0, 1, 0]]
    estimates = Strata(np.array([True, True, False]), *np.array(counts)).estimates()
    assert [estimate.value for estimate in estimates.values()] == pytest.approx([0.9, 0.9])
