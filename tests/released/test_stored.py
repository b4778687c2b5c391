"""What users stored with the release opens whole, and gives the release's matches. `make_stored.py` wrote the files."""

import json
import shutil
import tomllib
from pathlib import Path

import polars as pl
import pytest

import barm_core as barm

STORED = Path(__file__).with_name("stored")


def stored(name):
    return pl.read_csv(STORED / name, infer_schema=False)


def matches(pairs):
    return {(left, right): float(score) for left, right, score in pairs.select("left_id", "right_id", "score").rows()}


def agreement(one, other):
    return len(one.keys() & other.keys()) / len(one.keys() | other.keys())


def holds(whole, part):
    """Whether this JSON or TOML data has all of the part. A later version may add keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items() if key != "version")
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("name", ["logistic", "boosted", "paper", "answers"])
def test_a_model_gives_the_same_matches_and_scores(name, books):
    pairs = barm.link(*books, model=STORED / f"{name}.barm").pairs
    assert matches(pairs) == pytest.approx(matches(stored(f"{name}.matches.csv")), abs=0.02)


def test_a_model_of_people_gives_the_same_entities(groups):
    entities = barm.dedupe(STORED / "people.csv", model=STORED / "people.barm").entities
    assert groups(entities.cast({"id": pl.String})) == groups(stored("people.entities.csv"))


def test_a_plan_opens_whole_and_is_followed(books):
    """A plan holds no learning, and later trainers may learn better, so a few matches may differ."""
    result = barm.link(*books, plan=STORED / "plan.toml")
    assert holds(tomllib.loads(result.plan.to_toml()), tomllib.loads((STORED / "plan.toml").read_text("utf-8")))
    assert agreement(matches(result.pairs), matches(stored("logistic.matches.csv"))) > 0.9


def test_labels_hold(books):
    found, labels = matches(barm.link(*books, labels=STORED / "labels.csv").pairs), stored("labels.csv")
    decided = labels.filter(pl.col("label").is_in(["0", "1"])).select("left_id", "right_id", "label").rows()
    assert [str(int((left, right) in found)) for left, right, _ in decided] == [label for *_, label in decided]
    assert agreement(found, matches(stored("labels.matches.csv"))) > 0.9


def test_labelling_goes_on_from_a_labels_file_and_keeps_its_answers(books, cli):
    shutil.copy(STORED / "labels.csv", "labels.csv")
    assert cli("label", *books, "--terminal", "-o", "labels.csv", keys="uq").exit_code == 0
    before = stored("labels.csv").remove(origin="inferred")
    after = pl.read_csv("labels.csv", infer_schema=False).remove(origin="inferred")
    assert after.select(before.columns).rows()[:-1] == before.rows()


def test_an_audit_gives_the_same_figures(books, cli):
    shutil.copy(STORED / "audit.csv", "audit.csv")
    said = cli("audit", *books, "--size", 50, "-o", "audit.csv").stdout.splitlines()
    assert said[:3] == (STORED / "audit.figures.txt").read_text("utf-8").splitlines()


def test_a_comparison_report_has_every_key_that_it_had(books, cli):
    """BARM never reads one, but users' programs do."""

    def paths(data, at=""):
        parts = (
            data.items() if isinstance(data, dict) else [("", part) for part in data] if isinstance(data, list) else []
        )
        return {at}.union(*(paths(part, f"{at}/{key}") for key, part in parts if at != "/versions"))

    truth = books[0].with_name("true_matches.csv")
    cli("compare", *books, "--truth", truth, "--only", "blockers", "--blocker", "key", "-o", "now.json")
    then, now = (json.loads(path.read_text("utf-8")) for path in (STORED / "comparison.json", Path("now.json")))
    assert now["version"] == then["version"]
    assert paths(then) <= paths(now)
