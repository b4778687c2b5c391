from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import barm_core as barm

LEFT = {"id": ["a", "b", "c"], "name": ["Orla Venn", "Tomas Brekke", "Ines Calder"], "city": ["Oslo", "Bergen", "Lima"]}
RIGHT = {"id": ["x", "y", "z"], "name": ["Wu Zhao", "Orla Venn", "Thomas Brekke"], "city": ["Quito", "Oslo", "Bergen"]}


def ids(pairs):
    return pairs.select("left_id", "right_id").rows()


def test_the_examples_link_well_and_the_summary_says_how(cli, books, book_f1):
    run = cli("link", *books, "-o", "matches.csv")
    matches = pl.read_csv("matches.csv", infer_schema=False)
    assert book_f1(matches) > 0.95
    assert matches.columns[:6] == ["left_id", "right_id", "score", "review", "left_Title", "left_Author"]
    assert "Title = book_title (title), Author = written_by (authors)" in run.stderr
    assert f"Found {len(matches)} matches" in run.stderr
    assert run.stdout == ""


def test_the_papers_example():
    one = {
        "Title": ["Databases", "Metasearch Engines"],
        "Authors": ["Clement Yu", "Weiyi Meng"],
        "Publisher": ["Prentice", "Elsevier"],
    }
    two = {
        "Title": ["Databases", "Databases", "Harry Potter", "Metasearch Engines"],
        "Authors": ["Clement Yu", "Weiyi Meng", "J. K. Rowling", "W. Meng"],
        "Year": [2001, 2001, 2001, 2003],
    }
    result = barm.link(one, two)
    assert ids(result.pairs) == [("1", "1"), ("2", "4")]
    assert result.blocking.sparse.shape == result.resolution.sparse.shape == (2, 4)
    assert result.resolution.sparse.sum() == 2
    assert len(result.matching) == len(result.positioning) == result.blocking.sparse.sum()
    assert "Columns ignored: Publisher (in left), Year (in right)." in result.summary


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        (None, [("a", "y"), ("b", "z")]),
        ("left", [("a", "y"), ("b", "z"), ("c", None)]),
        ("all", [("a", "y"), ("b", "z"), ("c", None), (None, "x")]),
    ],
)
def test_keep(keep, expected):
    pairs = barm.link(LEFT, RIGHT, keep=keep).pairs
    assert ids(pairs) == expected
    names = dict(zip(LEFT["id"] + RIGHT["id"], LEFT["name"] + RIGHT["name"], strict=True))
    assert pairs.select("left_name", "right_name").rows() == [(names.get(a), names.get(b)) for a, b in expected]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_results_come_back_in_the_kind_of_frame_given(frame):
    result = barm.link(frame(LEFT), frame(RIGHT))
    assert type(result.pairs) is type(result.entities) is type(frame(LEFT))
    assert ids(pl.DataFrame(result.pairs)) == [("a", "y"), ("b", "z")]


@pytest.mark.parametrize("right", ["id,name,city\n", "id,name,city\nx,Wu Zhao,Quito\n"])
def test_an_empty_result_is_no_error(cli, right):
    pl.DataFrame(LEFT).write_csv("left.csv")
    Path("right.csv").write_text(right)
    assert cli("link", "left.csv", "right.csv", "-o", "out.csv").exit_code == 0
    assert Path("out.csv").read_text("utf-8-sig").split() == [
        "left_id,right_id,score,review,left_name,left_city,right_name,right_city"
    ]


def test_split_names_and_addresses_meet_full_ones_under_other_headers():
    left = {"Customer": ["Venn, Orla", "Brekke, Tomas"], "Address": ["8 Alder Road, Dunwick", "2 Mill Lane, Harl"]}
    right = {"first": ["Tomas", "Orla", "Edda"], "last": ["Brekke", "Venn", "Venn"]}
    right |= {
        "house no": [2, 8, 8],
        "street": ["Mill Ln", "Alder Rd", "Alder Rd"],
        "town": ["Harl", "Dunwick", "Dunwick"],
    }
    result = barm.link(left, right)
    assert ids(result.pairs) == [("1", "2"), ("2", "1")]
    assert result.plan.sources[1].columns == {"Customer": ("first", "last"), "Address": ("house no", "street", "town")}


def test_two_equally_good_partners_are_flagged():
    left = {"name": ["Orla Venn"], "dob": [None], "city": ["Oslo"]}
    right = {"name": ["Orla Venn", "Orla Venn"], "dob": ["1970-01-05", "1991-07-21"], "city": ["Oslo", "Oslo"]}
    pairs = barm.link(left, right, duplicates=False).pairs
    assert pairs["review"].to_list() == ["another record fits as well"]


def test_duplicates_in_a_source_are_inferred_and_can_be_declared(people):
    once = people.unique("person", keep="first", maintain_order=True)
    others = people.join(once, on="id", how="anti")
    others = pl.concat([others, others.with_columns(pl.col("id") + "b", pl.col("street") + " North")])
    inferred = barm.link(once, others, ignore="person")
    assert "left: 1," in inferred.summary.split("few or no duplicates")[0]
    assert "seems to hold duplicates" in inferred.summary.splitlines()[1]
    assert inferred.pairs["right_id"].n_unique() > 0.97 * len(others)
    assert (inferred.pairs["left_person"] == inferred.pairs["right_person"]).mean() > 0.99

    declared = barm.link(once, others, ignore="person", duplicates=[None, False])
    assert declared.pairs["left_id"].is_unique().all()
    assert "declared free of duplicates" in declared.summary


def test_tables_with_no_one_in_common_give_next_to_nothing(people):
    is_left = people["person"].str.extract(r"(\d)\.").cast(int) % 2 == 0
    assert len(barm.link(people.filter(is_left), people.filter(~is_left), ignore="person").pairs) <= 2


def test_explain_gives_the_evidence_for_and_against():
    result = barm.link(LEFT, RIGHT)
    explained = result.explain("a", "y").comparisons.rows_by_key("comparison", named=True, unique=True)
    assert explained["name: surname"]["evidence"] > 3
    assert explained["name: generation"] == {"column": "name", "similarity": None, "evidence": 0}
    assert result.explain("c", "x").comparisons["evidence"].sum() < -10


def test_parquet_keeps_its_types(cli):
    pl.DataFrame(LEFT | {"visits": [1, 2, 3]}).write_parquet("left.parquet")
    pl.DataFrame(RIGHT).write_csv("right.tsv", separator="\t")
    cli("link", "left.parquet", "right.tsv", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet").select("right_id", "left_visits").rows() == [("y", 1), ("z", 2)]


@pytest.mark.parametrize("header", ["*", "^name$", "", "member", "row", "1"])
def test_no_header_has_a_meaning_of_its_own(header):
    left, right = ({"id": table["id"], header: table["name"], "city": table["city"]} for table in (LEFT, RIGHT))
    result = barm.link(left, right, keep="left")
    assert ids(result.pairs) == [("a", "y"), ("b", "z"), ("c", None)]
    assert result.entities[header].to_list() == LEFT["name"] + RIGHT["name"]
