"""`barm label` in a real browser."""

import json
import signal
from pathlib import Path

import polars as pl
from playwright.sync_api import expect

import barm_core as barm
from barm_questions.progress import Changes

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


def together(*ids):
    entities = barm.dedupe("people.csv", labels="labels.csv").entities
    return entities.filter(pl.col("id").is_in(ids))["cluster"].n_unique() == 1


def test_label_by_keyboard_undo_kill_and_resume(start, page, press):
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
    press(page, "y", moves_on=False)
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
    page.evaluate("shownAt = -Infinity")
    page.keyboard.down("n")  # held down, it answers no more
    page.keyboard.up("n")

    server.send_signal(signal.SIGINT)
    assert "Saved in labels.csv" in server.communicate()[0]
    assert server.returncode == 0
    assert saved() == expected


def test_a_cell_holding_markup_is_shown_as_text_in_every_view(start, page, press):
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
    shows("no record in firms.csv has the id")
    assert saved() == [({id_, "2"}, "1")]


def test_a_split_and_a_merge_hold_in_the_next_run(start, page, press):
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

    press(page, page.locator(".listed", has_text="a2").get_by_role("button", name="Merge"))
    expect(page.locator("h1")).to_have_text("An entity of 3 records")
    assert {label for _, label in saved()} == {"1"}

    page.get_by_role("searchbox").press_sequentially("osric\n")
    expect(page.locator(".listed")).to_have_count(1)
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("h1")).to_have_text("An entity of 4 records")
    assert together("a1", "a2", "a3", "e1")
    press(page, "b")
    assert not together("a1", "e1")


def test_names_are_shown_in_their_sentences(start, page, press):
    texts = ["Aid reached Darfur on <b>Monday.", "Talks on Darfour have stalled."]
    Path("news.jsonl").write_text("".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)))
    Path("spans.csv").write_text("doc_id,start,end\n0,12,18\n1,9,16\n")
    page.goto(start("label news.jsonl --spans spans.csv -o labels.csv --measure levenshtein")[1])
    assert sorted(page.locator(".passage").all_inner_texts()) == texts
    assert sorted(page.locator(".passage b").all_inner_texts()) == ["Darfour", "Darfur"]
    expect(page.locator("mark.differs")).to_have_text("o")
    expect(page.locator(".tally")).to_contain_text("1 to go")

    page.keyboard.press("w")
    expect(page.locator(".reason")).to_be_visible()
    expect(page.locator(".told svg").first).to_be_hidden()
    page.get_by_text("How the score was worked out").click()
    expect(page.locator(".told svg").first).to_be_visible()
    press(page, "y")
    expect(page.locator("h1")).to_have_text("Nothing is left to ask")
    assert saved() == [({"Darfour", "Darfur"}, "1")]
    page.get_by_role("link", name="Entities", exact=True).click()
    expect(page.locator("a.listed")).to_contain_text("2 spellings")


def test_a_second_press_or_click_does_not_answer_the_next_pair(start, page, press):
    Path("people.csv").write_text(PEOPLE)
    page.goto(start(LABEL)[1])
    page.clock.install(time=0)
    page.clock.pause_at(10)
    press(page, "u")
    page.clock.run_for(120)
    page.keyboard.press("u")
    page.clock.run_for(300)
    press(page, page.get_by_role("button", name="Non-match"))
    page.clock.run_for(400)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_role("button", name="Non-match")).to_be_focused()
    assert not page.evaluate("saving")
    page.evaluate("document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'н', code: 'KeyY', bubbles: true}))")
    expect(page.locator(".tally .match")).to_have_text("1 match")
    assert [label for _, label in saved()] == ["?", "0", "1"]

    page.route("**/answer", lambda _: None)  # the server hangs
    press(page, "u", moves_on=False)
    page.clock.run_for(9000)
    expect(page.get_by_role("alert")).to_contain_text("has not answered")


def test_another_tab_and_an_edit_of_the_file_are_never_overwritten(start, page, press, chromium):
    Path("people.csv").write_text(PEOPLE)
    other, address = chromium.new_page(), start(LABEL)[1]
    for tab in (page, other):
        tab.goto(address)
    first = asked(page)
    press(page, "y")
    press(other, "n")
    expect(other.get_by_role("alert")).to_contain_text("changed in another tab")
    assert asked(other) != first
    press(other, "b", moves_on=False)
    expect(other.get_by_role("alert")).to_contain_text("made in another tab")
    assert saved() == [(first, "1")]

    for tab in (page, other):
        tab.goto(address + "entity/0")
    page.get_by_label("a2").check()
    press(page, "s")
    press(other, "a")
    expect(other.locator("h1")).to_have_text("An entity of 2 records")
    assert not together("a1", "a2")
    other.close()

    Path("labels.csv").write_text("left_id,right_id,label\na1,e1,1\n")
    page.reload()
    expect(page.locator(".members")).to_contain_text("Osric")
    press(page, "b", moves_on=False)
    expect(page.get_by_role("alert")).to_contain_text("has since been changed")


