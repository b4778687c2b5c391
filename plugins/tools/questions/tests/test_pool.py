"""The streamed scan against sorting every pair, and the order of the pool."""

import itertools
import random
import tracemalloc
from collections import Counter

import numpy as np
import pytest

import barm_core as barm
from barm_questions import Dataset, MeasureSet, Pool
from barm_questions.catalogue import FAMILY

_random = random.Random(3)
_WORDS = ["".join(_random.choices("abcdefg", k=_random.randint(2, 6))) for _ in range(25)]
NAMES = [None, *(" ".join(_random.choices(_WORDS, k=_random.randint(1, 3))) for _ in range(59))]
MEASURES = ["word_overlap", "levenshtein_distance", "jaro_winkler:prefix_weight=0.2", "shared_word_count"]


def every_score(dataset, measure):
    step, table = barm.Step.parse(measure), dataset.table
    matcher = barm.load("value matcher", step.plugin, **step.options)
    compare = matcher.prepare(table, ("name",), barm.Statistics())
    pairs = [(a, b) for a, b in itertools.combinations(range(len(table)), 2)]
    pairs = [(a, b) for a, b in pairs if not table.linking or table.source[a] != table.source[b]]
    scores = zip(pairs, compare(*np.array(pairs, np.int32).T.copy()).tolist(), strict=True)
    return {pair: score for pair, score in scores if score > getattr(matcher, "bounds", (0, 1))[0]}


def listed(ranking):
    return list(zip(ranking.left.tolist(), ranking.right.tolist(), ranking.scores.tolist(), strict=True))


def test_the_catalogue_has_58_measures_and_all_are_installed():
    assert len(FAMILY) == 58
    assert set(FAMILY) <= set(barm.installed("value matcher"))


@pytest.mark.parametrize("lists", [[NAMES], [NAMES[:25], NAMES[25:]]], ids=["dedupe", "link"])
@pytest.mark.parametrize("batch", [1, 250, 10**6])
def test_the_best_and_the_nearest_are_those_of_a_full_sort(named, lists, batch, monkeypatch):
    dataset = named(*lists)
    whole = MeasureSet.of(dataset, MEASURES).scan(40, 3)
    monkeypatch.setattr("barm_questions.measure_set.BATCH", batch)
    best, nearest = MeasureSet.of(dataset, MEASURES).scan(40, 3)
    for measure in MEASURES:
        scores = every_score(dataset, measure)
        assert best[measure].scores.tolist() == sorted(scores.values(), reverse=True)[:40]
        assert len(set(best[measure].keys)) == 40
        for left, right, score in listed(best[measure]) + listed(nearest[measure]):
            assert scores[min(left, right), max(left, right)] == score
        for row in range(len(NAMES)):
            own = sorted((score for pair, score in scores.items() if row in pair), reverse=True)
            assert nearest[measure].scores[nearest[measure].left == row].tolist() == own[:3]
        assert [listed(best[measure]), listed(nearest[measure])] == [listed(found[measure]) for found in whole]


def test_a_tie_is_not_filled_with_the_first_rows(named):
    best = MeasureSet.of(named([f"bank {n}" for n in range(100)]), ["word_overlap"]).scan(50)[0]["word_overlap"]
    assert set(best.scores) == {0.5}
    assert max(Counter([*best.left, *best.right]).values()) <= 5


def test_rows_left_out_leave_before_the_best_are_taken(named):
    dataset, without = named(NAMES), np.arange(len(NAMES)) % 2 == 0
    best = MeasureSet.of(dataset, ["jaro"], without=without).scan(30)[0]["jaro"]
    odd = [score for (a, b), score in every_score(dataset, "jaro").items() if a % 2 and b % 2]
    assert best.scores.tolist() == sorted(odd, reverse=True)[:30]


def test_the_scores_of_all_pairs_are_never_held(named, monkeypatch):
    monkeypatch.setattr("barm_questions.measure_set.BATCH", 20_000)
    measure_set = MeasureSet.of(
        named([f"{a} {b} {c}" for a in _WORDS for b in _WORDS for c in "wxyz"]), ["levenshtein"]
    )
    measure_set.scan(1)
    tracemalloc.start()
    measure_set.scan(100, 3)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * len(measure_set)  # half of what one float32 for each pair would take


