import datetime as dt
from collections import Counter
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_core.cli import main


def merged(*tables, rules=None, default="common", linking=False):
    """Records with the same `key` are one entity, and no other column is compared."""
    plan = barm.Plan(
        attributes=(barm.Attribute("key"),),
        blockers=(barm.Step("key"),),
        comparisons=(barm.Comparison("same_value", ("key",), barm.Prior(0.5, 20, 20)),),
        record_matcher=barm.Step("logistic"),
        trainer=barm.Step("selftaught"),
        clusterer=barm.Step("average_link"),
        sources=(barm.SourcePlan({"key": ("key",)}, id="id", duplicates=True),),
    )
    return barm.Job.of(*tables, plan=plan, linking=linking).run().merged(rules, default=default)


def one_entity(**columns):
    size = len(next(iter(columns.values())))
    return {"id": list("abcdef"[:size]), "key": ["k"] * size, **columns}


def winner(values, rule="common", **columns):
    return merged(one_entity(value=values, **columns), rules={"value": rule}).select("value", "value_from").row(0)


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from("xyz"), st.sampled_from(["Ash", "Birch", "Cedars", "N/A", "unknown", " ", None])),
        min_size=1,
        max_size=12,
    ),
    st.sampled_from(["common", "longest"]),
)
def test_rules_against_a_loop_over_the_entities(rows, rule):
    table = pl.DataFrame(rows, {"key": pl.String, "tree": pl.String}, orient="row").with_row_index("id")
    found = merged(table, default=rule)
    assert found["size"].sum() == len(rows)
    for entity in found.iter_rows(named=True):
        members = [int(id_) for id_ in entity["records"].split("; ")]
        assert members == [place for place, (key, _) in enumerate(rows) if key == entity["key"]]
        trees = Counter(rows[place][1] for place in members if rows[place][1] in ("Ash", "Birch", "Cedars"))
        merit = trees.get if rule == "common" else len
        placeholders = {rows[place][1] for place in members} & {"N/A", "unknown"}
        best = [tree for tree in trees if merit(tree) == max(map(merit, trees))]
        assert entity["tree"] in (best or placeholders or [None])
        kept = {entity["tree"], *(entity["tree_other"] or "").split(" | ")} - {"", None}
        assert kept == {rows[place][1] for place in members} - {" ", None}
        assert entity["conflicts"] == ("tree" if len(trees) > 1 else None)
        assert entity["tree"] == (entity["tree_from"] and rows[int(entity["tree_from"])][1])
    columns = "key", "tree", "tree_from", "tree_other"
    assert merged(table.reverse(), default=rule).select(columns).sort("key").equals(found.select(columns).sort("key"))


def test_spellings_of_one_value_vote_together():
    assert winner(["LEEDS", "Leeds", "Leeds", "York", "York"])[0] == "Leeds"


def test_ties_go_to_one_record_and_its_gaps_to_another():
    table = one_entity(
        street=["1 Elm Rd", "22 Long Acre"], code=["LS1 4AB", "Y1"], phone=[None, "555"], note=["x", None]
    )
    assert merged(table).select(pl.col("^.*_from$")).row(0) == ("b", "b", "b", "b", "a")


@pytest.mark.parametrize(
    "changed",
    [
        ["2023-12-31", "2024-02-01", None, "2024-01-15"],
        ["31/12/2023", "01/02/2024", "n/a", "15/01/2024"],
        ["12/31/2023", "02/01/2024", "soon", "01/15/2024"],
        ["9 March 2024 9:15 am", "9 March 2024 1:05 PM", "9 March 2024 12:30 AM", "9 March 2024 12:59 pm"],
        ["2024-03-09T23:00:00+02:00", "2024-03-09T18:00:00-05:00", "2024-03-09T22:59:59Z", "2024-03-09"],
        [dt.datetime(2024, 3, 9, hour) for hour in (9, 17, 1, 10)],
        ["9", "10", "", "2"],
    ],
)
def test_newest(changed):
    assert winner(["old", "new", "old", "old"], "newest:changed", changed=changed) == ("new", "b")


@pytest.mark.parametrize(
    ("rule", "values", "expected"),
    [
        ("any", ["no", "No", "YES", None], "YES"),
        ("any", [False, None, False], False),
        ("all", [True, True, False], False),
        ("all", ["1", None, "n/a"], "1"),
        ("min", ["10", "9", "10", None], "9"),
        ("min", ["$1,200.50", "$0.00", "$30"], "$0.00"),
        ("max", ["1.200,50 €", "999,00 €", "999,00 €"], "1.200,50 €"),
        ("max", [-3, -2, -3], -2),
        ("min", ["01/02/2024", "31/12/2023", "15/01/2024"], "31/12/2023"),
    ],
)
def test_rules_on_the_values_themselves(rule, values, expected):
    assert winner(values, rule)[0] == expected


def test_oldest():
    assert winner(["new", "old", "undated"], "oldest:year", year=[2020, 2001, None]) == ("old", "b")


def test_what_differs_is_named_and_kept():
    table = one_entity(
        opt_out=["no", "no", "yes"], city=["Leeds", "LEEDS", None], mail=["a@x.org", "c@x.org", "b@x.org"]
    )
    found = merged(table).select("conflicts", "opt_out", "opt_out_other", "city_other", "mail", "mail_other").row(0)
    assert found == ("opt_out; mail", "no", "yes", "LEEDS", "a@x.org", "b@x.org | c@x.org")


