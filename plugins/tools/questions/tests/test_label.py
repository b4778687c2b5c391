"""`barm label` as a user runs it, and the file that it keeps."""

import doctest
import json
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import barm_core as barm
from barm_questions import Dataset, Session

FIRMS = "id,name\na,Northwind Traders Ltd\nb,Northwind Traders Ltd UK\nc,Northwind Traders\nd,Northwick Tyres\n"
LABEL = "label firms.csv -o labels.csv --terminal --measure levenshtein"


@pytest.fixture
def firms(cli):
    Path("firms.csv").write_text(FIRMS)
    return Dataset.read("firms.csv")


def saved(path="labels.csv"):
    rows = barm.Labels.read(path).pairs.rows()
    return [("".join(sorted([left, right])), verdict, origin) for left, right, verdict, origin in rows]


def row(dataset, id_):
    return dataset.ids.index_of(id_)


def test_answers_are_saved_and_what_follows_is_not_asked(cli, firms):
    output = cli(LABEL, "yyn").output
    assert saved()[:3] == [("ab", "match", "user"), ("ac", "match", "user"), ("cd", "non-match", "user")]
    assert sorted(saved()[3:]) == [
        (pair, verdict, "inferred") for pair, verdict in [("ad", "non-match"), ("bc", "match"), ("bd", "non-match")]
    ]
    assert "The strict guidelines" in output
    assert "Nothing is left to ask" in output
    assert (
        barm.Job.of("firms.csv", labels="labels.csv").constraints.labels.sum() == 2
    )  # the answers, without the one inferred


def test_a_second_start_resumes(cli, firms):
    for key in "yyn":
        cli(LABEL, key)
    cli(LABEL.replace("labels.csv", "at-once.csv"), "yyn")
    assert Path("labels.csv").read_text() == Path("at-once.csv").read_text()


def test_going_back_removes_the_answer_and_what_followed_but_no_earlier_sessions(cli, firms):
    cli(LABEL, "y")
    cli(LABEL, "ynbbbbu")
    assert saved() == [("ab", "match", "user"), ("ac", "uncertain", "user")]


def test_the_loose_guidelines_infer_nothing_and_are_remembered(cli, firms):
    assert "The loose guidelines" in cli(f"{LABEL} --guidelines loose", "y").output
    output = cli(LABEL, "ynq").output
    assert {origin for *_, origin in saved()} == {"user"}
    assert "Contradiction: 'b' = 'a' = 'c', but" in output or "Contradiction: 'c' = 'a' = 'b', but" in output


def test_a_discarded_record_is_asked_about_no_more_and_its_labels_do_not_count(cli, firms):
    cli(LABEL, "y")
    Session(firms, "labels.csv").discard(row(firms, "a"))
    cli(LABEL, "uuuuuu")
    assert sorted(pair for pair, *_ in saved()[1:]) == ["bc", "bd", "cd"]
    assert not len(barm.Job.of("firms.csv", labels="labels.csv").constraints.labels)


@pytest.mark.parametrize(("key", "side"), [("l", 0), ("r", 1)])
def test_a_link_tells_which_side_was_discarded(cli, firms, key, side):
    cli("label firms.csv firms.csv -o labels.csv --terminal --measure levenshtein", key)
    assert [at for at, _ in barm.Labels.read("labels.csv").discarded] == [side]


def test_equal_ids_in_two_files_are_told_apart(cli, firms):
    Path("more.csv").write_text("id,name\na,Northwind Traders Ltd.\nz,Contoso\n")
    cli("label firms.csv more.csv --dedupe -o labels.csv --terminal --measure levenshtein", "y")
    assert saved() == [("firms.csv:amore.csv:a", "match", "user")]
    assert len(barm.Job.of("firms.csv", "more.csv", linking=False, labels="labels.csv").constraints.labels) == 1


def test_the_users_own_columns_and_rows_are_kept(cli, firms):
    Path("labels.csv").write_text("Left_ID;Right_ID;Label;note\na;b;TRUE;rang them\nc;d;;ask Jo\n")
    cli(LABEL, "u")
    frame = pl.read_csv("labels.csv", infer_schema=False)
    assert frame.select("label", "note").rows() == [("TRUE", "rang them"), (None, "ask Jo"), ("?", None)]


def test_two_sessions_at_once_lose_nothing(firms):
    one, other = Session(firms, "labels.csv"), Session(firms, "labels.csv")
    one.answer((0, 1), "uncertain")
    other.answer((2, 3), "match")
    one.answer((0, 2), "uncertain")
    other.undo()
    assert [verdict for _, verdict, _ in saved()] == ["uncertain", "uncertain"]


def test_an_edit_that_cannot_be_read_is_never_saved_over(firms):
    session = Session(firms, "labels.csv")
    Path("labels.csv").write_text(edited := "left_id,right_id,label\na,b,1\nc,d,maybe\n")
    for _ in range(2):
        with pytest.raises(barm.BarmError, match="'maybe'"):
            session.answer((0, 1), "uncertain")
    assert Path("labels.csv").read_text() == edited


