"""The harness end to end, with every plugin. Its manual's examples run here."""

import html.parser
import json
import os
import re
import shlex
import shutil
import time
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from attrs import evolve
from click.testing import CliRunner
from sklearn.calibration import calibration_curve
from sklearn.metrics import f1_score

import barm_core as barm
from barm_core.cli import main
from barm_csvml import goodness
from barm_harness import compare
from barm_harness.folds import HELD_OUT
from barm_harness.participants import evidence

DOCS = Path(__file__).parents[1] / "docs"
TRUTH = DOCS / "examples/true_matches.csv"
FEW = {"blocker": "topk", "measure": "title", "matcher": "logistic"}


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / "comparing.md").read_text(encoding="utf-8"), re.DOTALL)


def read(path):
    return pl.read_csv(path, infer_schema=False)


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """The folder in which the manual's commands have run."""
    folder = tmp_path_factory.mktemp("manual")
    for path in DOCS.glob("examples/*.csv"):
        shutil.copy(path, folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for line in "".join(examples("sh")).splitlines():
            run = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
            assert run.exit_code == 0, run.stderr
    return folder


@pytest.fixture(scope="module")
def rows(manual):
    return pl.read_csv(manual / "rows.csv", infer_schema_length=None)


def test_every_installed_plugin_takes_part_and_none_fails(rows):
    assert rows.filter(verdict="failed")["note"].to_list() == []
    assert set(rows.filter(experiment="measures")["name"]) == set(barm.installed("value matcher"))
    assert set(rows.filter(experiment="matchers")["name"]) == set(barm.installed("record matcher"))
    blockers = rows.filter(experiment="blockers")
    assert {*blockers["name"], *blockers["setting"].str.strip_prefix("with ")} >= set(barm.installed("blocker"))
    timed = rows.remove(experiment="answers")
    assert timed.select("seconds", "peak_mb", "seed", "versions", "sha256").null_count().sum_horizontal().item() == 0


def test_the_saved_plan_scores_what_its_row_says(manual, rows, book_f1):
    (winner,) = rows.filter(experiment="plans", verdict="best").to_dicts()
    assert book_f1(read(manual / "matches.csv")) == pytest.approx(winner["f1"])


def test_answers_start_from_the_starting_plan_and_the_learners_beat_random_ones(rows):
    f1 = {(name, after): f1 for name, after, f1 in rows.filter(experiment="answers")["name", "setting", "f1"].rows()}
    assert f1["no answers", None] == rows.filter(experiment="plans", name="starting plan")["f1"].item()
    assert f1["active learner", "100 answers"] > f1["random pairs", "100 answers"] >= f1["no answers", None] - 0.005


def test_a_plans_calibration_is_that_of_its_scores(rows, books):
    resolution, truth = barm.link(*books).resolution, read(TRUTH).with_columns(match=1)
    pairs = resolution.compared.by_id(score=resolution.scores).filter(pl.col("score") >= 0.1)
    pairs = pairs.sort("left_id", "right_id").unique(["left_row", "right_row"], keep="first")
    pairs = pairs.join(truth, ["left_id", "right_id"], "left").fill_null(0)
    shares, means = calibration_curve(pairs["match"], pairs["score"], n_bins=10)
    sizes = np.histogram(pairs["score"], 10, (0, 1))[0]
    expected = np.average(np.abs(shares - means), weights=sizes[sizes > 0])
    assert rows.filter(experiment="plans", name="starting plan")["calibration_error"].item() == pytest.approx(expected)


def test_a_deduplication_leaves_out_the_clusterer_that_only_links(people):
    few = people.filter(pl.col("person").str.starts_with("2"))
    truth = few.select("id", cluster="person")
    rows = compare(few.drop("person"), truth=truth, only=["plans", "answers"], **FEW).rows
    assert rows.filter(name="clusterer")["setting"].sort().to_list() == ["average_link", "components"]
    assert rows.filter(verdict="failed")["note"].to_list() == []


def test_a_blockers_row_is_what_barm_block_gives(rows, books):
    pairs = barm.block(*books, blocker="span:threshold=0.05,attributes=Title+Author").by_id()
    (row,) = rows.filter(name="span", setting="threshold=0.05 on Title | Author").to_dicts()
    kept = len(pairs.join(read(TRUTH), on=["left_id", "right_id"]))
    expected = [kept, kept / 174, len(pairs), len(pairs) / (202 * 213)]
    assert [row[key] for key in ("nmb", "rmb", "npo", "ppo")] == pytest.approx(expected)


def test_a_sweep_of_our_own(manual):
    (found,) = json.loads((manual / "topk.json").read_text(encoding="utf-8"))["sets"]
    pairs = {row["setting"]: row["npo"] for row in found["experiments"]["blockers"]["rows"]}
    assert pairs["k=1 on Title"] < pairs["k=5 on Title"] < pairs["k=5 on Title | Author"]


def test_the_exported_folds_repeat_the_cross_validation(manual, rows, books):
    exported, job = (
        pl.read_csv(manual / "m.csv", schema_overrides={"right_id": pl.String}, infer_schema_length=None),
        barm.Job.of(*books),
    )
    ends = [exported[f"{side}_id"].replace_strict(*job.table.members["id", "row"]) for side in ("left", "right")]
    matching = job.compare(blocking := job.block())[blocking.find(barm.PositioningMatrix(job.table, *ends))]
    assert exported[:, 6:].cast(pl.Float64).to_numpy() == pytest.approx(matching.values, nan_ok=True)
    labels, said = exported["label"].to_numpy() == 1, exported["label"].to_numpy() < 0
    for fold, groups in enumerate(HELD_OUT):
        trained = (~exported["left_group"].is_in(groups) & ~exported["right_group"].is_in(groups)).to_numpy()
        tested = (exported["fold"] == fold).to_numpy()
        for side in ("left_id", "right_id"):
            assert not set(exported[side].filter(trained)) & set(exported[side].filter(tested))
        matcher = barm.load("record matcher", "logistic")
        matcher.fit(matching[trained], labels[trained], 1 + 2 / 3 * ~labels[trained])
        said[tested] = matcher.predict(matching[tested]) > job.plan.threshold
    assert rows.filter(name="logistic", setting="starting plan")["f1"].item() == pytest.approx(f1_score(labels, said))


def test_the_page_has_four_charts_and_loads_nothing(manual):
    page = Page(manual / "page.html")
    assert page.tags.count("svg") == 4
    assert not {"script", "link", "img", "iframe"} & set(page.tags)
    assert {link[0] for link in page.links} == {"#"}
    assert "barm-span\N{NO-BREAK SPACE}0." in page.text


def test_the_manuals_python(manual, monkeypatch, book_f1):
    monkeypatch.chdir(manual)
    exec(examples("python")[0], names := {})
    rows = names["report"].rows
    assert "failed" not in rows["verdict"]
    assert rows.filter(name="ExtraTreesClassifier", setting="gestalt alone")["f1"].item() > 0.7
    assert book_f1(names["result"].pairs) == pytest.approx(rows.filter(experiment="plans")["f1"][0])


def test_a_sample_is_scored_on_its_labelled_pairs_only(books, tmp_path):
    job = barm.Job.of(*books, blocker="topk:k=2")
    blocking = job.block()
    truth = read(TRUTH).with_columns(label=1)
    labels = blocking.by_id(place=range(len(blocking)))[::3].join(truth, ["left_id", "right_id"], "left").fill_null(0)
    report = compare(*books, truth=labels, only=["measures", "plans", "answers"], **FEW)
    assert "a sample cannot answer every question" in repr(report)
    report.write(tmp_path / "page.html")
    for text in (repr(report), Page(tmp_path / "page.html").text):
        assert f"scored on the {len(labels)} labelled pairs only" in text
    assert set(report.rows["scored_on"]) == {"labelled pairs only"}

    found = set(barm.link(*books).pairs["left_id", "right_id"].rows())
    said = [pair in found for pair in labels["left_id", "right_id"].rows()]
    assert report.rows.filter(name="starting plan")["f1"].item() == pytest.approx(f1_score(labels["label"], said))

    titles = job.following(evolve(job.plan, comparisons=(barm.Comparison("title", ("Title",)),))).compare(blocking)
    expected = goodness(titles.values[labels["place"], 0], labels["label"])
    assert report.rows.filter(group="Title")["apc", "anc", "hm"].row(0) == pytest.approx(
        (expected.apc, expected.anc, expected.hm)
    )


def test_plugins_that_fail_or_crash_become_failed_rows(books):
    def crashes(table):
        os._exit(3)

    def overflows(one, other):
        return 7

    def equal(one, other):
        return one == other

    def everything(table):
        return barm.BlockingMatrix.from_pairs(table, [0] * len(table), range(len(table)))

    plan = evolve(barm.infer_plan(*books), blockers=(barm.Step(everything),))
    options = {"blocker": [crashes, "topk"], "measure": [overflows, equal, "same_value"], "plan": plan}
    rows = compare(*books, truth=TRUTH, only=["blockers", "measures"], **options).rows
    notes = dict(rows.filter(verdict="failed").unique("name", keep="first")["name", "note"].rows())
    assert "crashed its process (exit 3)" in notes["crashes"]
    assert "outside 0 to 1" in notes["overflows"]
    assert rows.filter(name="equal")["seconds"].count() == len(evidence(plan))


def test_a_plugin_that_hangs_becomes_a_failed_row_and_is_not_tried_again(books):
    """On a busy machine a sound plugin can miss the timeout too, so nothing is asked of any other."""

    def hangs(one, other):
        time.sleep(600)

    inferred = barm.infer_plan(*books)
    plan = evolve(inferred, blockers=inferred.blockers[:1])
    report = compare(*books, truth=TRUTH, only=["measures"], measure=[hangs, "same_value"], plan=plan, timeout=1)
    rows = report.rows.filter(name="hangs")
    assert rows["verdict"].to_list() == ["failed"] * len(evidence(plan))
    assert rows["note"].str.contains("no answer in 1 s").all()
    assert rows["note"].str.starts_with("skipped").sum() == len(rows) - 1 > 0


def test_a_folder_of_sets_gives_the_same_figures_whatever_the_row_order(people, cli):
    for name, records in [("forwards", people), ("backwards", people.reverse())]:
        (folder := Path("sets", name)).mkdir(parents=True)
        records.drop("person").write_csv(folder / "records.csv")
        records.select("id", cluster="person").write_csv(folder / "clusters.csv")
    assert cli("compare", "sets", "--only", "matchers", "--matcher", "logistic", "-o", "rows.csv").exit_code == 0
    one, other = read("rows.csv").drop("seconds", "peak_mb", "sha256").partition_by("set", include_key=False)
    assert one.equals(other)
    assert float(one["f1"][0]) > 0.9


def test_a_plan_with_other_columns_joins_the_comparison(books, book_f1):
    plans = [barm.infer_plan(*books), barm.infer_plan(*books, ignore="Author")]
    row = compare(*books, truth=TRUTH, plan=plans, only="plans", **FEW).rows.filter(name="plan 2")
    assert row["f1"].item() == pytest.approx(book_f1(barm.link(*books, plan=plans[1]).pairs))


def test_the_users_text_stays_text(books, cli):
    header = "=1+1<script>[/bold]$x^$\x1b"
    for path, column in zip(books, ["Title", "book_title"], strict=True):
        read(path).rename({column: header}).write_csv(f"<i>{path.name}")
    few = [f"--{option}={name}" for option, name in FEW.items()]
    run = cli("compare", "<i>shop.csv", "<i>library.csv", "--truth", TRUTH, *few, "-o", "page.html", "-o", "rows.csv")
    assert header[:-1] in run.stdout
    assert "\x1b" not in run.stdout
    page = Page("page.html")
    assert "script" not in page.tags
    assert header[:-1] in page.text
    assert "<i>shop and <i>library" in page.text
    groups = read("rows.csv")["group"].drop_nulls()
    assert groups.str.contains("=1+1", literal=True).any()
    assert not groups.str.starts_with("=").any()


def test_the_papers_experiments(books, cli):
    run = cli("compare", *books, "--truth", TRUTH, "--paper", "-o", "paper.json", "-o", "paper.html")
    (found,) = json.loads(Path("paper.json").read_text(encoding="utf-8"))["sets"]
    outcomes = {check["comparison"]: check["outcome"] for check in found["claims"]}
    assert len(outcomes) == 11
    assert "not measured" not in outcomes.values()
    assert outcomes["HM on Author"] == outcomes["RMB, against Author alone"] == "holds"
    for text in (run.stdout, Page("paper.html").text):
        assert "CSVML beats edit distance" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give the true matches or some labels"),
        (["--truth", TRUTH, "-o", TRUTH], "would replace a file"),
        (["--truth", TRUTH, "-o", "page.pdf"], "'pdf'"),
        (["--truth", TRUTH, "--blocker", "spam"], "did you mean 'span'"),
        (["--truth", TRUTH, "--matcher", "svm:cots=1"], "did you mean 'cost'"),
        (["--truth", TRUTH, "--sweep", "span"], "cannot read the sweep"),
        (["--truth", TRUTH, "--sweep", "span:treshold=0,1"], "did you mean 'threshold'"),
        (["--truth", TRUTH, "--only", "blocker"], "did you mean 'blockers'"),
        (["--truth", TRUTH, "--only", "blockers", "--save-plan", "best.toml"], "needs the experiment `plans`"),
        (["--truth", TRUTH, "--paper", "--matcher", "svm"], "brings its own plugins"),
        (["--truth", TRUTH, "--timeout", "0"], "a timeout above 0"),
    ],
)
def test_bad_input_gets_one_line(books, cli, words, message):
    run = cli("compare", *books, *words)
    assert run.exit_code == 1
    assert message in run.stderr
    assert len(run.stderr.splitlines()) == 1


def test_tables_are_read_as_in_a_run(cli, books):
    shop, library = (pl.read_csv(path, infer_schema=False) for path in books)
    Path("shop.csv").write_bytes(shop.write_csv().encode("utf-16-le"))
    book = openpyxl.Workbook()
    for name in "May", "June":
        sheet = book.create_sheet(name)
        for row in [library.columns, *library.rows()]:
            sheet.append(row)
    book.save("library.xlsx")
    truth, options = books[0].with_name("true_matches.csv"), "--only blockers --blocker key -q -o out.csv"
    reading = "--encoding", "utf-16-le", "--sheet", "June"
    assert cli("compare", "shop.csv", "library.xlsx", "--truth", truth, *reading, *options.split()).exit_code == 0
    assert "key" in Path("out.csv").read_text(encoding="utf-8")
