"""Transitivity, against the paper's two rules applied until nothing changes."""

import itertools

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_questions import Answers, Dataset, Session

NAMES = list("abcdefg")


def answers(dataset, lines, transitive=True):
    ids = dataset.ids
    rows = [(ids[one], None if other is None else ids[other], label) for one, other, label in lines]
    frame = pl.DataFrame(rows, dict.fromkeys(["left_id", "right_id", "label"], pl.String), orient="row")
    return Answers.of(barm.Labels.read(frame), dataset, transitive)


def closure(lines):
    known = {(a, b, label) for one, other, label in lines if label != "?" for a, b in [(one, other), (other, one)]}
    while True:
        follow = {(a, d, label) for a, b, first in known if first == "1" for c, d, label in known if b == c and a != d}
        if (more := known | follow | {(b, a, label) for a, b, label in follow}) == known:
            return known
        known = more


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    st.lists(st.integers(0, 2), min_size=7, max_size=7),
    st.dictionaries(st.sampled_from(list(itertools.combinations(range(7), 2))), st.sampled_from([True] * 4 + [False])),
)
def test_what_follows_from_true_answers(named, entities, sure):
    lines = [(a, b, str(int(entities[a] == entities[b])) if sure[a, b] else "?") for a, b in sure]
    found = answers(named(NAMES), lines)
    verdicts = {"1": "match", "0": "non-match"}
    wanted = [(a, b, verdicts[label]) for a, b, label in closure(lines) if a < b and (a, b) not in sure]
    assert found.inferred.rows() == sorted(wanted)
    assert found.contradictions.is_empty()


def test_nothing_follows_from_two_non_matches_an_uncertain_pair_or_a_discarded_record(named):
    for lines in [(0, 1, "0"), (1, 2, "0")], [(0, 1, "1"), (1, 2, "?")], [(0, 1, "1"), (1, 2, "1"), (1, None, "x")]:
        assert answers(named(NAMES), lines).inferred.is_empty()


def test_inference_is_optional(named):
    lines = [(0, 1, "1"), (1, 2, "1")]
    assert answers(named(NAMES), lines).inferred.rows() == [(0, 2, "match")]
    assert answers(named(NAMES), lines, transitive=False).inferred.is_empty()


def test_a_contradiction_is_reported_with_its_chain_and_nothing_follows_from_it(named):
    lines = [(0, 1, "1"), (1, 2, "1"), (2, 3, "1"), (0, 2, "0"), (3, 4, "0"), (4, 5, "1"), (5, 6, "1")]
    found = answers(named(NAMES), lines)
    assert found.contradictions.rows() == [(0, 2, "non-match")]
    assert found.chain(0, 2) == [0, 1, 2]
    assert found.inferred.rows() == [(4, 6, "match")]


def test_a_link_infers_only_pairs_across_its_tables(named):
    found = answers(named(["a", "b"], ["c", "d", "e"]), [(0, 2, "1"), (1, 2, "1"), (1, 3, "1"), (0, 4, "0")])
    assert found.inferred.rows() == [(0, 3, "match"), (1, 4, "non-match")]


def test_answers_saved_together_replace_earlier_ones_and_are_taken_back_as_one(tmp_path):
    dataset, path = Dataset.read({"id": list("abc"), "name": ["Ann", "Anne", "Anna"]}), tmp_path / "labels.csv"
    pairs = {"".join(sorted(dataset.ids.gather(pair))): pair for pair in [(0, 1), (0, 2), (1, 2)]}
    path.write_text("left_id,right_id,label,note\n{1},{0},1,mine\n".format(*dataset.ids.gather(pairs["ab"])))
    session = Session(dataset, path, infer=False)
    session.answer_all([(pairs["ab"], "non-match"), (pairs["bc"], "match")])
    assert session.answers.given.rows() == [(*pairs["ab"], "non-match"), (*pairs["bc"], "match")]
    assert (session.undo(), session.undo()) == (True, False)
    assert pl.read_csv(path)["label", "note"].rows() == [(1, "mine")]
