import random
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import barm_core as barm
import barm_ids
from barm_core.cli import main

ROOT = Path(__file__).parents[4]


def invented(count):
    rng = random.Random(1)

    def word():
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(4)).title()

    def born():
        return f"{rng.randint(1940, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"

    return [{"name": f"{word()} {word()}", "dob": born(), "email": f"{word()}@example.org"} for _ in range(count)]


PEOPLE = invented(60)


def table(**people):
    """A row for each id, of the person with that number, among forty others."""
    rows = people | {f"other{number}": number for number in range(20, 60)}
    return pl.DataFrame([{"id": id_, **PEOPLE[number]} for id_, number in rows.items()])


def ids(result):
    return dict(result.entities.select("id", "cluster").rows())


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def test_each_kind_of_change():
    first = barm.dedupe(table(a=0, b=1, c=1, d=2, e=2, f=2, g=3))
    old, highest = ids(first), first.entities["cluster"].max()
    result, changes = barm_ids.dedupe(table(h=5, f=4, e=2, d=2, c=1, b=1, a=1).reverse(), previous=first.entities)
    new = ids(result)
    assert all(new[id_] == old[id_] for id_ in new.keys() - set("afh"))
    assert {new["f"], new["h"]} == {highest + 1, highest + 2}
    assert changes.rows() == [
        ("new", None, new["h"], 1),
        ("merged", old["a"], old["b"], 1),
        ("split", old["d"], new["f"], 1),
        ("retired", old["g"], None, 1),
    ]
    assert "42 kept their id, 1 new, 1 merged, 1 split, 1 retired" in result.summary


def test_ties_go_to_the_lowest_id_and_to_the_unedited_row():
    first = barm.dedupe(table(a=0, b=1, c=2, d=2))
    new = ids(barm_ids.dedupe(table(b=1, a=1, c=3, d=2), previous=first.entities)[0])
    assert (new["a"], new["b"], new["d"]) == (1, 1, 3)


def test_a_retired_id_is_never_given_again():
    rng, last, owners = random.Random(0), barm.dedupe(table()).entities, {}
    for turn in range(8):
        present = rng.sample(range(20), 3) if turn % 2 else []
        last = barm_ids.dedupe(table(**{f"p{number}": number for number in present}), previous=last)[0].entities
        for id_, cluster in last.select("id", "cluster").rows():
            assert owners.setdefault(cluster, id_) == id_
    assert len(owners) == 40 + 4 * 3


@pytest.mark.parametrize("numbered", [False, True])
def test_rows_without_lasting_ids_are_followed_through_sorting_edits_and_deletions(numbered):
    def exported(frame):
        return frame.drop("id").with_row_index("id") if numbered else frame.drop("id")

    first = barm.dedupe(exported(table(a=0, b=1, c=2))).entities
    edited = pl.when(id="b").then(pl.col("name") + "e").otherwise("name")
    today = table(b=1, c=2, d=3).with_columns(name=edited).sort("dob")
    result, changes = barm_ids.dedupe(exported(today), previous=first)
    both = result.entities.join(first, on="email")
    assert (both.height, (both["cluster"] == both["cluster_right"]).all()) == (42, True)
    assert changes["change"].to_list() == ["new", "retired"]


def test_renamed_files_with_the_same_ids(cli):
    one, other = (table().drop("id")[part].with_row_index("id") for part in (slice(0, 25), slice(15, 40)))
    for name, frame in {"a1": one, "b1": other, "a2": one[1:], "b2": other.rename(str.upper).reverse()}.items():
        frame.write_csv(f"{name}.csv")
    cli("dedupe a1.csv b1.csv -o 1.csv")
    cli("dedupe b2.csv a2.csv --previous 1.csv --changes changes.csv -o 2.csv")
    assert pl.read_csv("changes.csv").rows() == [("retired", 1, None, 1)]


def test_ids_are_still_followed_when_a_table_with_another_id_column_is_added(cli):
    table(a=0).write_csv("people.csv")
    cli("dedupe people.csv -o 1.csv")
    table(a=1).write_csv("people.csv")
    table()[:20].rename({"id": "record_id"}).write_csv("more.csv")
    said = cli("dedupe people.csv more.csv --previous 1.csv --changes changes.csv -o 2.csv").output
    assert "41 of its 41 rows are still here, followed by id" in said
    assert pl.read_csv("changes.csv").is_empty()


