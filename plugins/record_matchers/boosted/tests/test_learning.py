import numpy as np
import pytest
from attrs import evolve

import barm_core as barm
from barm_boosted.forest import Forest
from barm_boosted.guesses import Guesses


def lesson(values, left_names=None):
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
    matching, labels = lesson(values), (values[:, 0] > 0.5) == (values[:, 1] > 0.5)
    found = fitted(matching[:2000], labels[:2000]).predict(matching[2000:]) > 0.5
    assert np.mean(found == labels[2000:]) > 0.93


def test_scores_are_the_chances_that_made_the_labels():
    random = np.random.default_rng(0)
    values = random.random((6000, 2))
    chances = np.where(values[:, 0] > 0.5, 0.9, 0.2)
    matching = lesson(values)
    scores = fitted(matching[:4000], random.random(4000) < chances[:4000]).predict(matching[4000:])
    assert [scores[chances[4000:] == chance].mean() for chance in (0.2, 0.9)] == pytest.approx([0.2, 0.9], abs=0.04)


def test_a_word_that_sets_records_apart_is_known_in_another_table():
    names = ["thing upgrade", "new thing", "thing"] * 99
    matcher = fitted(lesson(np.full((len(names), 1), 0.5), names), np.array(["upgrade" not in name for name in names]))
    scores = matcher.predict(lesson(np.full((3, 1), 0.5), ["thing, new", "Upgrade: thing", None]))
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


class Singletons:
    def cluster(self, pairs, scores, constraints):
        entities = np.arange(len(pairs.table), dtype=np.int32)
        entities[pairs.right[scores >= 0.5]] = pairs.left[scores >= 0.5]
        return entities


@pytest.fixture(scope="module")
def overlapping():
    """Matches and non-matches whose scores overlap, so that a sample of one kind misleads."""
    random = np.random.default_rng(0)
    truth = random.random(4000) < 0.3
    return lesson(random.normal(0.3 + 0.4 * truth[:, None], 0.2, (4000, 2)).clip(0, 1)), truth


def labelling(matching, truth, chosen):
    return barm.Constraints(0.5, (1.0, 1.0), matching.positions[chosen], truth[chosen].astype(float))


def test_only_labels_picked_by_their_answer_count_as_biased(overlapping):
    matching, truth = overlapping
    picked = np.append(np.flatnonzero(truth)[:600], np.flatnonzero(~truth)[:60])
    assert Guesses.of(matching, Singletons(), labelling(matching, truth, np.arange(660))).bias == 0
    assert Guesses.of(matching, Singletons(), labelling(matching, truth, picked)).bias > 0


def test_a_list_of_known_matches_does_not_make_everything_match(overlapping):
    matching, truth = overlapping
    picked = np.append(np.flatnonzero(truth)[:600], np.flatnonzero(~truth)[:60])
    rest, matcher = (
        np.setdiff1d(np.arange(len(truth)), picked),
        barm.load("record matcher", "boosted", trees=80, rate=0.1),
    )
    trainer = barm.load("trainer", "supervised")
    calibration = trainer.train(matching, matcher, Singletons(), labelling(matching, truth, picked))
    wrong = np.mean((calibration.log_odds(matching[rest], matcher) > 0) != truth[rest])
    naive = np.mean((fitted(matching[picked], truth[picked]).predict(matching[rest]) > 0.5) != truth[rest])
    assert wrong < 0.9 * naive


def test_duplicates_cost_nothing_more_unless_they_are_ruled_out(overlapping):
    matching, truth = overlapping
    constraints = evolve(labelling(matching, truth, np.arange(300)), duplicate_odds=(0.0, np.nan))
    matcher = barm.load("record matcher", "boosted", trees=1)
    assert barm.load("trainer", "supervised").train(matching, matcher, Singletons(), constraints).duplicate_odds == (
        0,
        1,
    )
