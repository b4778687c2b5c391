"""The trainer against simulated candidates, whose truth is known, with a plain matcher and clusterer of our own."""

import numpy as np
import pytest
from attrs import evolve
from scipy.optimize import minimize
from scipy.sparse import coo_array, csgraph

import barm_core as barm
from barm_selftaught import SelfTaught
from barm_selftaught.duplicates import duplicate_odds
from barm_selftaught.pseudo_labels import PseudoLabels
from barm_selftaught.ranking import Ranking

ROWS = 600


class Matcher:
    fits = 0

    def fit(self, matching, labels, weights):
        def loss(line):
            odds = matching.values @ line[1:] + line[0]
            return weights @ np.logaddexp(0, np.where(labels, -odds, odds)) + 0.005 * line @ line

        self.fits += 1
        self.line = minimize(loss, np.zeros(matching.values.shape[1] + 1)).x

    def predict(self, matching):
        return barm.probability(np.nan_to_num(matching.values) @ self.line[1:] + self.line[0])


class Clusterer:
    def cluster(self, pairs, scores, constraints):
        joined, rows = pairs[scores >= constraints.threshold], len(pairs.table)
        graph = coo_array((np.ones(len(joined)), (joined.left, joined.right)), shape=(rows, rows))
        labels = csgraph.connected_components(graph, directed=False)[1]
        return np.unique(labels, return_index=True)[1][labels]


def simulate(linking, share, level, second_partners=False):
    """Each row has six candidates. That `share` have a true partner, whose two scores lie about `level`."""
    rng = np.random.default_rng(0)
    half = {"name": ["x"] * ROWS}
    table = barm.Table.of(half, half) if linking else barm.Table.of({"name": ["x"] * 2 * ROWS})
    rows = np.repeat(np.arange(ROWS), 6)
    pairs = barm.BlockingMatrix.from_pairs(table, rows, ROWS + (rows + np.tile([0, 1, 7, 19, 40, 91], ROWS)) % ROWS)
    offset = pairs.right - ROWS - pairs.left
    truth = (offset == 0) & (pairs.left < share * ROWS)
    if second_partners:
        truth = (offset >= 0) & (offset <= 1) & (pairs.left % 2 == 0)
    values = rng.normal(np.where(truth, level, 0.2)[:, None], 0.06, (len(pairs), 2)).clip(0, 1)
    columns = tuple(barm.Column(name, ("name",), prior=barm.Prior(0.5, 6, 6)) for name in "ab")
    return barm.MatchingMatrix(values, columns, pairs, -3), truth


def train(matching, label_weight=1, **constraints):
    matcher, sources = Matcher(), 1 + matching.positions.table.linking
    constraints = barm.Constraints(**{"duplicate_odds": (np.nan,) * sources} | constraints)
    calibration = SelfTaught(label_weight=label_weight).train(matching, matcher, Clusterer(), constraints)
    return calibration, calibration.log_odds(matching, matcher) > 0, matcher


def f1(found, truth):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


@pytest.mark.parametrize("linking", [True, False])
@pytest.mark.parametrize("share", [0.3, 1])
def test_it_finds_matches_that_the_priors_score_too_low(linking, share):
    matching, truth = simulate(linking, share, level=0.58)
    assert f1(matching.prior_log_odds() > 0, truth) < 0.4
    calibration, found, matcher = train(matching)
    if linking:  # where a record's candidates go on to compete
        found &= Ranking.among(matching.positions.left, calibration.log_odds(matching, matcher)).is_best
    assert f1(found, truth) > 0.97


@pytest.mark.parametrize("linking", [True, False])
def test_it_invents_no_matches_where_there_are_none(linking):
    assert not train(simulate(linking, share=0, level=0)[0])[1].any()


def test_it_infers_which_source_holds_duplicates_unless_told():
    matching, truth = simulate(True, 1, level=0.85, second_partners=True)
    calibration, found, _ = train(matching)
    assert calibration.duplicate_odds[0] < 0.01
    assert calibration.duplicate_odds[1] == 1
    assert f1(found, truth) > 0.99
    assert train(matching, duplicate_odds=(1.0, 0.0))[0].duplicate_odds == (1, 0)


def test_a_tiny_table_is_left_to_the_priors():
    matching = simulate(False, 1, level=0.9)[0][:6]
    calibration, found, matcher = train(matching)
    assert (calibration.trust, matcher.fits) == (0, 0)
    assert np.array_equal(found, matching.prior_log_odds() > 0)


def test_weighty_labels_teach_what_the_priors_cannot_see():
    matching, truth = simulate(False, 1, level=0.4)
    assert f1(train(matching)[1], truth) < 0.5
    asked = np.arange(0, len(matching), 7)
    found = train(matching, 10, labelled=matching.positions[asked], labels=truth[asked].astype(float))[1]
    assert f1(found, truth) > 0.9


def test_a_users_label_replaces_ours_and_thinning_keeps_each_class_s_weight():
    ours = PseudoLabels.of((np.arange(3), True, 1.0), (np.arange(3, 100_000), False, 0.5))
    verdicts = np.full(100_000, np.nan)
    verdicts[0] = 0
    odds = np.where(np.arange(100_000) < 500, 1.0, -12.0)
    labels = ours.overruled(verdicts, 10).thinned(odds)
    assert labels.matches[labels.pairs == 0].tolist() == [False]
    assert len(labels.pairs) <= 50_000
    assert np.isin(np.arange(500), labels.pairs).all()  # those that the odds do not already explain
    assert (labels.weight(True), labels.weight(False)) == (2, pytest.approx(ours.weight(False) + 10, rel=1e-4))


def trios(share):
    """2,000 people with a duplicate each, of whom that share also have a record with another given name."""
    first = 3 * np.arange(2000)
    odd = first[: int(2000 * share)]
    ends = [*first, *odd, *odd + 1], [*first + 1, *odd + 2, *odd + 2]
    pairs = barm.PositioningMatrix(barm.Table.of({"name": ["x"] * 6000}), *ends)
    priors = {"given": barm.Prior(0.5, 4, 14), "rest": barm.Prior(0.5, 16, 4)}
    columns = tuple(barm.Column(name, (name,), prior=prior) for name, prior in priors.items())
    return barm.MatchingMatrix(np.column_stack([np.arange(len(pairs)) < 2000, np.ones(len(pairs))]), columns, pairs, -6)


@pytest.mark.parametrize(("share", "joined"), [(0.03, False), (0.3, True)], ids=["twins", "careless typing"])
def test_another_given_name_keeps_records_apart_unless_it_is_far_commoner_than_twins(share, joined):
    assert set(train(trios(share))[1][2000:]) == {joined}


def test_the_files_of_one_table_may_each_hold_duplicates_and_clean_sources_may_not():
    table = barm.Table.of({"name": ["x"] * 400}, {"name": ["x"] * 400})
    table, rows = evolve(table, linking=False), np.random.default_rng(0).permutation(800)

    def inferred(left, right):
        return duplicate_odds(barm.BlockingMatrix.from_pairs(table, left, right), np.full(400, 9.0), (np.nan, np.nan))

    assert inferred(rows[:400], rows[400:]) == (1, 1)
    assert max(inferred(np.arange(400), np.arange(400, 800))) < 0.2
