import datetime
import json
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import barm_core as barm
from barm_lookup import Index, growing, postings


def invented(count):
    rng = random.Random(1)

    def word():
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(3)).title()

    given, surnames = [word() for _ in range(40)], [word() for _ in range(200)]
    return [
        {
            "id": number,
            "given_name": rng.choice(given),
            "surname": rng.choice(surnames),
            "dob": f"{rng.randint(1, 28):02}/{rng.randint(1, 12):02}/{rng.randint(1940, 2005)}",
            "email": f"{word()}@example.org",
        }
        for number in range(count)
    ]


PEOPLE = invented(400)
ANN = {"id": 1000, "given_name": "Annabel", "surname": "Okonkwo", "dob": "03/04/1980", "email": "ao@example.net"}


@pytest.fixture
def index():
    return Index.build(pl.DataFrame([*PEOPLE[:300], ANN]))


@pytest.mark.parametrize(
    "record",
    [
        {"Given Name": "Anabel", "SURNAME": "Okonkwo", "dob": datetime.date(1980, 4, 3), "password": "x"},
        {"email": "AO@example.net", "surname": "Okonkwo", "dob": float("nan")},
        {"surname": "Okonkwo", "dob": "03/04/1980"},  # day first, as in the reference
        "Annabel Okonkwo",
        "Okonkwo, Annabel",
    ],
)
def test_a_record_with_some_of_the_columns(index, record):
    (found,) = index.lookup(record)
    assert (found.id, found.record, found.match) == (1000, ANN, True)


def test_reasons_say_what_speaks_against(index):
    (found,) = index.lookup(ANN | {"dob": "21/11/1955", "email": None}, top=1)
    weights = {reason.columns: reason.weight for reason in found.reasons}
    assert (found.id, found.match, ("email",) in weights) == (1000, False, False)
    assert weights["dob",] < 0 < weights["given_name", "surname"]


def test_an_answer_never_depends_on_what_else_is_asked(index, library):
    books = Index.build(library)
    titles = [{"book_title": title[:-3]} for title in library["book_title"][:6]] * 2
    people = [person | {"email": None} for person in PEOPLE[295:305]] + [{"dob": "04/30/1980"}] * 5 + [ANN] * 3
    for asked, records in (books, titles), (index, people):
        assert asked.lookup_each(records, top=3) == [asked.lookup(record, top=3) for record in records]


@pytest.mark.parametrize("asked", [pd.DataFrame([ANN]), pl.DataFrame([ANN]), ANN, "Annabel Okonkwo"])
def test_headers_and_letters_are_never_taken_for_records(index, asked):
    with pytest.raises(barm.BarmError, match="takes a list of records"):
        index.lookup_each(asked)


def test_the_scores_are_those_of_a_batch(index):
    asked = pl.DataFrame(PEOPLE[:40]).with_columns(pl.col("surname") + "e", pl.col("id") + 5000, email=None)
    reference = index.reference.records.whole
    link = barm.link(asked, reference, ignore="email")
    batch = link.blocking.by_id(score=link.resolution.pairwise).select("left_id", "right_id", "score")
    scores = {(int(left), int(right)): score for left, right, score in batch.rows()}
    found = Index.build(reference, model=link.model).lookup_each(asked.to_dicts(), top=1)
    assert [best.score for (best,) in found] == pytest.approx([scores[5000 + n, n] for n in range(40)], abs=0.01)


def test_what_is_added_is_found_at_once_and_after_saving(index, tmp_path, monkeypatch):
    monkeypatch.setattr(growing, "_RECENT", 3)
    monkeypatch.setattr(postings, "_RECENT", 200)

    def sign_up(person):
        before = index.lookup(person)
        index.add(person)
        return before, [found.record for found in index.lookup(person)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(sign_up, PEOPLE[300:314])) == [([], [person]) for person in PEOPLE[300:314]]
    index.save(tmp_path / "people")
    assert Index.load(tmp_path / "people").lookup_each(PEOPLE[290:320], top=3) == index.lookup_each(
        PEOPLE[290:320], top=3
    )


def test_an_index_may_begin_empty():
    index = Index.build(pl.DataFrame(schema=dict.fromkeys(["name", "email"], pl.String)))
    assert index.lookup({"name": "Annabel Okonkwo"}) == []
    index.add({"name": "Annabel Okonkwo", "email": "ao@example.net"})
    assert [found.id for found in index.lookup({"name": "Anabel Okonkwo", "email": "ao@example.net"})] == [1]


def test_a_record_with_nothing_rare_is_found_by_its_common_values():
    rows = [
        {"a": f"a{a}", "b": f"b{b}", "c": f"c{c}", "d": f"d{d}"}
        for a in range(3)
        for b in range(3)
        for c in range(3)
        for d in range(3)
    ]
    keying, values = postings.Keying(list("abcd"), [], [], []), pl.DataFrame(rows)
    askers, found = postings.Postings.of(keying.keys(values)).search(keying.keys(values), 1)
    assert askers.tolist() == found.tolist() == list(range(81))


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (lambda index: index.lookup({"colour": "red"}), "give some of .*given_name"),
        (lambda index: index.lookup([ANN]), "for a table"),
        (lambda index: index.add(ANN), "already has the id 1000"),
        (lambda index: index.add(ANN | {"id": None}), "needs an id"),
        (lambda index: index.add(ANN | {"id": "x"}), "holds Int64"),
        (lambda index: index.add({"id": 2000, "surnam": "Lee"}), "did you mean 'surname'"),
        (lambda index: Index.build(pl.DataFrame(PEOPLE), labels="labels.csv"), "--save-model"),
    ],
)
def test_refusals(index, mistake, said):
    with pytest.raises(barm.BarmError, match=said):
        mistake(index)
    assert len(index) == 301


def test_a_damaged_or_newer_file_is_refused(index, tmp_path):
    index.save(path := tmp_path / "people")
    whole = path.read_bytes()
    for damaged in whole[:-40], whole[:9000] + bytes(20) + whole[9020:], b"id,name\n":
        path.write_bytes(damaged)
        with pytest.raises(barm.BarmError, match="damaged or is not a BARM index"):
            Index.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("barm-index.json", json.dumps({"version": 2}))
    with pytest.raises(barm.BarmError, match="newer BARM"):
        Index.load(path)


def test_a_failed_save_leaves_the_old_file(index, tmp_path, monkeypatch):
    (path := tmp_path / "people").write_text("old")
    monkeypatch.setattr(pl.DataFrame, "write_parquet", lambda *_, **__: open("/"))  # noqa: SIM115
    with pytest.raises(barm.BarmError, match="cannot write"):
        index.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_stored_file_of_format_1_from_another_release(monkeypatch):
    monkeypatch.setattr("barm_lookup.storage._release", lambda: "later")
    (found,) = Index.load(Path(__file__).parent / "people-1.index").lookup("Anabel Okonkwo")
    assert found.record == ANN


def test_rules_and_synonyms_hold():
    firms = {"name": ["Quillon Paper Mills", "Okapi Coffee"], "code": ["Q7", "K2"], "state": ["OH", "OR"]}
    index = Index.build(
        firms, same="code", must_agree="state", synonyms={"value": ["QPM"], "means": [firms["name"][0]]}
    )
    asked = ["QPM", {"name": "Zephyr", "code": "K2"}, {"name": "Okapi Coffee", "state": "OH"}]
    assert [[each.id for each in found] for found in index.lookup_each(asked)] == [[1], [2], []]
