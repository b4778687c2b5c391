"""The active learner's questions, on resolutions whose doubts are known, and its refits on a real job."""

import numpy as np
import polars as pl
import pytest

import barm_core as barm
from barm_questions import Answers, Dataset, Learner, Pool, Session
from barm_questions.bandit import IN_DOUBT, promise
from barm_questions.probes import LOOK_ALIKE, SURE_MATCH, UNCOMPARED, VETOED, Probes
from barm_questions.uncertainty import UncertaintySampling

SURE = 0.999


def within(*rows, score=SURE):
    return {(one, other): score for one in rows for other in rows if one < other}


def across(ones, others, score):
    return {(one, other): score for one in ones for other in others}


def questions(scored, entities, given=(), discarded=(), table=None):
    """The questions, best first, about these scored pairs of rows and the entities made of them."""
    table = table or barm.Table.of({"name": ["x"] * len(entities)})
    pairs = barm.BlockingMatrix.from_pairs(table, *np.array(list(scored), int).reshape(-1, 2).T)
    resolution = barm.ResolutionMatrix(pairs, np.array([scored[pair] for pair in sorted(scored)]), entities)
    frame = pl.DataFrame(list(given), {"low": pl.Int32, "high": pl.Int32, "verdict": pl.String}, orient="row")
    answers = Answers(table, frame, np.isin(np.arange(len(table)), discarded))
    constraints = answers.constraining(barm.Constraints())
    return UncertaintySampling.of(resolution, barm.Step("average_link"), constraints, answers).questions().rows()


def test_two_large_entities_come_before_two_records_in_more_doubt_and_are_asked_about_once():
    scored = within(0, 1, 2) | within(3, 4, 5) | across([0, 1, 2], [3, 4, 5], 0.2) | {(6, 7): 0.45}
    asked = questions(scored, [0, 0, 0, 3, 3, 3, 6, 7])
    assert [pair for pair in asked if pair[0] < 3 <= pair[1]] == asked[:1]
    assert asked[1] == (6, 7)


def test_a_stray_member_does_not_speak_for_its_entity():
    scored = within(0, 1, 2) | across([0, 1, 2], [3], 0.6) | within(4, 5) | across([0, 1, 2, 3], [4, 5], 0.3)
    (joining,) = [pair for pair in questions(scored, [0, 0, 0, 0, 4, 4]) if pair[0] < 4 <= pair[1]]
    assert 3 not in joining


def test_an_entity_of_two_tight_halves_is_asked_about_across_them():
    scored = within(0, 1, 2) | within(3, 4, 5) | across([0, 1, 2], [3, 4, 5], 0.7) | {(6, 7): 0.5}
    low, high = questions(scored, [0, 0, 0, 0, 0, 0, 6, 6])[0]
    assert low < 3 <= high < 6


@pytest.mark.parametrize("verdict", ["non-match", "uncertain"])
def test_one_answer_closes_the_question_of_two_entities(verdict):
    scored = within(0, 1) | within(2, 3) | across([0, 1], [2, 3], 0.4)
    assert set(questions(scored, [0, 0, 2, 2], [(0, 2, verdict)])) == {(0, 1), (2, 3)}


def test_another_member_stands_in_for_a_discarded_one():
    scored = within(0, 1) | {(0, 2): 0.4, (1, 2): 0.3}
    assert questions(scored, [0, 0, 2])[0] == (0, 2)
    assert questions(scored, [0, 0, 2], discarded=[0]) == [(1, 2)]


def test_identical_records_all_count():
    members = pl.DataFrame({"source": 0, "id": list("abcdefg"), "row": [0, 1, 2, 2, 2, 3, 3]})
    table = barm.Table(pl.DataFrame(), (), np.zeros(4, np.int32), members)
    assert questions({(0, 1): 0.4, (2, 3): 0.2}, [0, 1, 2, 3], table=table) == [(2, 3), (0, 1)]


FIRMS = {
    "id": list("abcd"),
    "name": ["Northwind Traders Ltd", "Northwind Traders", "Northwick Tyres", "Northwick Tyre"],
}


