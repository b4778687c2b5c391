"""Users' values come out as they went in."""

import datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest

import barm_core as barm

LONG = 2**60 + 1


@pytest.fixture
def frame():
    columns = {
        "name": ["Orla Venn", "Wu Zhao", "Orla Venn"],
        "account": [LONG, LONG + 2, LONG],
        "owed": [Decimal("1.10"), None, Decimal("1.10")],
        "tags": [["a"], [], ["a"]],
        "since": pd.period_range("2020-01", periods=3, freq="M"),
        "band": pd.cut([1, 5, 1], [0, 2, 9]),
        7: [True, "maybe", 3],
    }
    return pd.DataFrame(columns).set_axis([30, 10, 20])


def test_a_pandas_frame_keeps_its_index_and_types(frame):
    entities = barm.dedupe(frame).entities
    pd.testing.assert_frame_equal(entities.iloc[:, :-3], frame, check_column_type=False)
    assert entities["cluster"].to_dict() == {30: 1, 10: 2, 20: 1}


def test_pandas_pairs_keep_long_numbers_beside_gaps(frame):
    pairs = barm.link(frame.iloc[:2], frame.iloc[2:], keep="all").pairs
    assert pairs["left_account"].to_list() == [LONG, LONG + 2]
    assert pairs["right_account"].to_list() == [LONG, pd.NA]
    assert (pairs["right_owed"][0], pairs["left_tags"][0]) == (Decimal("1.10"), ["a"])


def test_several_pandas_frames_and_a_series(frame):
    result = barm.dedupe(frame.iloc[:2], frame["name"].iloc[2:])
    assert result.entities[["source", "cluster"]].to_numpy().tolist() == [["table1", 1], ["table1", 2], ["table2", 1]]
    assert result.entities["account"].to_list() == [LONG, LONG + 2, pd.NA]
    assert result.pairs[["left_source", "right_source", "left_account"]].to_numpy().tolist() == [
        ["table1", "table2", LONG]
    ]


def test_a_column_of_two_types_is_stacked_as_text():
    one = pl.DataFrame({"name": ["Orla Venn"], "born": [datetime.date(1990, 1, 2)], "tags": [["a"]], "n": [LONG]})
    other = pl.DataFrame({"name": ["Orla Venn"], "born": [1990], "tags": ["a"], "n": [0.5]})
    entities = barm.dedupe(one, other).entities
    assert entities.select("born", "tags", "n").rows() == [("1990-01-02", "['a']", str(LONG)), ("1990", "a", "0.5")]


def test_an_earlier_result_is_no_evidence(books):
    first = barm.dedupe(books[0])
    again = barm.dedupe(first.entities)
    assert again.plan.attributes == first.plan.attributes
    assert again.entities["barm_cluster"].to_list() == first.entities["cluster"].to_list()


def test_a_saved_matrix_refuses_reordered_rows_that_have_no_ids(tmp_path):
    table = pl.DataFrame({"name": ["Orla Venn", "Orla Ven", "Wu Zhao"]})
    barm.block(table).save(tmp_path / "b")
    assert len(barm.dedupe(table, blocks=tmp_path / "b").pairs) == 1
    with pytest.raises(barm.BarmError, match="other records or ids"):
        barm.dedupe(table.reverse(), blocks=tmp_path / "b")


@pytest.mark.parametrize(
    ("table", "options", "complaint"),
    [
        (["a.csv", "b.csv"], {}, "pass each file on its own"),
        ({"name": ["a"]}, {"duplicates": "never"}, "no answer for duplicates 'never'"),
        ({"name": ["a"]}, {"threshold": "0.3"}, "is a probability"),
    ],
)
def test_slips_in_python_are_named(table, options, complaint):
    with pytest.raises(barm.BarmError, match=complaint):
        barm.dedupe(table, **options)


def nested(table):
    return table.select("id", properties=pl.struct(pl.struct("street").alias("home"), "given_name", "surname", "dob"))


@pytest.mark.parametrize("form", ["polars", "pandas", "jsonl", "parquet"])
def test_the_fields_of_an_object_are_columns_of_their_own(people, groups, tmp_path, form):
    table, path = nested(people), tmp_path / f"people.{form}"
    if form in ("jsonl", "parquet"):
        barm.write(table, path)
    result = barm.dedupe({"polars": table, "pandas": table.to_pandas()}.get(form, path))
    flat = barm.dedupe(people.select("id", "street", "given_name", "surname", "dob"))
    assert [each.kind for each in result.plan.attributes] == [each.kind for each in flat.plan.attributes]
    assert groups(result.members.with_columns(people["id"])) == groups(flat.entities)
    assert list(result.entities["properties"]) == table["properties"].to_list()
    assert "properties.home.street (address)" in result.summary
    assert "Columns ignored: none" in result.summary
    assert set(result.merged()["properties.surname"]) <= set(people["surname"])
    assert people["dob"][0] in str(result.explain("0", "1"))


def test_an_option_or_a_plan_can_name_an_object_whole(people):
    table = nested(people).head(50)
    assert ("properties.home.street",) not in barm.infer_plan(table, ignore="properties.home").sources[
        0
    ].columns.values()
    plan = barm.infer_plan(table, match="properties")
    assert list(plan.sources[0].columns.values()) == [("properties",)]
    result = barm.dedupe(table, plan=plan)
    assert result.table.text().str.contains(people["dob"][0]).any()
    assert "properties" in result.merged().columns


def test_a_missing_object_has_missing_fields_and_no_field_hides_a_column():
    given = barm.Input("", pl.DataFrame({"a": [{"b": "x"}, None], "c": [{"d": 1}] * 2, "c.d": [2, 3]}))
    assert given.flat().frame.to_dict(as_series=False) == {"a.b": ["x", None], "c": [{"d": 1}] * 2, "c.d": [2, 3]}
