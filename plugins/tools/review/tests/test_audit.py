"""`barm audit`, and its file."""

import re
import signal
from itertools import product
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import barm_core as barm
from barm_core.cli import main
from barm_questions import Dataset
from barm_review.browser.audit import Audit

GIVEN, FAMILY = ["Leonor", "Tobias", "Imogen", "Osric"], ["Fairbrass", "Holmqvist", "Nakashiro", "Corvane", "Hexley"]


@pytest.fixture
def people(tmp_path, monkeypatch):
    """Each is there twice, under ids that share their number."""
    monkeypatch.chdir(tmp_path)
    rows = [
        (f"{number}{copy}", f"{given} {family}{'e' * (copy == 'b')}", f"19{number + 50}-0{number % 9 + 1}-{number + 9}")
        for (number, (given, family)), copy in product(enumerate(product(GIVEN, FAMILY), 1), "ab")
    ]
    pl.DataFrame(rows, ["id", "name", "born"], orient="row").write_csv("people.csv")


def audit_of(size, **options):
    dataset = Dataset.read("people.csv", **options)
    return Audit.of(dataset, dataset.job.run(), "audit.csv", size)


def sheet():
    return pl.read_csv("audit.csv", infer_schema=False)


def test_answer_blind_undo_kill_resume_and_read_the_figures(people, start, page, press):
    def answer(key=None):
        one, other = page.locator(".versus .id").all_inner_texts()
        frames.add(re.sub(r"[\d\s]", "", page.locator("body").evaluate(WITHOUT_THE_RECORDS)))
        press(page, key or "ny"[one[:-1] == other[:-1]])

    frames, line = set(), "audit people.csv -o audit.csv --size 50"
    server, address = start(line)
    page.goto(address)
    for key in (None, None, "u", "b"):
        answer(key)
    server.kill()
    assert sheet()["answer"].is_not_null().arg_true().to_list() == [0, 1]

    server, address = start(line)
    page.goto(address)
    expect(page.locator(".progress")).to_contain_text("2 of 50")
    for _ in range(48):
        answer()
    assert sheet()["stratum"].n_unique() > 1
    assert len(frames) == 1  # whatever the run made of a pair, its page is the same

    matched = sheet().filter(pl.col("stratum").str.starts_with("matched"))
    found = barm.dedupe("people.csv").pairs
    assert matched.height == found.height  # so few that all were asked, and precision is known exactly
    precision = f"{(found['left_id'].str.head(-1) == found['right_id'].str.head(-1)).mean():.1%}"
    expect(page.locator("#precision .figure")).to_have_text(precision)
    server.send_signal(signal.SIGINT)
    said = server.communicate()[0]
    assert f"Precision: {precision} (95% interval" in said
    assert CliRunner().invoke(main, line.split()).stdout in said


WITHOUT_THE_RECORDS = """body => {
  const copy = body.cloneNode(true);
  delete copy.querySelector("main").dataset.revision;
  copy.querySelectorAll(".versus, .others").forEach(part => part.remove());
  return copy.innerHTML.replaceAll(location.pathname, "");
}"""


def test_labelled_pairs_are_not_drawn_and_answers_cannot_train(people):
    labels = {"left_id": ["1a", "1b", "3a", "4a"], "right_id": ["1b", "2a", "3b", None], "label": ["1", "0", "?", "x"]}
    audit_of(10_000, labels=labels).answer(0, "match")
    drawn = {frozenset(pair) for pair in sheet().select("left_id", "right_id").rows()}
    assert {"2a", "2b"} in drawn
    assert not drawn & set(map(frozenset, [("1a", "1b"), ("1b", "2a"), ("1a", "2a"), ("3a", "3b"), ("4a", "4b")]))
    with pytest.raises(barm.BarmError, match="label"):
        barm.dedupe("people.csv", labels="audit.csv")


def test_a_larger_size_extends_the_sample_and_keeps_answers_and_notes(people):
    audit = audit_of(50)
    sheet().with_columns(note=pl.lit("rang them")).write_csv("audit.csv")
    audit.answer(0, "match")
    before = sheet()
    assert audit_of(60).question()[0] == 1
    assert audit_of(50).sheet.height == 60
    assert sheet().head(50).equals(before)
    assert before["note"].count() == 50


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_any_id_comes_back_from_the_file(tmp_path, ending):
    ids = ["=1+1", 'a,"b"', "NA", "x;y\tz", "two\nlines", "007", "北京", "null"]
    dataset = Dataset.read({"id": ids, "name": [f"Leonor Fairbrass {n}" for n in range(8)]}, id="id")
    result, path, seen = dataset.job.run(), tmp_path / f"audit.{ending}", set()
    audit = Audit.of(dataset, result, path, 50)
    while asked := audit.question():
        seen.update(asked[1])
        audit.answer(asked[0], "uncertain")
    assert len(seen) == len(ids)
    assert Audit.of(dataset, result, path, 50).current


