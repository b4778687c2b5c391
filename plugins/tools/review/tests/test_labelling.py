"""`barm label` in a real browser."""

import json
import signal
from pathlib import Path

import polars as pl
from playwright.sync_api import expect

import barm_core as barm

PEOPLE = """id,name,born,city
a1,Leonor Fairbrass,1971-03-04,Leeds
a2,Leonor Fairbras,1971-03-04,Leeds
a3,Leonora Fairbrass,1971-03-04,Leeds
b1,Tobias Holmqvist,1988-11-23,Malmo
b2,Tobias Holmquist,1988-11-23,Malmo
c1,Ravi Nakashiro,1954-07-19,Osaka
c2,Ravi Nakashiro Jr,1990-01-02,Osaka
d1,Imogen Hexley,1962-09-30,Perth
d2,Imogen Corvane,1962-09-30,Hobart
e1,Osric Ravensworth,2001-05-12,Bath
"""
LABEL = "label people.csv -o labels.csv"


def saved():
    lines = pl.read_csv("labels.csv", infer_schema=False).remove(origin="inferred")
    return [
        ({left, right} - {None}, label) for left, right, label in lines.select("left_id", "right_id", "label").rows()
    ]


def asked(page):
    return set(page.locator(".versus .id").all_inner_texts())


def press(page, key):
    """Returns once the page has moved on."""
    before = page.query_selector("main")
    page.keyboard.press(key)
    before.wait_for_element_state("hidden")


def together(*ids):
    entities = barm.dedupe("people.csv", labels="labels.csv").entities
    return entities.filter(pl.col("id").is_in(ids))["cluster"].n_unique() == 1


def test_label_by_keyboard_undo_kill_and_resume(start, page):
    Path("people.csv").write_text(PEOPLE)
    server, address = start(LABEL)
    page.goto(address)
    expected = []
    for key, label in zip("ynu", "10?", strict=True):
        expected.append((asked(page), label))
        press(page, key)
        assert saved() == expected

    for _ in range(2):
        press(page, "b")
        assert asked(page) == expected.pop()[0]
        assert saved() == expected
    expected.append(({page.locator(".versus .id").last.inner_text()}, "x"))
    press(page, "r")

    server.kill()
    server.wait()
    page.keyboard.press("y")
    expect(page.get_by_role("alert")).to_contain_text("BARM has stopped")
    assert saved() == expected

    server, again = start(LABEL)
    assert again.split("/")[3] != address.split("/")[3]
    page.goto(again)
    expect(page.locator(".tally .match")).to_have_text("1 match")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert asked(page) != expected[0][0]
    assert not asked(page) & expected[1][0]
    expected.append((asked(page), "0"))
    page.keyboard.down("n")
    expect(page.locator(".tally .non-match")).to_have_text("1 non-match")
    page.keyboard.down("n")  # held down, it answers no more
    page.keyboard.up("n")

    server.send_signal(signal.SIGINT)
    assert "Saved in labels.csv" in server.communicate()[0]
    assert server.returncode == 0
    assert saved() == expected


def test_a_cell_holding_markup_is_shown_as_text_in_every_view(start, page):
    cell, heading, id_ = "<script>document.title='run'</script> <img src=x> {{7*7}}", "<i>name</i>", '"><u>1&amp;'
    table = {"id": [id_, "2"], heading: [cell, f"{cell} North"], "phone": ["020 7946 0018"] * 2}
    pl.DataFrame(table).write_csv("firms.csv")
    page.goto(start("label firms.csv -o labels.csv --id id")[1])

    def shows(*texts):
        for text in texts:
            expect(page.locator("body")).to_contain_text(text)
        assert not page.locator("body script, main img, body u, th i").count()

    shows(cell, heading, id_)
    expect(page.locator("mark")).to_have_text("North")
    press(page, "y")
    shows(id_, "Nothing is left to ask")
    page.get_by_role("link", name="Entities", exact=True).click()
    shows(cell, id_)
    page.locator("a.listed").click()
    shows(cell, heading, id_)
    page.get_by_role("link", name="Why?").first.click()
    shows(cell, id_)
    page.get_by_label("Left").fill(cell)
    page.keyboard.press("Enter")
    shows("no record with the id")
    assert saved() == [({id_, "2"}, "1")]


def test_a_split_and_a_merge_hold_in_the_next_run(start, page):
    Path("people.csv").write_text(PEOPLE)
    page.goto(start(LABEL)[1] + "entities")
    page.get_by_role("searchbox").press_sequentially("leonor LEEDS\n")
    expect(page.locator("a.listed")).to_have_count(1)
    page.locator("a.listed").click()
    expect(page.locator("h1")).to_have_text("An entity of 3 records")
    page.keyboard.press("s")
    expect(page.get_by_role("alert")).to_contain_text("tick the records")

    page.get_by_label("a2").check()
    press(page, "s")
    expect(page.locator("h1")).to_have_text("An entity of 2 records")
    assert together("a1", "a3")
    assert not together("a1", "a2")

    page.locator(".listed", has_text="a2").get_by_role("button", name="Merge").click()
    expect(page.locator("h1")).to_have_text("An entity of 3 records")
    assert {label for _, label in saved()} == {"1"}

    page.get_by_role("searchbox").press_sequentially("osric\n")
    expect(page.locator(".listed")).to_have_count(1)
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("h1")).to_have_text("An entity of 4 records")
    assert together("a1", "a2", "a3", "e1")
    press(page, "b")
    assert not together("a1", "e1")


def test_names_are_shown_in_their_sentences(start, page):
    texts = ["Aid reached Darfur on <b>Monday.", "Talks on Darfour have stalled."]
    Path("news.jsonl").write_text("".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)))
    Path("spans.csv").write_text("doc_id,start,end\n0,12,18\n1,9,16\n")
    page.goto(start("label news.jsonl --spans spans.csv -o labels.csv --measure levenshtein")[1])
    assert sorted(page.locator(".passage").all_inner_texts()) == texts
    assert sorted(page.locator(".passage b").all_inner_texts()) == ["Darfour", "Darfur"]
    expect(page.locator("mark.differs")).to_have_text("o")
    expect(page.locator(".tally")).to_contain_text("1 to go")

    page.keyboard.press("w")
    expect(page.locator(".told svg").first).to_be_visible()
    press(page, "y")
    expect(page.locator("h1")).to_have_text("Nothing is left to ask")
    assert saved() == [({"Darfour", "Darfur"}, "1")]
    page.get_by_role("link", name="Entities", exact=True).click()
    expect(page.locator("a.listed")).to_contain_text("2 spellings")
