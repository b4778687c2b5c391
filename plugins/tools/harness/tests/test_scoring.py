"""The harness's counts against brute force over input rows."""

import itertools
import statistics

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_harness.bootstrap import Bootstrap
from barm_harness.calibration import calibration
from barm_harness.folds import HELD_OUT, Folds
from barm_harness.truth_files import read_truth

# A record is its name, its true entity and the entity found. So few names make identical rows of different entities.
RECORDS = st.lists(st.tuples(st.sampled_from("abcde"), st.integers(0, 3), st.integers(0, 3)), min_size=4, max_size=12)


def frame(ids, names):
    return {"id": [f"r{id_}" for id_ in ids], "name": [names[id_] for id_ in ids]}


def listing(pairs, **more):
    return {"left_id": [f"r{one}" for one, _ in pairs], "right_id": [f"r{other}" for _, other in pairs], **more}


@pytest.mark.parametrize("kind", ["matches", "clusters", "sample"])
@pytest.mark.parametrize("linking", [True, False])
@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(records=RECORDS)
def test_counts_are_those_of_the_input_rows(job_of, linking, kind, records):
    names, true, found = zip(*records, strict=True)
    ids, half = range(len(records)), len(records) // 2
    job = job_of(frame(ids[:half], names), frame(ids[half:], names), linking=linking)
    every = list(itertools.product(ids[:half], ids[half:]) if linking else itertools.combinations(ids, 2))
    judged = every[::2] if kind == "sample" else every
    matches = [(one, other) for one, other in judged if true[one] == true[other]]
    assume(0 < len(matches) < len(judged))
    files = {
        "matches": listing(matches),
        "clusters": {"id": frame(ids, names)["id"], "cluster": true},
        "sample": listing(judged, label=[int(pair in matches) for pair in judged]),
    }
    truth = read_truth(files[kind], job, seed=0)
    assert (truth.matches.sum(), truth.possible) == (len(matches), len(every))

    joined = {(one, other) for one, other in judged if found[one] == found[other]}
    assert [tally.sum() for tally in truth.agreement(np.array(found))] == [len(joined & {*matches}), len(joined)]

    chosen = np.array(every[::3]).T
    blocking = barm.BlockingMatrix.from_pairs(job.table, *truth.rows[chosen]).with_copies()
    blocked = {(int(one[1:]), int(other[1:])) for one, other in blocking.by_id()["left_id", "right_id"].rows()}
    blocked = {(min(pair), max(pair)) for pair in blocked}
    assert (truth.count(blocking), truth.kept(blocking).sum()) == (len(blocked), len(blocked & {*matches}))

    if kind == "clusters":
        shared = [sum(true[one] == true[other] and found[one] == found[other] for other in ids) for one in ids]
        expected = [statistics.mean(shared[one] / side.count(side[one]) for one in ids) for side in (found, true)]
        *sums, count = (tally.sum() for tally in truth.b_cubed(np.array(found)))
        assert [total / count for total in sums] == pytest.approx(expected)


def test_within_one_table_a_matchs_match_is_a_match(job_of):
    assert read_truth(listing([(0, 1), (2, 1)]), job_of(frame(range(4), "abcd")), 0).matches.sum() == 3


def test_uncertain_pairs_and_discarded_records_are_not_judged(job_of):
    file = listing([(0, 1), (0, 2), (1, 2), (2, 3), (3, 3)], label=["1", "0", "?", "1", "x"])
    file["right_id"][-1] = None
    assert read_truth(file, job_of(frame(range(4), "abcd")), 0).listed.matches.tolist() == [True, False]


def test_records_without_a_cluster_are_not_judged(job_of):
    truth = read_truth({"id": ["r0", "r1", "r2"], "cluster": ["x", "x", None]}, job_of(frame(range(4), "abcd")), 0)
    assert [tally.sum() for tally in truth.agreement(np.zeros(4, int))] == [1, 1]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ({"a": [1]}, "give it left_id and right_id"),
        (listing([]), "holds no match"),
        ({"id": ["r0", "r1"], "cluster": [1, 2]}, "holds no match"),
        (listing([(0, 9)]), "names the id 'r9'"),
        (listing([(0, 1), (1, 2)], same=[1, 0]), "seems to have labels in 'same'"),
        (listing([(0, 1)], label=[1]), "labels no pair 0"),
        (listing([(0, 1)], label=["maybe"]), "the truth has the label 'maybe'"),
        (listing([(0, 1), (1, 0)], label=[1, 0]), "labelled both ways"),
        ({"id": ["r0", "r0"], "cluster": [1, 2]}, "in two clusters"),
    ],
)
def test_a_bad_truth_is_refused(job_of, file, message):
    with pytest.raises(barm.BarmError, match=message):
        read_truth(file, job_of(frame(range(4), "abcd")), 0)


def test_an_empty_table_is_refused(job_of):
    with pytest.raises(barm.BarmError, match="holds no match"):
        read_truth(listing([]), job_of(frame([], "")), 0)


def test_no_entity_is_both_trained_on_and_tested():
    rng = np.random.default_rng(0)
    left = rng.integers(500, size=20_000)
    matches = rng.random(len(left)) < 0.2
    right = np.where(matches, left, rng.integers(500, size=len(left)))
    folds = Folds.of(left, right, matches)
    splits = list(folds)
    assert len(splits) == len(HELD_OUT) == 10
    assert np.all(sum(tested for _, tested in splits) == 1)
    for trained, tested in splits:
        assert not {*left[trained], *right[trained]} & {*left[tested], *right[tested]}
        assert tested.mean() == pytest.approx(0.1, abs=0.02)
        assert np.average(matches[trained], weights=folds.weights[trained]) == pytest.approx(0.2, abs=0.02)
    assert len(set(zip(left[matches], folds.tested_in[matches], strict=True))) == len(set(left[matches]))


def test_the_interval_is_that_of_a_paired_difference():
    rng, ones = np.random.default_rng(1), np.ones(2000)
    hard = rng.random(2000)
    one, other = hard + 0.002 + rng.normal(0, 0.01, 2000), hard
    bootstrap = Bootstrap(2000, seed=0)
    gap = bootstrap.ratio(one, ones) - bootstrap.ratio(other, ones)
    margin = 1.96 * np.std(one - other) / 2000**0.5
    assert [gap.low - gap.value, gap.high - gap.value] == pytest.approx([-margin, margin], rel=0.15)
    assert gap.verdict == "better"
    assert (bootstrap.ratio(other, ones) - bootstrap.ratio(one, ones)).verdict == "worse"
    assert (bootstrap.ratio(rng.permutation(other), ones) - bootstrap.ratio(other, ones)).verdict == "tie"


def test_the_papers_harmonic_mean():
    bootstrap, one = Bootstrap(1, 0), np.ones(1)
    apc, anc = (bootstrap.ratio(one * share, one) for share in (0.974, 0.640))
    assert round(apc.harmonic_mean(anc).value, 3) == 0.772


def test_obvious_non_matches_do_not_hide_scores_that_mean_too_little():
    scores = np.repeat([0.001, 0.25, 0.92], [100_000, 20, 20])
    matches = np.repeat([False, True, False, True, False], [100_000, 5, 15, 10, 10])
    assert calibration(scores, matches) == pytest.approx({"calibration_error": 0.42 / 2, "right_at_90": 0.5})
    assert np.isnan(list(calibration(scores[:9], matches[:9]).values())).all()
