import itertools

import numpy as np
import polars as pl
import pytest
from attrs import evolve
from scipy.cluster import hierarchy
from scipy.sparse import csgraph
from scipy.special import expit, logit

import barm_core as barm
from barm_linkage import Assignment, AverageLink, Components, assignment

ALL = [AverageLink(), Components(), Assignment()]


def table_of(*sizes):
    """Two sources are linked, and one or three are deduplicated."""
    return barm.Table.of(*(pl.DataFrame({"name": ["x"] * size}, {"name": pl.String}) for size in sizes))


def run(clusterer, table, scores, labels=None, threshold=0.5, odds=None):
    def positions(pairs):
        return barm.PositioningMatrix(table, *np.reshape(list(pairs), (-1, 2)).T)

    labels, odds = labels or {}, odds or (1.0,) * 3
    constraints = barm.Constraints(threshold, odds, positions(labels), np.array(list(labels.values()), float))
    return clusterer.cluster(positions(scores), np.array(list(scores.values()), float), constraints).tolist()


def random_scores(table, random, share):
    left, right = (range(len(table))[side] for side in table.sides)
    return {(a, b): random.random() for a in left for b in right if a < b and random.random() < share}


def by_first_row(groups):
    return [list(groups).index(group) for group in groups]


@pytest.mark.parametrize("threshold", [0.45, 0.6, 0.95])
def test_with_every_pair_compared_components_is_scipys_single_linkage(threshold):
    table = table_of(30)
    for seed in range(10):
        scores = random_scores(table, np.random.default_rng(seed), 1)
        tree = hierarchy.linkage(1 - np.array(list(scores.values())), "single")
        expected = by_first_row(hierarchy.fcluster(tree, 1 - threshold, "distance"))
        assert run(Components(), table, scores, threshold=threshold) == expected


def plain_average_link(table, scores, labels, threshold, odds):
    def score(one, other):
        between = [pair for a in one for b in other if (pair := (min(a, b), max(a, b))) in scores]
        verdicts = {labels[pair] for pair in between if pair in labels}
        if verdicts:
            return 2 * min(verdicts)
        smaller = min(len(one), len(other))
        mean, cover = sum(map(scores.get, between)) / max(len(between), smaller), len(between) / smaller**2
        lift = np.clip(cover, 1 / 8, 1) ** 0.7 * np.clip(cover / 2, 1, 4)
        mean = min(expit(logit(mean) + np.log(lift)), max(map(scores.get, between), default=0))
        charged = [
            odds[source] * (10 if table.linking else 1) for source in {*table.source[one]} & {*table.source[other]}
        ]
        factors = [factor for factor in charged if factor < 1]
        factor = 0 if len(factors) > 1 else min(factors, default=1)
        return factor * mean / (factor * mean + 1 - mean)

    entities = [[row] for row in range(len(table))]
    while len(entities) > 1:
        one, other = max(itertools.combinations(entities, 2), key=lambda two: score(*two))
        if score(one, other) < threshold:
            break
        entities.remove(other)
        one += other
    return [min(next(entity for entity in entities if row in entity)) for row in range(len(table))]


@pytest.mark.parametrize("sizes", [(14,), (7, 7), (5, 5, 4)])
def test_sparse_pairs_labels_and_duplicate_odds_follow_the_plain_definition(sizes):
    table = table_of(*sizes)
    for seed in range(60):
        random = np.random.default_rng(seed)
        scores, truth = random_scores(table, random, 0.4), random.integers(4, size=14)
        labels = {(a, b): int(truth[a] == truth[b]) for a, b in scores if random.random() < 0.15}
        labels = {pair: label for pair, label in labels.items() if table.linking or not label}  # see `with_joins`
        case = scores, labels, random.uniform(0.1, 0.7), tuple(random.choice([0, 0.03, 0.3, 1], len(sizes)))
        assert run(AverageLink(), table, *case) == plain_average_link(table, *case)