def test_a_refit_is_the_run_with_the_labels_file_and_the_questions_come_to_an_end(tmp_path):
    dataset = Dataset.read(FIRMS)
    session, learner, asked = Session(dataset, tmp_path / "labels.csv"), Learner(dataset), []
    while pair := learner(session.answers):
        asked.append(pair)
        session.answer(pair, "match" if set(dataset.ids.gather(pair)) <= set("abc") else "non-match", asked=True)
        assert learner.refit(session.answers) is learner.refit(session.answers) is learner.result
    assert len(asked) == len(set(asked)) > 0
    assert Dataset.read(FIRMS, labels=session.path).job.constraints.asked.tolist() == [True] * len(asked)
    assert session.answers.constraining(barm.Constraints()).asked.all()
    plain = barm.dedupe(pl.DataFrame(FIRMS), labels=session.path)
    assert learner.result.plan == plain.plan != dataset.job.plan
    assert np.array_equal(learner.result.resolution.entities, plain.resolution.entities)
    assert learner.result.resolution.scores == pytest.approx(plain.resolution.scores)


def test_with_a_pool_it_asks_without_a_run(tmp_path):
    dataset = Dataset.read(FIRMS)
    learner = Learner(dataset, Pool(pl.DataFrame({"low": [1], "high": [3]})))
    assert (learner(Session(dataset, tmp_path / "labels.csv").answers), learner.result) == ((1, 3), None)


@pytest.mark.parametrize("tables", [[["Ann"]], [["Ann"], ["Ann"]], [["Ann", "Ann"]], [["Ann"], ["李"]]])
def test_the_smallest_tables(tables, tmp_path):
    dataset = Dataset.read(*({"name": names} for names in tables))
    assert Learner(dataset)(Session(dataset, tmp_path / "labels.csv").answers) in (None, (0, 1))


@pytest.mark.parametrize("kind", [LOOK_ALIKE, SURE_MATCH, UNCOMPARED])
def test_probes_find_what_a_run_is_sure_of_and_wrong_about(kind):
    dataset = Dataset.read(FIRMS)
    a, b, c, d = (dataset.ids.index_of(id_) for id_ in "abcd")
    scores = {
        LOOK_ALIKE: {(a, b): 0.001, (a, c): 0.001},
        SURE_MATCH: {(a, b): SURE, (a, c): SURE},
        UNCOMPARED: {(c, d): 0.5},
    }[kind]
    scores = dict(sorted((tuple(sorted(pair)), score) for pair, score in scores.items()))
    compared = barm.BlockingMatrix(dataset.table, *zip(*scores, strict=True))
    joined = compared[np.array(list(scores.values())) > 0.5]
    resolution = barm.ResolutionMatrix(
        compared, np.array(list(scores.values())), barm.components(4, joined.left, joined.right)
    )
    first = Probes.of(dataset, compared, dataset.job.comparer(compared)).questions(resolution)[kind].pairs.row(0)
    assert set(first) == ({a, c} if kind == SURE_MATCH else {a, b})


def test_a_pair_that_would_match_but_for_a_veto_is_probed():
    veto = barm.Comparison("same_value", ("city",), barm.Prior(agreement=0, conflict=30))
    dataset = Dataset.read(FIRMS | {"city": ["Leeds", "Bath", "York", "York"]}, measure=[veto])
    result = dataset.job.run()
    (pair,) = Probes.of(dataset, result.blocking, result.comparer).questions(result.resolution)[VETOED].pairs.rows()
    assert set(dataset.ids.gather(pair)) == {"a", "b"}


def test_a_kind_of_probe_is_pursued_while_it_contradicts_the_run_and_dropped_when_it_does_not():
    in_doubt = promise(IN_DOUBT, [True, False] * 10)
    assert promise(IN_DOUBT, []) >= promise(LOOK_ALIKE, []) > in_doubt > promise(LOOK_ALIKE, [False] * 3)
    assert promise(LOOK_ALIKE, [False] * 3 + [True] * 2) > in_doubt
