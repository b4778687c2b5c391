"""The labels that a split or a merge saves hold in the next run."""

import polars as pl
import pytest

import barm_core as barm
from barm_questions import Dataset, Session
from barm_review.browser.entities import Entities, merge, search, split

LEFT = {"id": ["a", "b", "c"], "name": ["Leonor Fairbrass", "Tobias Holmqvist", "Ravi Nakashiro"]}
RIGHT = {"id": ["x", "y", "z"], "name": ["Leonor Fairbras", "Tobias Holmquist", "Imogen Hexley"]}


def start_session(tmp_path, *tables):
    session = Session(Dataset.read(*tables), tmp_path / "labels.csv")
    return session, lambda ids: [session.dataset.ids.index_of(id_) for id_ in ids]


def linked(session, *tables):
    return {left + right for left, right in barm.link(*tables, labels=session.path).pairs["left_id", "right_id"].rows()}


def test_in_a_link(tmp_path):
    session, rows = start_session(tmp_path, LEFT, RIGHT)
    session.regroup(split(session.dataset.table, rows("ax"), rows("x")))
    assert linked(session, LEFT, RIGHT) == {"by"}
    session.regroup(merge(session.answers, rows("axby")))
    assert linked(session, LEFT, RIGHT) == {"ax", "ay", "bx", "by"}
    session.regroup(split(session.dataset.table, rows("axby"), rows("bx")))
    assert not linked(session, LEFT, RIGHT) & {"ax", "by"}
    with pytest.raises(barm.BarmError, match="records of both tables"):
        merge(session.answers, rows("bc"))


@pytest.mark.parametrize("side", [0, 1])
def test_for_the_identical_records_that_are_shown_as_one(tmp_path, side):
    tables = [pl.DataFrame(LEFT), pl.DataFrame(RIGHT)]
    tables[side] = pl.concat([tables[side], tables[side].with_columns(pl.col("id") + "2")])
    session, rows = start_session(tmp_path, *tables)
    session.regroup(split(session.dataset.table, rows("ax"), rows("x")) + merge(session.answers, rows("cz")))
    assert linked(session, *tables) == [{"by", "b2y", "cz", "c2z"}, {"by", "by2", "cz", "cz2"}][side]


def test_the_many_labels_of_a_split_and_a_merge_leave_the_plan_alone(tmp_path):
    table = {"id": list(range(80)), "name": [f"Leonor Fairbrass {number}" for number in range(80)]}
    session, _ = start_session(tmp_path, table)
    session.regroup(split(session.dataset.table, range(40), range(20)) + merge(session.answers, range(40, 80)))
    assert barm.infer_plan(table, labels=session.path) == barm.infer_plan(table)
    one_by_one = pl.read_csv(session.path).remove(origin="inferred").drop("origin")
    assert barm.infer_plan(table, labels=one_by_one).record_matcher.plugin == "boosted"


def test_the_lists_of_entities(tmp_path):
    session, rows = start_session(tmp_path, {"id": list("abcdef"), "name": list("uvwxyz")})
    a, b, c, d, e, f = range(6)
    compared = barm.BlockingMatrix(session.dataset.table, [a, a, b, c, d, e], [b, c, c, d, e, f])
    resolution = barm.ResolutionMatrix(
        compared, pl.Series([1.0, 0.8, 0.9, 0.2, 0.6, 0.4]).to_numpy(), [a, a, a, d, d, f]
    )
    found = Entities(resolution, session.answers)
    assert found.listed("weakest").rows() == [(d, 2, 0.6, 0.4), (a, 3, pytest.approx(0.85), 0.2)]
    assert found.listed("largest")["entity"].to_list() == [a, d]
    assert found.listed("missed")["entity"].to_list() == [d, f, a]
    assert found.members(c).select("row", "partner").rows() == [(b, a), (a, b), (c, b)]
    assert found.neighbours(d).rows() == [(f, e, f, 0.4), (a, c, d, 0.2)]

    session.answer((d, e), "match")
    session.discard(f)
    assert Entities(resolution, session.answers).listed("weakest").select("entity", "rival").rows() == [
        (a, 0.2),
        (d, 0.2),
    ]
    assert search(session.dataset, "Y e").tolist() == rows("e")