@pytest.mark.parametrize("clusterer", ALL)
def test_labels_hold_and_components_can_be_clustered_apart(clusterer):
    table = table_of(25, 25)
    for seed in range(40):
        random = np.random.default_rng(seed)
        scores = {pair: round(score, 1) for pair, score in random_scores(table, random, 0.1).items()}  # many ties
        truth, odds = random.integers(3, size=50), tuple(random.choice([0, 0.3, 1], 2))
        labels = {(a, b): int(truth[a] == truth[b]) for a, b in scores if random.random() < 0.2}
        whole = run(clusterer, table, scores, labels, odds=odds)
        assert {(a, b): int(whole[a] == whole[b]) for a, b in labels} == labels

        graph = np.zeros((50, 50), bool)
        for pair, score in scores.items():
            graph[pair] = score >= 0.5 or labels.get(pair) == 1
        home = csgraph.connected_components(graph, directed=False)[1] % 3
        parts = [{(a, b): score for (a, b), score in scores.items() if home[a] == home[b] == part} for part in range(3)]
        assert np.min([run(clusterer, table, part, labels, odds=odds) for part in parts], axis=0).tolist() == whole


@pytest.mark.parametrize("clusterer", [AverageLink(), Components()])
def test_a_non_match_outweighs_a_chain_of_labelled_matches(clusterer):
    labels = {(0, 1): 1, (0, 2): 0, (1, 2): 1}
    assert run(clusterer, table_of(3), dict.fromkeys(labels, 0.9), labels) == [0, 0, 2]


@pytest.mark.parametrize("clusterer", ALL)
def test_in_a_link_too_a_non_match_breaks_the_chain(clusterer):
    labels = {(0, 2): 1, (1, 2): 1, (1, 3): 1, (0, 3): 0}
    entities = run(clusterer, table_of(2, 2), dict.fromkeys(labels, 0.9), labels)
    assert entities[0] != entities[3]
    assert len(set(entities)) == 2


@pytest.mark.parametrize("clusterer", [AverageLink(), Components()])
def test_no_entity_holds_two_values_that_must_agree(clusterer):
    for seed in range(20):
        random = np.random.default_rng(seed)
        values = random.choice(["a", "A", "b", None, None], 20).tolist()
        table = barm.Table.of(pl.DataFrame({"state": values}, {"state": pl.String}))
        table = evolve(table, attributes=(barm.Attribute("state", must_agree=True),))
        scores = random_scores(table, random, 0.5)
        entities = run(clusterer, table, scores, dict.fromkeys(list(scores)[::9], 1))
        held = {(entity, value.lower()) for entity, value in zip(entities, values, strict=True) if value}
        assert len(held) == len(dict(held))
        assert len(set(entities)) < 15


def test_a_stray_joins_a_large_entity_on_a_lower_mean_but_needs_one_pair_at_the_threshold():
    inside = dict.fromkeys(itertools.combinations(range(8), 2), 0.99)
    stray = {(row, 8): 0.25 for row in range(8)}
    assert run(AverageLink(), table_of(9), inside | stray | {(0, 8): 0.6})[8] == 0
    assert run(AverageLink(), table_of(9), inside | stray | {(0, 8): 0.45})[8] == 8


@pytest.mark.parametrize(("odds", "expected"), [(0.0, [0, 1, 0]), (0.02, [0, 1, 0]), (0.03, [0, 0, 0])])
def test_duplicate_odds_multiply_the_odds_of_a_second_partner(odds, expected):
    assert run(AverageLink(), table_of(2, 1), {(0, 2): 0.9, (1, 2): 0.8}, odds=(odds, 1.0)) == expected


@pytest.mark.parametrize("clusterer", ALL)
@pytest.mark.parametrize(
    ("score", "threshold", "joined"), [(0.7, 0.7, True), (0.6999, 0.7, False), (1, 1, True), (0, 0, False)]
)
def test_a_score_at_the_threshold_joins_unless_it_is_zero(clusterer, score, threshold, joined):
    assert run(clusterer, table_of(1, 1), {(0, 1): score}, threshold=threshold) == [0, 1 - joined]