def test_wherever_the_labeller_stops_the_measures_are_judged_alike(named):
    best, nearest = MeasureSet.of(named(NAMES), MEASURES).scan(30, 2)
    pool = Pool.of_rankings(best, nearest).pairs
    order = pool.select("low", "high").rows()
    for depth in range(1, 31):
        wanted = {pair[:2] for ranking in best.values() for pair in listed(ranking[:depth])}
        assert set(order[: len(wanted)]) == wanted
    near = {tuple(sorted(pair[:2])) for ranking in nearest.values() for pair in listed(ranking)}
    assert sorted(order) == sorted(wanted | near)
    assert pool["stage"].to_list() == ["best"] * len(wanted) + ["nearest"] * len(near - wanted)


def test_blocking_takes_over_when_pairs_are_too_many(monkeypatch):
    dataset = Dataset.of_tables({"name": NAMES})
    assert MeasureSet.of(dataset).all_pairs
    monkeypatch.setattr("barm_questions.measure_set.MOST_PAIRS", 100)
    measure_set, blocking = MeasureSet.of(dataset, ["jaro"]), dataset.job.block()
    best, nearest = measure_set.scan(10**6, 1)
    scores = every_score(dataset, "jaro")
    assert len(measure_set) == len(blocking) < len(MeasureSet.of(dataset, all_pairs=True))
    assert {pair[:2] for pair in listed(best["jaro"])} == set(zip(blocking.left, blocking.right, strict=True)) & set(
        scores
    )
    assert set(nearest["jaro"].keys) <= set(blocking.keys)


def test_a_large_table_pools_its_best_from_a_share_of_the_pairs_and_its_nearest_from_all(monkeypatch):
    measure_set = MeasureSet.of(Dataset.of_tables({"name": NAMES}), ["jaro"], all_pairs=False)
    nearest = Pool.of(measure_set, 0, 1).pairs
    assert measure_set.thinned() is measure_set
    monkeypatch.setattr("barm_questions.measure_set.WORTH_WAITING", 5000)
    assert 0 < len(Pool.of(measure_set, 10**6, 0)) <= len(measure_set.thinned()) < len(measure_set) / 3
    assert Pool.of(measure_set, 0, 1).pairs.equals(nearest)


def test_prose_is_measured_only_on_request():
    table = {"title": ["red kettle", "blue teapot"], "blurb": ["boils water fast " * 9, "brews tea slowly " * 9]}
    assert Dataset.of_tables(table).compared == ("title",)
    assert Dataset.of_tables(table, column="blurb").compared == ("blurb",)


@pytest.mark.parametrize("names", [[], ["one"], [None, None]])
def test_next_to_nothing_gives_an_empty_pool(named, names):
    assert len(Pool.of(MeasureSet.of(named(names), MEASURES))) == 0


class TestThePapersExamples:
    @pytest.mark.parametrize(
        ("names", "pairs", "matches", "rate"), [(1588, 1_260_078, 805, "0.06%"), (2533, 3_206_778, 741, "0.02%")]
    )
    def test_the_share_of_matches(self, named, names, pairs, matches, rate):
        measure_set = MeasureSet.of(named([f"a typical {n}" for n in range(names)]))
        assert (measure_set.all_pairs, len(measure_set), f"{matches / len(measure_set):.2%}") == (True, pairs, rate)

    def test_discarding_745_of_the_2533_would_double_the_share(self, named):
        measure_set = MeasureSet.of(named([f"name {n}" for n in range(2533)]), without=np.arange(2533) < 745)
        assert f"{741 / len(measure_set):.3%}" == "0.046%"

    def test_the_pass_over_each_entity_proposes_twelve_pairs_for_each(self, named):
        names = [f"name {n}" for n in range(2533)]
        _, nearest = MeasureSet.of(named(names), ["word_dice", "word_tfidf", "jaro", "levenshtein"]).scan(0, 3)
        assert sum(map(len, nearest.values())) == 30_396

    def test_the_variants_and_the_near_miss(self, named):
        names = ["Darfur", "Darfour", "Lugovoi", "Andreï Lougovoi", "South Africa", "South America"]
        measure_set = MeasureSet.of(named(names), ["levenshtein_distance", "shared_word_count", "levenshtein", "gotoh"])
        edits, words, spelling, _ = measure_set.scores(np.array([0, 2, 4]), np.array([1, 3, 5]))
        assert (edits[0], words[1]) == (-1, 0)
        assert spelling[2] > 0.8 > spelling[1]
        assert sorted(Pool.of(measure_set, 2, 0).pairs.select("low", "high").rows()) == [(0, 1), (2, 3), (4, 5)]
