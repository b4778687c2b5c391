import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from attrs import evolve

import barm_core as barm

DOCS = Path(__file__).parents[2] / "docs"
IDS = ["left_id", "right_id"]


def read(path):
    return pl.read_csv(path, infer_schema=False)


@pytest.fixture(scope="module")
def truth(books):
    """The example tables' candidates, labelled and shuffled."""
    matches = read(DOCS / "examples/true_matches.csv").with_columns(label=1)
    pairs = barm.block(*books).by_id().select(IDS).join(matches, IDS, "left", maintain_order="left").fill_null(0)
    return pairs.sample(fraction=1, shuffle=True, seed=0)


@pytest.fixture(scope="module")
def taught(books, truth):
    return barm.link(*books, labels=truth[:1200])


def test_the_page_runs(cli, books):
    for path in books:
        shutil.copy(path, ".")
    page = (DOCS / "scoring.md").read_text(encoding="utf-8")
    making, scoring = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines()
    subprocess.run(making, shell=True, check=True)
    assert cli(*shlex.split(scoring)[1:]).stderr.endswith("1 of 2 pairs match.\n")
    assert read("scores.csv").columns == [*IDS, "score", "match"]
    assert read("scores.csv").drop("score").rows() == [("S1001", "004508", "1"), ("S1001", "008479", "0")]
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})


def test_every_asked_row_is_answered_in_order_with_the_score_of_a_link(books, truth):
    stranger = pl.DataFrame({"left_id": ["S1001"], "right_id": ["000165"]})
    asked = pl.concat([truth.select(IDS), stranger, truth.select(IDS)[:5]])
    scores = barm.score(*books, pairs=asked.rename(str.upper))
    assert scores.select(IDS).equals(asked)
    assert scores["score"].is_between(0, 1).all()
    linked = barm.link(*books)
    assert (scores["match"] == (scores["score"] >= linked.plan.threshold)).all()
    both = scores.join(linked.pairs, IDS)
    np.testing.assert_allclose(both["score"], both["score_right"], atol=0.02)  # the stranger is one more rival


def test_labels_hold(books):
    labels = {"left_id": ["S1001", "S1001"], "right_id": ["004508", "000165"], "label": [0, 1]}
    assert barm.score(*books, pairs=labels, labels=labels).select("score", "match").rows() == [(0, 0), (1, 1)]


def test_pairs_within_one_table(people):
    rows = people.select("id", "person")
    twins = rows.join(rows, on="person").select(left_id="id", right_id="id_right")  # in both orders, and each by itself
    others = rows.select(left_id="id", right_id=pl.col("id").shift(), same=pl.col("person") == pl.col("person").shift())
    asked = pl.concat([twins, others.filter(same=False).select(IDS)])
    scores = barm.score(people.drop("person"), pairs=asked)
    assert scores["match"][: len(twins)].mean() > 0.97
    assert scores["match"][len(twins) :].mean() < 0.01
    assert scores.filter(pl.col("left_id") == pl.col("right_id"))["score"].min() == 1


def test_no_pairs_give_no_rows(books, truth):
    assert barm.score(*books, pairs=truth.clear()).shape == (0, 4)


@pytest.mark.parametrize(
    ("pairs", "output", "said"),
    [
        ("left_id,right_id\nS1001,nobody\n", "out.csv", "library.csv has no record with the id 'nobody'"),
        ("left_id,right_id\nS1001,004508\nS1002,\n", "out.csv", "pairs.csv has no right_id in row 2"),
        ("left_id,other\nS1001,004508\n", "out.csv", "'right_id'"),
        ("left_id,right_id\nS1001,004508\n", "pairs.csv", "would replace a file"),
    ],
)
def test_bad_pairs_get_one_line(cli, books, pairs, output, said):
    Path("pairs.csv").write_text(pairs)
    run = cli("score", *books, "--pairs", "pairs.csv", "-o", output)
    assert (run.exit_code, run.stderr.count("\n")) == (1, 1)
    assert said in run.stderr
    assert [path.read_text() for path in Path().iterdir()] == [pairs]


@pytest.mark.parametrize(("count", "compares_more"), [(1, False), (30, True), (1200, True)])
def test_labels_add_comparisons_and_leave_the_rest_of_the_plan(books, truth, count, compares_more):
    plan, unaided = barm.infer_plan(*books, labels=truth[:count]), barm.infer_plan(*books)
    assert evolve(plan, comparisons=plan.comparisons[: len(unaided.comparisons)]) == unaided
    assert (plan != unaided) == compares_more
    assert barm.Plan.from_toml(plan.to_toml()) == plan


def test_boosted_trees_learn_from_the_labels(books, truth, book_f1):
    result = barm.link(*books, labels=truth[:1200], matcher="boosted:trees=100,rate=0.2")
    assert result.plan.trainer.plugin == "supervised"
    assert book_f1(result.pairs) >= book_f1(barm.link(*books).pairs)


def test_many_labels_beat_none(books, taught, book_f1):
    assert book_f1(taught.pairs) >= book_f1(barm.link(*books).pairs)


def test_the_order_of_rows_and_labels_does_not_matter(books, truth, taught):
    again = barm.link(*(read(path).reverse() for path in books), labels=truth[:1200].reverse())
    assert again.pairs.select(*IDS, "score").sort(IDS).equals(taught.pairs.select(*IDS, "score").sort(IDS))


def test_a_saved_model_scores_the_same_without_scikit_learn(books, truth, taught, tmp_path):
    taught.model.save(tmp_path / "model.barm")
    again = barm.link(*books, labels=truth[:1200], model=tmp_path / "model.barm")
    np.testing.assert_allclose(again.resolution.scores, taught.resolution.scores, atol=1e-9)
    script = "import sys, barm_core as b; b.link(*sys.argv[1:3]); b.link(*sys.argv[1:3], model=sys.argv[3])"
    script += "; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, *books, tmp_path / "model.barm"], check=True)


def test_many_labels_in_deduplication(people, groups):
    records, person = people.drop("person"), dict(people.select("id", "person").rows())
    pairs = barm.block(records).by_id().select(IDS).sample(800, seed=0)
    labels = pairs.with_columns(label=pl.Series([person[one] == person[other] for one, other in pairs.rows()]))
    result = barm.dedupe(records, labels=labels)
    expected = groups(people.rename({"person": "cluster"}))
    assert len(groups(result.entities) & expected) > 0.98 * len(expected)
