"""Labels on a table without ids stay with their records when its rows move."""

import polars as pl
import pytest

import barm_core as barm
from barm_questions import Dataset, Fingerprints, Session

NAMES = ["Orla Venn", "Ivo Lund", "Mara Quill", "Tom Reed", "Ada Frost", "Ada Frost"]
PEOPLE = pl.DataFrame({"name": NAMES, "city": ["Leeds", "Oslo", "Bath", None, "York", "York"]})
MOVED = pl.concat([pl.DataFrame({"name": ["Kit Marsh"], "city": ["Hull"]}), PEOPLE.reverse()]).select("city", "name")


def answer(path, *tables, **options):
    session = Session(dataset := Dataset.read(*tables, **options), path)
    rows, names = dataset.members["row"], pl.concat([table["name"] for table in tables]).to_list()
    ends = names.index("Orla Venn"), len(names) - 1 - names[::-1].index("Tom Reed")
    session.answer(tuple(sorted(rows.gather(ends))), "match")
    session.discard(rows[names.index("Ivo Lund")])


def entity_of(name, result):
    return set(result.entities.filter((pl.col("name") == name).any().over("cluster"))["name"])


@pytest.mark.parametrize(("count", "dedupe"), [(1, True), (2, True), (2, False)])
def test_a_run_and_a_later_session_follow_the_records(tmp_path, count, dedupe):
    before = [PEOPLE] if count == 1 else [PEOPLE[:3], PEOPLE[3:]]
    after = [pl.concat([MOVED[:1], table.reverse().select("city", "name")]) for table in before]
    answer(path := tmp_path / "labels.csv", *before, dedupe=dedupe)
    assert entity_of("Orla Venn", barm.Job.of(*after, linking=not dedupe, labels=path).run()) == {
        "Orla Venn",
        "Tom Reed",
    }
    session = Session(dataset := Dataset.read(*after, dedupe=dedupe), path)
    assert {dataset.describe(row)["name"] for row in session.answers.given.row(0)[:2]} == {"Orla Venn", "Tom Reed"}
    assert [dataset.describe(int(row))["name"] for row in session.answers.discarded.nonzero()[0]] == ["Ivo Lund"]


def test_identical_records_that_were_told_apart_stay_so():
    job = barm.Job.of(PEOPLE)
    labels = Fingerprints(job.inputs, job.plan, False).stamp(
        pl.DataFrame({"left_id": "5", "right_id": "6", "label": "0"})
    )
    assert barm.dedupe(MOVED, labels=labels).entities["cluster"].n_unique() == len(MOVED)


def test_a_changed_record_is_refused(tmp_path):
    answer(path := tmp_path / "labels.csv", PEOPLE)
    with pytest.raises(barm.BarmError, match="labels call 4 has been changed or removed"):
        barm.dedupe(PEOPLE.fill_null("Ely"), labels=path)


def test_a_stored_fingerprint_still_finds_its_record():
    labels = {
        "left_id": ["1"],
        "right_id": ["4"],
        "label": [1],
        "left_fingerprint": ["v1-1012358534537727"],
        "right_fingerprint": ["v1-654918043201512"],
    }
    assert entity_of("Orla Venn", barm.dedupe(MOVED, labels=labels)) == {"Orla Venn", "Tom Reed"}


def test_a_table_with_ids_needs_none(tmp_path):
    answer(path := tmp_path / "labels.csv", PEOPLE.with_row_index("id"), id="id")
    assert "fingerprint" not in path.read_text()