def test_an_answer_replaces_an_earlier_one_on_an_identical_copy(cli):
    Path("firms.csv").write_text(FIRMS + "e,Northwind Traders Ltd\n")
    Path("labels.csv").write_text("left_id,right_id,label,origin\ne,b,1,user\n")
    session = Session(dataset := Dataset.read("firms.csv"), "labels.csv")
    session.answer(tuple(sorted(row(dataset, id_) for id_ in "ab")), "non-match")
    assert saved() == [("ab", "non-match", "user")]
    session.undo()
    assert saved() == [("be", "match", "user")]


def test_json_lines_without_spans_are_a_table(cli, firms):
    pl.read_csv("firms.csv").write_ndjson("firms.jsonl")
    cli(LABEL.replace("firms.csv", "firms.jsonl"), "y")
    assert saved() == [("ab", "match", "user")]


def test_a_column_named_id_is_shown_beside_the_real_id(cli):
    Path("firms.csv").write_text("key,id,name\nfirst,AB-12,Northwind\nsecond,AB-13,Northwind Ltd\n")
    output = cli(f"{LABEL} --id key").output
    assert all(text in output for text in ("first", "second", "AB-12", "AB-13"))


def test_an_inferred_label_that_was_edited_is_not_dropped_in_silence(cli, firms, caplog):
    Path("labels.csv").write_text("left_id,right_id,label,origin\na,b,1,user\na,c,1,user\nb,c,0,inferred\n")
    cli(LABEL)
    assert "no longer follow" in caplog.text


@pytest.mark.parametrize("ending", ["csv", "tsv", "parquet"])
def test_any_spelling_comes_back_from_the_file(tmp_path, ending):
    ids = ["=1+1", 'a,"b"', "NA", "x;y\tz", "two\nlines", "007", "北京", "x"]
    dataset = Dataset.of_tables({"id": ids, "name": [f"name {n}" for n in range(8)]}, id="id")
    session = Session(dataset, tmp_path / f"labels.{ending}")
    for low in range(6):
        session.answer((low, low + 1), "uncertain")
        assert Session(dataset, session.path).answers.given.equals(session.answers.given)
    session.discard(7)
    assert Session(dataset, session.path).answers.discarded.nonzero()[0].tolist() == [7]


def test_text_is_neither_markup_nor_a_control_code(cli):
    Path("firms.csv").write_text("id,name\na,[red]North\x1b[2J[/]\nb,North\u202e [/x]\n", encoding="utf-8")
    output = cli(LABEL).output
    assert "[red]North�[2J[/]" in output
    assert not {"\x1b", "\u202e"} & set(output)


def test_names_in_text_are_shown_in_their_passages_and_pooled_by_all_58(cli):
    texts = ["Aid reached Darfur on Monday.", "Talks on Darfour have stalled."]
    Path("news.jsonl").write_text("".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)))
    Path("spans.csv").write_text("doc_id,start,end\n0,12,18\n1,9,16\n")
    output = cli("label news.jsonl --spans spans.csv -o labels.csv --terminal --pool", "y").output
    assert "58 measures" in output
    assert "Aid reached ⟦Darfur⟧ on Monday." in output
    assert saved() == [("DarfourDarfur", "match", "user")]


def test_tables_need_no_text_plugin(firms):
    code = "import sys; sys.modules['barm_text'] = None; from barm_core.cli import main; main()"
    subprocess.run([sys.executable, "-c", code, *LABEL.split()], input=b"y", check=True, capture_output=True)
    assert saved() == [("ab", "match", "user")]


@pytest.mark.parametrize(
    ("more", "content", "message"),
    [
        ("-o firms.csv", "", "would replace"),
        ("-o sqlite:///labels.db?table=labels", "", "answers are kept in a file"),
        ("--measure levenstein", "", "did you mean 'levenshtein'"),
        ("--column nmae", "", "did you mean 'name'"),
        ("--min-frequency 2", "", "is for names in text"),
        ("", "title,price\nkettle,3\n", "no column in labels.csv"),
        ("", "left_id,right_id,label\na,q,1\n", "no record with the id 'q'"),
        ("", "left_id,right_id,label\na,b,x\n", "'x' on a pair"),
    ],
)
def test_bad_input_is_refused_in_one_line_and_changes_nothing(cli, firms, more, content, message):
    Path("labels.csv").write_text(content)
    outcome = cli(f"{LABEL} {more}", "y")
    assert (outcome.exit_code, outcome.output.count("\n")) == (1, 1)
    assert message in outcome.output
    assert (Path("labels.csv").read_text(), Path("firms.csv").read_text()) == (content, FIRMS)


def test_the_readme_runs(cli):
    outcome = doctest.testfile(str(Path(__file__).parents[1] / "README.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


def test_the_learner_asks_by_default_and_an_undone_question_comes_again(cli, firms):
    output = cli("label firms.csv -o labels.csv --terminal", "ybu").output
    (said,) = re.findall(r"Saved as match: (\w) / (\w)", output)
    assert "The learner chooses" in output
    assert saved() == [("".join(sorted(said)), "uncertain", "asked")]


def test_without_a_page_the_terminal_asks(cli, firms, monkeypatch):
    monkeypatch.setattr("barm_questions.command.entry_points", lambda group: [])
    cli(LABEL.replace("--terminal", ""), "y")
    assert saved() == [("ab", "match", "user")]