def test_a_file_that_a_spreadsheet_sorted_and_saved_its_own_way_resumes(people):
    audit_of(50).answer(0, "match")
    sheet().sort("left_id").write_csv("audit.csv", separator=";", include_bom=True, line_terminator="\r\n")
    audit = audit_of(50)
    assert (audit.current, audit.answered) == (True, 1)


def test_a_sample_of_an_earlier_run_is_kept_and_said_to_be_so(people):
    audit_of(50).answer(0, "match")
    sheet().with_columns(answer=pl.lit("Match")).write_csv("audit.csv")
    before = Path("audit.csv").read_text()
    output = (
        CliRunner().invoke(main, ["audit", "people.csv", "-o", "audit.csv", "--ignore", "born", "--size", "80"]).output
    )
    assert "of an earlier run" in output
    assert Path("audit.csv").read_text() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (pl.col("left_id", "right_id", "answer"), "not an audit's file"),
        ({"answer": "yes"}, "has the answer 'yes'"),
        ({"format": "2"}, "newer BARM"),
        ({"pairs_in_stratum": "1"}, "were changed"),
    ],
)
def test_a_file_that_cannot_be_resumed_is_refused_and_left_alone(people, change, message):
    audit_of(50)
    if isinstance(change, dict):
        change = [pl.lit(change[name]).alias(name) if name in change else name for name in sheet().columns]
    sheet().select(change).write_csv("audit.csv")
    before = Path("audit.csv").read_text()
    with pytest.raises(barm.BarmError, match=message):
        audit_of(50)
    assert Path("audit.csv").read_text() == before


def test_a_url_is_refused_since_its_answers_would_not_be_resumed(people):
    outcome = CliRunner().invoke(main, ["audit", "people.csv", "-o", "sqlite:///audit.db?table=audit", "--no-open"])
    assert outcome.exit_code == 1
    assert "answers are kept in a file" in outcome.output


def test_a_file_of_format_1_opens(people):
    Path("audit.csv").write_text(
        stored := "left_id,right_id,answer,stratum,pairs_in_stratum,format\n"
        '1a,1b,match,"matched, score 0.99 or more",2,1\n'
        '2a,2b,non-match,"matched, score 0.99 or more",2,1\n'
        '3a,3b,match,"apart, score under 0.01",1,1\n'
        '4a,5b,,"apart, score 0.1 or more",7,1\n'
    )
    audit = audit_of(50)
    line, rows = audit.question()
    assert (audit.answered, line, set(audit.dataset.ids.gather(rows))) == (3, 3, {"4a", "5b"})
    assert Path("audit.csv").read_text() == stored
    audit.answer(line, "non-match")
    assert [estimate.value for estimate in audit.strata.estimates().values()] == [0.5, 0.5]


def test_a_finished_audit_reopens_and_is_saved_with_its_data_options_and_wrong_pairs(people, start, page, press):
    audit = audit_of(50, ignore="born")
    for line, (left, right) in enumerate(audit.sheet["left_id", "right_id"].rows()):
        audit.answer(line, "match" if left[:-1] == right[:-1] or line % 5 == 0 else "non-match")
    line = "audit people.csv -o audit.csv --size 50 --ignore born"
    page.goto(start(f"{line} --reopen")[1] + "answers")
    press(page, page.get_by_role("button", name="Uncertain").first)
    assert sheet()["answer"][-1] == "uncertain"
    page.get_by_role("link", name="Figures").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as a page").click()
    assert CliRunner().invoke(main, [*line.split(), "--report", "audit.html"]).exit_code == 0
    saved = Path("audit.html").read_text("utf-8")
    assert saved == download.value.path().read_text("utf-8")
    page.goto("about:blank")
    page.set_content(saved)
    expect(page.locator("#audited")).to_contain_text("people.csv (40 records) with --ignore born")
    assert not re.search(r"19\d\d-", page.locator("main").inner_text())  # the ignored column stays private
    errors = sheet()[:-1].filter(pl.col("stratum").str.starts_with("matched") != (pl.col("answer") == "match"))
    listed = {tuple(error.locator(".id").all_inner_texts()) for error in page.locator(".error").all()}
    assert listed == set(errors["left_id", "right_id"].rows()) != set()


@pytest.mark.parametrize("ignore", [(), "id"], ids=["ids", "row numbers"])
def test_an_audit_follows_its_records_and_goes_on_without_a_deleted_one(people, ignore):
    def asked(audit):
        return [audit.dataset.describe(row)["name"] for row in audit.question()[1]]

    audit = audit_of(50, ignore=ignore)
    gone = asked(audit)[0]
    audit.answer(0, "match")
    second = asked(audit)
    pl.read_csv("people.csv").reverse().write_csv("people.csv")
    audit = audit_of(50, ignore=ignore)
    assert asked(audit) == second
    assert audit.current
    pl.read_csv("people.csv").filter(~pl.col("name").is_in([gone, second[0]])).write_csv("people.csv")
    audit = audit_of(50, ignore=ignore)
    while question := audit.question():
        audit.answer(question[0], "match")
    assert 0 < audit.unaskable == 50 - audit.answered == audit.tally["uncertain"].sum()
    assert audit.strata.estimates()["precision"].value == 1