@pytest.mark.parametrize("clusterer", ALL)
@pytest.mark.parametrize("sizes", [(0, 0), (1, 0), (0, 1), (2, 2)])
def test_without_pairs_every_row_is_alone(clusterer, sizes):
    assert run(clusterer, table_of(*sizes), {}) == list(range(sum(sizes)))


@pytest.mark.parametrize(
    ("clusterer", "odds", "joined"),
    [(AverageLink(), 1.0, 100_000), (Components(), 1.0, 100_000), (AverageLink(), 0.0, 1), (Assignment(), 1.0, 1)],
)
def test_a_star_of_100_000_pairs(clusterer, odds, joined):
    scores = np.random.default_rng(0).uniform(0.6, 1, 100_000)
    pairs = barm.PositioningMatrix(table_of(1, 100_000), np.zeros(100_000), np.arange(100_000) + 1)
    entities = clusterer.cluster(pairs, scores, barm.Constraints(0.5, (1.0, odds)))
    assert np.count_nonzero(entities[1:] == 0) == joined
    assert entities[1 + scores.argmax()] == 0


@pytest.mark.parametrize("largest_dense", [0, 1000])
def test_assignment_is_the_best_of_all_matchings(monkeypatch, largest_dense):
    monkeypatch.setattr(assignment, "_LARGEST_DENSE", largest_dense)
    table = table_of(6, 6)
    for seed in range(40):
        scores = random_scores(table, np.random.default_rng(seed), 0.5)
        gains = {pair: logit(score) - logit(0.4) for pair, score in scores.items() if score >= 0.4}
        best = max(sum(gains.get(pair, 0) for pair in enumerate(way)) for way in itertools.permutations(range(6, 12)))
        entities = run(Assignment(), table, scores, threshold=0.4)
        assert np.bincount(entities).max() <= 2
        total = sum(gains[first, row] for row, first in enumerate(entities) if first != row)
        assert total == pytest.approx(best, abs=0.006)


def test_assignment_gives_up_the_best_pair_for_two_good_ones():
    table, scores = table_of(2, 2), {(0, 2): 0.95, (0, 3): 0.9, (1, 2): 0.9}
    assert run(Assignment(), table, scores) == [0, 1, 1, 0]
    assert run(AverageLink(), table, scores, odds=(0.0, 0.0)) == [0, 1, 0, 3]
    assert run(Assignment(), table, scores, {(0, 2): 1}) == [0, 1, 0, 3]


@pytest.mark.parametrize("sizes", [(2,), (1, 1, 1)])
def test_assignment_refuses_to_deduplicate(sizes):
    with pytest.raises(barm.BarmError, match=r"cannot deduplicate.*average_link"):
        run(Assignment(), table_of(*sizes), {(0, 1): 0.9})


@pytest.mark.parametrize(("copies", "joined"), [((9, 1), True), ((4, 9), True), ((9, 9), False)])
def test_two_spellings_that_are_each_often_repeated_need_higher_odds(copies, joined):
    rows = np.repeat([0, 1], copies).astype(np.int32)
    members = pl.DataFrame({"source": 0, "id": np.arange(len(rows)).astype(str), "row": rows})
    pairs = barm.BlockingMatrix(evolve(barm.Table.of({"name": ["a", "b"]}), members=members), [0], [1])
    entities = AverageLink(copies_power=0.5).cluster(pairs, np.array([2.5 / 3.5]), barm.Constraints())
    assert (entities[1] == 0) == joined


def test_charged_once_a_second_partner_that_wins_its_contest_is_kept():
    pairs = barm.BlockingMatrix(barm.Table.of({"name": ["a"]}, {"name": ["b", "c"]}), [0, 0], [1, 2])
    scores, rare = np.array([0.99, 0.74]), barm.Constraints(duplicate_odds=(0.01, 0.01))
    assert AverageLink().cluster(pairs, scores, rare).tolist() == [0, 0, 2]
    assert AverageLink(charge_once=True).cluster(pairs, scores, rare).tolist() == [0, 0, 0]
