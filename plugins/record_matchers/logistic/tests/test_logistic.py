import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import barm_core as barm
from barm_logistic import Logistic


def matching_of(values, prior=4.0, base=0.0):
    rows, width = values.shape
    pairs = barm.PositioningMatrix(barm.Table.of(pl.DataFrame({"name": ["a", "b"]})), np.zeros(rows), np.ones(rows))
    columns = tuple(barm.Column(str(place), ("name",), prior=barm.Prior(0.5, prior, prior)) for place in range(width))
    return barm.MatchingMatrix(values, columns, pairs, base)


def features(values):
    centred = np.nan_to_num(2 * values - 1)
    return np.stack([centred.clip(min=0), centred.clip(max=0)], axis=2).reshape(len(values), -1)


def sample(seed, rows, truth):
    random = np.random.default_rng(seed)
    values = random.random((rows, len(truth) // 2))
    values[random.random(values.shape) < 0.2] = np.nan
    return values, random.random(rows) < expit(features(values) @ truth - 1), random.uniform(0.1, 3, rows)


def fitted(matching, labels, weights, **options):
    model = Logistic(**options)
    model.fit(matching, labels, weights)
    return model


def test_with_a_slack_prior_it_is_scikit_learns_regression():
    values, labels, weights = sample(0, 3000, [3, 2, 1, 4, 2, 2])
    oracle = LogisticRegression(C=1e6, tol=1e-8).fit(features(values), labels, weights)
    ours = fitted(matching_of(values), labels, weights, stiffness=1e-6).predict(matching_of(values))
    np.testing.assert_allclose(ours, oracle.predict_proba(features(values))[:, 1], atol=1e-3)


@pytest.mark.parametrize("seed", range(60))
def test_it_reaches_the_optimum_that_scipy_finds(seed):
    """Among the cases are misleading and repeated columns, separable labels, heavy weights and wild priors."""
    random = np.random.default_rng(seed)
    prior, base, stiffness = random.choice([0, 4, 30]), random.choice([0, -10, 50]), random.choice([0.01, 0.3, 30])
    values, labels, weights = sample(seed, random.choice([8, 400]), random.normal(2, 4, 8) * random.choice([1, 100]))
    values, weights = np.hstack([values, values[:, :1]]), weights * random.choice([1, 1000])
    evidence, start = np.insert(features(values), 0, 1, axis=1), np.array([base] + [prior] * 10, float)

    def loss(point):
        odds, pull = evidence @ point, point - start
        value = weights @ np.logaddexp(0, np.where(labels, -odds, odds)) + stiffness / 2 * pull @ pull
        return value, evidence.T @ (weights * (expit(odds) - labels)) + stiffness * pull

    oracle = minimize(loss, start, jac=True, bounds=[(None, None)] + [(0, None)] * 10, tol=1e-12)
    ours = fitted(matching_of(values, prior, base), labels, weights, stiffness=stiffness).dump()["weights"]
    assert ours[1:].min() >= 0
    assert loss(ours)[0] <= 1.002 * oracle.fun + 1e-6


def test_a_column_that_is_always_missing_keeps_its_prior_and_adds_nothing():
    values, labels, weights = sample(0, 200, [3, 2, 1, 4])
    values[:, 1] = np.nan
    model, without = (fitted(matching_of(kept), labels, weights) for kept in (values, values[:, :1]))
    assert model.dump()["weights"][3:].tolist() == [4, 4]
    np.testing.assert_allclose(model.predict(matching_of(values)), without.predict(matching_of(values[:, :1])))


def test_a_stiff_model_says_what_the_priors_say():
    values, labels, weights = sample(0, 50, [3, 2, 1, 4])
    matching = matching_of(values, base=-2)
    scores = fitted(matching, labels, weights, stiffness=1e9).predict(matching)
    np.testing.assert_allclose(scores, expit(matching.prior_log_odds()), atol=1e-5)


def test_refitted_restored_and_in_chunks_it_scores_the_same_bit_for_bit():
    values, labels, weights = sample(0, 200, [3, 2, 1, 4])
    matching = matching_of(values)
    expected = fitted(matching, labels, weights).predict(matching)
    model, restored = fitted(matching, ~labels, weights), Logistic()
    model.fit(matching, labels, weights)
    restored.restore(model.dump())
    chunks = [restored.predict(matching[part]) for part in (slice(0), slice(1), slice(1, 200))]
    np.testing.assert_array_equal(np.concatenate(chunks), expected)