def test_only_what_will_hold_is_saved_and_any_answer_can_be_changed(start, page, press):
    Path("people.csv").write_text(PEOPLE)
    Path("labels.csv").write_text("left_id,right_id,label,origin\nb1,b2,1,asked\na2,,x,user\n")
    address = start(f"{LABEL} --must-agree city")[1]
    for ids, refusal in [("a1&right=a2", "a2 is discarded"), ("d2&right=d1", "differ in city")]:
        page.goto(f"{address}why?left={ids}")
        press(page, "y", moves_on=False)
        expect(page.get_by_role("alert")).to_contain_text(refusal)
    page.goto(address + "entity/0")
    expect(page.locator("tr", has_text="a2")).to_contain_text("discarded")

    page.get_by_role("link", name="Answers").click()
    press(page, page.get_by_role("button", name="Non-match"))
    expect(page.get_by_role("button", name="Non-match")).to_have_attribute("aria-pressed", "true")
    press(page, page.get_by_role("button", name="Restore"))
    assert saved() == [({"b1", "b2"}, "0")]
    assert pl.read_csv("labels.csv")["origin"].to_list() == ["asked"]
    press(page, page.get_by_role("button", name="Remove"))
    assert saved() == []
    press(page, "b")
    assert saved() == [({"b1", "b2"}, "0")]


def test_identical_rows_are_counted_found_and_split(start, page, press):
    wide = {f"column {n}": [f"the {n}th of many long values"] * 30 + [None] * 2 for n in range(9)}
    pl.DataFrame({"name": ["Zoë O’Hara"] * 30 + ["Ivo Lund", "Flat 31"], **wide}).write_csv("people.csv")
    page.goto(start(LABEL)[1] + "entities")
    expect(page.locator("a.listed")).to_contain_text("30 records")
    for query, hit in [("zoe ohara", "name: Zoë O’Hara"), ("cluster 2", "cluster number"), ("31", "its id")]:
        page.get_by_role("searchbox").fill(query)
        page.keyboard.press("Enter")
        expect(page.locator(".hit").first).to_contain_text(hit)
    expect(page.locator("a.listed")).to_contain_text(["Ivo Lund", "Flat 31"])

    page.goto(page.url.partition("entities")[0] + "entity/0")
    page.locator(".scroll").evaluate("table => table.scrollLeft = 5000")
    assert page.locator(".scroll").evaluate("table => table.scrollLeft")
    expect(page.get_by_label("7", exact=True)).to_be_in_viewport()
    page.get_by_label("7", exact=True).check()
    press(page, "s")
    expect(page.locator("h1")).to_have_text("An entity of 29 records")
    clusters = barm.dedupe("people.csv", labels="labels.csv").entities["cluster"].to_list()
    assert [clusters.count(cluster) for cluster in clusters[5:8]] == [29, 1, 29]
    press(page, "b")
    expect(page.locator("h1")).to_have_text("An entity of 30 records")


def test_the_page_says_when_to_stop_and_hands_over_the_result(start, page, press):
    books = Path(__file__).parents[4] / "docs/examples"
    truth = set(map(frozenset, pl.read_csv(books / "true_matches.csv", infer_schema=False).rows()))
    shop, library = (pl.read_csv(books / name, infer_schema=False) for name in ("shop.csv", "library.csv"))
    tables = "shop.csv", "library.csv"
    shop.filter(pl.col("Title").str.contains("^The [A-L]")).write_csv("shop.csv")
    library.filter(pl.col("book_title").str.contains("^The [A-L]")).write_csv("library.csv")
    server, address = start("label shop.csv library.csv -o labels.csv")
    page.goto(address)
    while not page.locator(".advice.enough").count():
        press(page, "y" if frozenset(asked(page)) in truth else "n")
        assert len(saved()) < 80
    page.locator(".advice").get_by_role("link", name="Finish").click()
    before, after = (
        set(barm.link(*tables, labels=file).pairs["left_id", "right_id"].rows()) for file in (None, "labels.csv")
    )
    expect(page.locator(".told")).to_contain_text(str(Changes(len(after - before), len(before - after))))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the result").click()
    assert set(pl.read_csv(download.value.path(), infer_schema=False)["left_id", "right_id"].rows()) == after
    press(page, page.get_by_role("button", name="Stop BARM"))
    assert "Saved in labels.csv" in server.communicate()[0]
    assert server.returncode == 0
