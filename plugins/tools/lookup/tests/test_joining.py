import re
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from barm_lookup import Index, lookup

NAMES = ["Harbour Freight Ltd", "Quillon Paper Mills", "Nordvik Timber AS", "Zephyr Logistics", "Okapi Coffee Roasters"]
SUPPLIERS = pl.DataFrame({"id": [11, 12, 13, 14, 15], "name": NAMES, "rating": [1.5, 2, 3, 4, 5]}, strict=False)
ORDERED = ["Okapi Coffee Roasters Inc", "OKAPI COFFEE ROASTERS", None, "Bluebell Dairy", "Okapi Cofee Roasters"]
ORDERS = pl.DataFrame({"id": [1, 1, None, 2, 3, 4], "supplier": [*ORDERED, "Quillon Paper Mill"], "score": range(6)})


@pytest.fixture(params=["table", "index"])
def prepared(request):
    return Index.build if request.param == "index" else lambda table: table


def test_one_row_for_each_with_shared_matches_repeated_ids_and_a_name_of_ours(prepared):
    joined = lookup(ORDERS, prepared(SUPPLIERS), match="supplier=name")
    assert joined.columns == [*ORDERS.columns, "match_id", "barm_score", "review", "match_name", "match_rating"]
    assert_frame_equal(joined[ORDERS.columns], ORDERS)
    assert joined["match_id"].to_list() == [15, 15, None, None, 15, 12]
    assert joined["match_rating"].to_list() == [5, 5, None, None, 5, 2]
    assert joined["barm_score"].is_null().equals(joined["match_id"].is_null())


def test_the_books_are_found_under_other_headers(prepared, shop, library, f1):
    assert f1(lookup(shop, prepared(library))) > 0.88


def test_top_lists_candidates_best_first(prepared, shop, library):
    reference, key = prepared(library), shop.columns[0]
    listed, best = lookup(shop, reference, top=20), lookup(shop, reference).drop_nulls("match_id")
    each = listed.group_by(key, maintain_order=True).agg("rank", "score", "match_id")
    assert each[key].equals(shop[key])
    for _, ranks, scores, ids in each.rows():
        assert (ranks, scores, len(set(ids))) == (list(range(1, 21)), sorted(scores, reverse=True), 20)
    assert best.join(listed.filter(rank=1), on=[key, "match_id"]).height >= best.height - 2


def test_duplicates_in_the_reference_still_give_a_match_and_a_flag(prepared):
    again = pl.DataFrame({"name": [*NAMES, NAMES[1], NAMES[1] + " Ltd", "Quillon Paper Mills."]})
    joined = lookup({"name": [NAMES[1], NAMES[2]]}, prepared(again))
    assert joined["match_id"][0] in (2, 6, 7, 8)
    assert joined.select("review", "match_id").row(1) == (None, 3)
    listed = lookup({"name": [NAMES[1]]}, prepared(again), top=2)
    assert listed["review"].to_list() == ["another record fits as well", "another record fits better"]


@pytest.mark.parametrize("top", [None, 2])
def test_pandas_keeps_its_index_and_types(prepared, top):
    orders = pd.DataFrame(
        {"name": pd.Categorical(ORDERED[:2] + ORDERED[3:4])}, index=pd.Index(["x", "x", "y"], name="k")
    )
    joined = lookup(orders, prepared(pd.DataFrame(SUPPLIERS.to_dict(as_series=False))), top=top)
    best = joined if top is None else joined[joined["rank"].fillna(1) == 1]
    pd.testing.assert_frame_equal(best[["name"]], orders)
    assert best["match_id"].tolist()[:2] == [15, 15]


def test_a_label_decides():
    labels = {"left_id": ["1", "2"], "right_id": ["15", "11"], "label": [0, 1]}
    joined = lookup({"name": [ORDERED[0], ORDERED[3]]}, SUPPLIERS, labels=labels)
    assert joined["match_id"].to_list() == [None, 11]


@pytest.mark.parametrize(("rows", "records"), [(0, 5), (2, 0)])
def test_an_empty_table(prepared, rows, records):
    joined = lookup(SUPPLIERS[:rows, ["name"]], prepared(SUPPLIERS[:records]))
    assert joined["match_id"].to_list() == [None] * rows


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("lookup shop.csv library.csv --top 0 -o out.csv", "from 1 to 1,000"),
        ("lookup shop.csv library.csv -o library.csv", "would replace"),
        ("lookup shop.csv library.index --ignore title -o out.csv", "leave out --ignore"),
        ("lookup colours.csv library.index -o out.csv", "--match A=B"),
        ("index library.csv -o library.csv", "would replace"),
    ],
)
def test_refusals(cli, line, said):
    cli("index library.csv -o library.index")
    Path("colours.csv").write_text("colour\nred\ngreen\n")
    run = cli(line)
    assert (run.exit_code, said in run.stderr, Path("out.csv").exists()) == (1, True, False), run.stderr


@pytest.mark.parametrize("name", ["lookup", "one-record"])
def test_the_manuals_examples(cli, name, f1):
    page = (Path(__file__).parents[4] / f"docs/{name}.md").read_text(encoding="utf-8")
    for language, example in re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(example, {})
        for line in example.splitlines() * (language == "sh"):
            run = cli(line.removeprefix("barm"))
            assert run.exit_code == 0, run.stderr
    assert f1(pl.read_csv("found.csv", infer_schema=False)) > 0.88