def test_no_tie_goes_by_polars_hash(monkeypatch):
    table = {"id": range(60), "key": [f"k{n // 2}" for n in range(60)], "code": [f"c{n:02}" for n in range(60)]}
    first, usual = merged(table), pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda values, *_, **__: usual(values, 99))
    assert merged(table).equals(first)


def test_the_newest_record_gives_way_where_it_has_no_value():
    assert winner(["old", "TBD", "older"], "newest:year", year=[2020, 2024, 2001]) == ("old", "a")


def test_a_link_joins_paired_columns_and_prefers_a_table():
    left = {"id": [1, 2], "name": ["Orla Venn", "Ivo Lund"], "dob": ["1900-01-01", "1961-05-02"], "size": [3, 4]}
    right = {"id": [1], "full_name": ["VENN, Orla"], "born": ["17 March 1984"], "mail": ["orla@example.org"]}
    labels = {"left_id": [1], "right_id": [1], "label": [1]}
    result = barm.link(left, right, match=["name=full_name", "dob=born"], labels=labels)
    found = result.merged()
    assert found.columns[:7] == ["cluster", "barm_size", "records", "name", "dob", "size", "mail"]
    assert found.row(0)[:7] == (1, 2, "left:1; right:1", "Orla Venn", "17 March 1984", 3, "orla@example.org")
    assert found.row(1)[7:11] == ("left:2", "left:2", "left:2", None)
    assert result.merged({"full_name": "source:right"})["name"].to_list() == ["VENN, Orla", "Ivo Lund"]


def test_values_that_are_no_evidence_are_not_lost():
    table = {"title": ["Red Kite", "Blue Whale", "Green Tea", "Old Map"], "price": ["0", "4.50", "N/A", "3.20"]}
    assert barm.dedupe(table).merged()["price"].to_list() == ["0", "4.50", "N/A", "3.20"]


@pytest.mark.parametrize("rule", ["common", "longest", "newest:year"])
def test_a_placeholder_is_kept_where_its_entity_has_nothing_else(rule):
    assert winner(["NA", None, " "], rule, year=[2001, 2002, 2003]) == ("NA", "a")
    assert winner(["unknown", "DE", "unknown"], rule, year=[2001, 2002, 2003]) == ("DE", "b")


def test_types_and_odd_headers_survive():
    table = pl.DataFrame(one_entity(**{"*": [2**60 + 1, None], "^a$": [dt.date(2024, 1, 2)] * 2, "": [["x"], None]}))
    found = merged(table)
    assert found.row(0)[4:7] == (2**60 + 1, dt.date(2024, 1, 2), ["x"])
    other = {"id": ["z"], "key": ["other"], "*": [0.5]}
    assert merged(table, other)[:, 4].to_list() == [str(2**60 + 1), "0.5"]


def test_pandas_comes_back_as_pandas():
    found = merged(pd.DataFrame({"id": [1, 2], "key": ["a", "b"], "n": pd.array([2**60 + 1, None], dtype="Int64")}))
    assert found["n"][0].item() == 2**60 + 1


def test_an_empty_table():
    assert merged(pl.DataFrame(schema=dict.fromkeys(["id", "key"], pl.String))).shape == (0, 7)


@pytest.fixture
def dedupe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("id,name,born,note\n1,Orla Venn,1984-03-17,=1+1\n2,Orla Venn,1984-03-17,x\n")
    return lambda *words: CliRunner().invoke(
        main, ["dedupe", "in.csv", "--ignore", "note", "-o", "out.csv", *words], catch_exceptions=False
    )


def test_the_option_writes_through_the_source_plugins(dedupe):
    assert dedupe("--merge", "note=longest", "--merged", "one.parquet").exit_code == 0
    assert pl.read_parquet("one.parquet").select("records", "note").rows() == [("1; 2", "=1+1")]
    dedupe("--merged", "one.csv", "--merge", "longest")
    assert ",'=1+1," in Path("one.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--merged in.csv", "would replace"),
        ("--merged out.csv", "would replace"),
        ("--merged one.zzz", "zzz"),
        ("--merge longest", "add --merged FILE"),
        ("--merged one.csv --merge name=longst", "did you mean 'longest'"),
        ("--merged one.csv --merge newest", "write newest:COLUMN"),
        ("--merged one.csv --merge nme=longest", "did you mean 'name'"),
        ("--merged one.csv --merge newest:name", "holds no dates"),
        ("--merged one.csv --merge name=any", "takes yes or no"),
        ("--merged one.csv --merge name=min", "holds no dates or numbers"),
        ("--merged one.csv --merge source:inn.csv", "did you mean 'in.csv'"),
    ],
)
def test_mistakes_are_found_before_the_run(dedupe, words, message):
    before, run = Path("in.csv").read_bytes(), dedupe(*words.split())
    assert (run.exit_code, len(run.stderr.splitlines())) == (1, 1)
    assert message in run.stderr
    assert (Path("in.csv").read_bytes(), Path("one.csv").exists()) == (before, False)
    assert not Path("out.csv").exists()


@pytest.mark.usefixtures("dedupe")
def test_python_never_writes_over_what_the_run_read():
    Path("labels.csv").write_text("left_id,right_id,label\n1,2,1\n")
    result = barm.dedupe("in.csv", labels="labels.csv")
    for path in ("in.csv", "labels.csv"):
        for write in (result.write, result.report, lambda path: result.merged(output=path)):
            with pytest.raises(barm.BarmError, match="would replace"):
                write(path)
