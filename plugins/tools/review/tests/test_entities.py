"""The labels that a split or a merge saves hold in the next run."""

import polars as pl
import pytest

import barm_core as barm
from barm_questions import Dataset, Session
from barm_review.browser.entities import Entities
from barm_review.browser.regrouping import merge, split

LEFT = {"id": ["a", "b", "c"], "name": ["Leonor Fairbrass", "Tobias Holmqvist", "Ravi Nakashiro"]}
RIGHT = {"id": ["x", "y", "z"], "name": ["Leonor Fairbras", "Tobias Holmquist", "Imogen Hexley"]}


def start_session(tmp_path, *tables):
    session = Session(Dataset.read(*tables), tmp_path / "labels.csv")
    return session, lambda ids: [session.dataset.ids.index_of(id_) for id_ in ids]


def linked(session, *tables):
    return {left + right for left, right in barm.link(*tables, labels=session.path).pairs["left_id", "right_id"].rows()}


def test_in_a_link(tmp_path):
    session, rows = start_session(tmp_path, LEFT, RIGHT)
    session.regroup(split(session.answers, rows("ax"), rows("x")))
    assert linked(session, LEFT, RIGHT) == {"by"}
    session.regroup(merge(session.answers, rows("axby")))
    assert linked(session, LEFT, RIGHT) == {"ax", "ay", "bx", "by"}
    session.regroup(split(session.answers, rows("axby"), rows("bx")))
    assert not linked(session, LEFT, RIGHT) & {"ax", "by"}
    with pytest.raises(barm.BarmError, match="records of both tables"):
        merge(session.answers, rows("bc"))


@pytest.mark.parametrize("side", [0, 1])
def test_for_the_identical_records_that_are_shown_as_one(tmp_path, side):
    tables = [pl.DataFrame(LEFT), pl.DataFrame(RIGHT)]
    tables[side] = pl.concat([tables[side], tables[side].with_columns(pl.col("id") + "2")])
    session, rows = start_session(tmp_path, *tables)
    session.regroup(split(session.answers, rows("ax"), rows("x")) + merge(session.answers, rows("cz")))
    assert linked(session, *tables) == [{"by", "b2y", "cz", "c2z"}, {"by", "by2", "cz", "cz2"}][side]


def test_the_lists_of_entities(tmp_path):
    session, _ = start_session(tmp_path, {"id": list("abcdef"), "name": list("uvwxyz")})
    table = session.dataset.table
    order = table.members["row"].arg_sort()  # so that member n is in row n
    session, _ = start_session(tmp_path, session.dataset.job.inputs[0].frame[order])
    a, b, c, d, e, f = range(6)
    compared = barm.BlockingMatrix(session.dataset.table, [a, a, b, c, d, e], [b, c, c, d, e, f])
    resolution = barm.ResolutionMatrix(
        compared, pl.Series([1.0, 0.8, 0.9, 0.2, 0.6, 0.4]).to_numpy(), [a, a, a, d, d, f]
    )
    clusters = pl.Series([1, 1, 1, 2, 2, 3])
    found = Entities(resolution, clusters, session.answers)
    assert found.listed("weakest").drop("by").rows() == [(2, d, 2, 0.6, 0.4), (1, a, 3, pytest.approx(0.85), 0.2)]
    assert found.listed("largest")["cluster"].to_list() == [1, 2]
    assert found.listed("missed")["cluster"].to_list() == [2, 3, 1]
    assert found.members(c).select("member", "partner").rows() == [(b, a), (a, b), (c, b)]
    assert found.neighbours(d).select("cluster", "low", "high", "score").rows() == [(3, e, f, 0.4), (1, c, d, 0.2)]

    session.answer((d, e), "match")
    assert Entities(resolution, clusters, session.answers).listed("weakest")["cluster"].to_list() == [1, 2]


@pytest.mark.parametrize("chosen", ["a", "b", "ab", "ac", "bd"])
def test_a_split_leaves_the_rest_of_a_merge_together(tmp_path, chosen):
    table = {"id": list("abcdef"), "name": LEFT["name"] + ["Imogen Hexley", "Osric Vane", "Mara Quill"]}
    session, _ = start_session(tmp_path, table)
    session.regroup(merge(session.answers, range(6)))
    chosen = ["abcdef".index(letter) for letter in chosen]
    session.regroup(split(session.answers, range(6), chosen))
    entities = barm.dedupe(table, labels=session.path).resolution.entities
    (rest,) = {entities[row] for row in range(6) if row not in chosen}
    assert rest not in entities[chosen]