def test_a_close_decision_stands_either_way_but_yields_to_a_label_or_clear_evidence():
    today = table(a=0, b=0).with_columns(email=pl.when(id="b").then(None).otherwise("email"))
    model = barm.dedupe(today).model
    odds = barm.log_odds(barm.dedupe(today, model=model).resolution.scores).max()

    def together(before, shift, **options):
        previous = today.with_columns(cluster=pl.Series([1, 1 if before else 2, *range(3, 43)]))
        threshold = float(barm.probability(odds + shift))
        new = ids(barm_ids.dedupe(today, previous=previous, model=model, threshold=threshold, **options)[0])
        return new["a"] == new["b"]

    assert (together(True, 1), together(True, 2)) == (True, False)
    assert (together(False, -1), together(False, -2)) == (False, True)
    assert not together(True, -1, labels={"left_id": ["a"], "right_id": ["b"], "label": [0]})


@pytest.mark.parametrize("place", ["last.csv", "last.xlsx", "last.parquet", "last.jsonl", "sqlite:///a.db?table=last"])
def test_a_result_of_any_format_replaces_itself_and_is_merged_under_its_ids(cli, place):
    table(**{"007": 0, "=1+1": 1, "c": 2, "d": 2}).write_csv("monday.csv")
    table(**{"e": 3, "d": 2, "c": 2, "=1+1": 1, "007": 0}).write_csv("tuesday.csv")
    cli(f"dedupe monday.csv -o {place}")
    for _ in range(2):
        run = cli(f"dedupe tuesday.csv --previous {place} -o {place} --merged merged.csv --report report.html")
        assert run.exit_code == 0, run.stderr
    written = barm.Input.read(place, "").frame["cluster"].cast(int)
    assert written.to_list()[:5] == [44, 3, 3, 2, 1]
    merged = pl.read_csv("merged.csv")
    assert dict(merged.select("cluster", "email").rows())[44] == PEOPLE[3]["email"]


def test_a_result_of_the_first_release():
    stored = ROOT / "tests/released/stored"
    old = pl.read_csv(stored / "people.entities.csv")
    new = barm_ids.dedupe(pl.read_csv(stored / "people.csv").reverse(), previous=stored / "people.entities.csv")[0]
    assert (new.entities.reverse()["cluster"] == old["cluster"]).mean() > 0.97


def test_pandas_keeps_its_index():
    frame = pd.DataFrame(table(a=0).to_dict(as_series=False), index=range(100, 141))
    result, changes = barm_ids.dedupe(frame[::-1], previous=barm.dedupe(frame).entities)
    assert result.entities.loc[100, ["cluster", "highest_cluster"]].tolist() == [1, 41]
    assert changes.empty


def test_a_result_may_come_back_as_the_input():
    first = barm.dedupe(table(a=0))
    last = barm_ids.dedupe(table(a=0), previous=first.entities)[0].entities
    again, changes = barm_ids.dedupe(last, previous=last)
    assert (again.plan.attributes, changes.height) == (first.plan.attributes, 0)


def test_an_empty_first_result():
    result, changes = barm_ids.dedupe(table(), previous=barm.dedupe(table()[:0]).entities)
    assert result.entities["cluster"].to_list() == changes["new_cluster"].to_list() == list(range(1, 41))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("dedupe today.csv --changes c.csv", "add --previous"),
        ("link today.csv today.csv --previous last.csv", "barm dedupe"),
        ("dedupe today.csv --previous today.csv", "no column 'cluster'"),
        ("dedupe today.csv --previous spoilt.csv", "'x' in its column 'cluster'"),
        ("dedupe today.csv --previous other.csv", "neither the id nor the compared columns"),
        ("dedupe today.csv --previous last.csv --changes last.csv", "would replace"),
        ("dedupe empty.csv --previous last.csv", "no rows"),
        ("dedupe today.csv --previous nowhere.csv", "cannot open"),
    ],
)
def test_refusals(cli, line, said):
    last = table().with_row_index("cluster", 1)
    other = last.select("cluster", colour="name")
    files = {"today": table(), "empty": table()[:0], "last": last, "other": other}
    for name, frame in (files | {"spoilt": last.with_columns(cluster=pl.lit("x"))}).items():
        frame.write_csv(f"{name}.csv")
    run = cli(f"{line} -o out.csv")
    assert (run.exit_code, said in run.stderr, Path("out.csv").exists()) == (1, True, False), run.stderr


def test_the_manuals_examples(cli):
    page = (ROOT / "docs/lasting-ids.md").read_text(encoding="utf-8")
    shutil.copytree(ROOT / "docs/examples", ".", dirs_exist_ok=True)
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert cli(line.removeprefix("barm")).exit_code == 0
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    monday, tuesday = pl.read_csv("monday.csv"), pl.read_csv("tuesday.csv")
    assert (monday["cluster"] == tuesday["cluster"][: monday.height]).mean() > 0.95
