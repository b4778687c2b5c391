import numpy as np
import pytest

import barm_core as barm
from barm_boosted.forest import Forest


def pairs_with(values, left_names=None):
    """Pair `n` is row `n` of each side, and its scores are row `n` of the values."""
    count = len(values)
    table = barm.Table.of({"name": left_names or ["thing"] * count}, {"name": ["thing"] * count})
    columns = tuple(barm.Column(f"measure{place}", ("name",)) for place in range(values.shape[1]))
    return barm.MatchingMatrix(values, columns, barm.PositioningMatrix(table, range(count), range(count, 2 * count)))


def fitted(matching, labels):
    matcher = barm.load("record matcher", "boosted", trees=80, depth=5, rate=0.2)
    matcher.fit(matching, labels, np.ones(len(labels)))
    return matcher


def test_it_learns_a_rule_that_no_sum_of_columns_gives():
    values = np.random.default_rng(0).random((3000, 2))
    matching, labels = pairs_with(values), (values[:, 0] > 0.5) == (values[:, 1] > 0.5)
    found = fitted(matching[:2000], labels[:2000]).predict(matching[2000:]) > 0.5
    assert np.mean(found == labels[2000:]) > 0.93


def test_scores_are_the_chances_that_made_the_labels():
    random = np.random.default_rng(0)
    values = random.random((6000, 2))
    chances = np.where(values[:, 0] > 0.5, 0.9, 0.2)
    matching = pairs_with(values)
    scores = fitted(matching[:4000], random.random(4000) < chances[:4000]).predict(matching[4000:])
    assert [scores[chances[4000:] == chance].mean() for chance in (0.2, 0.9)] == pytest.approx([0.2, 0.9], abs=0.04)


def test_a_word_that_sets_records_apart_is_known_in_another_table():
    names = ["thing upgrade", "new thing", "thing"] * 99
    matcher = fitted(
        pairs_with(np.full((len(names), 1), 0.5), names), np.array(["upgrade" not in name for name in names])
    )
    scores = matcher.predict(pairs_with(np.full((3, 1), 0.5), ["thing, new", "Upgrade: thing", None]))
    assert scores[0] > 0.9
    assert scores[1] < 0.1


def test_the_arrays_send_each_pair_where_scikit_learn_did():
    """One whole step from even odds gives each leaf a value that its own labels decide."""
    random = np.random.default_rng(0)
    values = np.where(random.random((500, 4)) < 0.2, np.nan, random.random((500, 4))).astype(np.float32)
    labels = np.nan_to_num(values, nan=0.9).sum(axis=1) > 2.3
    odds = Forest.grow(values, labels, np.ones(500), np.zeros(500), trees=1, depth=5, rate=1).log_odds(values)
    assert len(np.unique(odds)) > 8
    for step in np.unique(odds[odds != 0]):
        own = labels[odds == step]
        assert any(step == pytest.approx((own - 0.5).sum() / (len(own) / 4 + 2 * leaves)) for leaves in (1, 2, 3))
