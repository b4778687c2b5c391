import numpy as np
import pytest
from attrs import evolve

import barm_core as barm
from barm_core.testing import check_plugin
from barm_supervised.pseudo_labels import PseudoLabels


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


def test_it_keeps_the_contract():
    check_plugin("trainer", "supervised")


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
    return pairs_with(random.normal(0.3 + 0.4 * truth[:, None], 0.2, (4000, 2)).clip(0, 1)), truth


def labelling(matching, truth, chosen):
    return barm.Constraints(0.5, (1.0, 1.0), matching.positions[chosen], truth[chosen].astype(float))


def test_only_labels_picked_by_their_answer_count_as_biased(overlapping):
    matching, truth = overlapping
    picked = np.append(np.flatnonzero(truth)[:600], np.flatnonzero(~truth)[:60])
    assert PseudoLabels.of(matching, Singletons(), labelling(matching, truth, np.arange(660))).bias == 0
    assert PseudoLabels.of(matching, Singletons(), labelling(matching, truth, picked)).bias > 0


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
