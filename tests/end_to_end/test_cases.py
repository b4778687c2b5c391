"""Small tables of kinds that have broken other tools."""

import csv
import tomllib
from pathlib import Path

import pytest

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(case, cli):
    Path("table.csv").write_text(case["table"], encoding="utf-8")
    run = cli("dedupe", "table.csv", "-o", "out.csv")
    if "refuses" in case:
        assert run.exit_code == 1
        assert len(run.stderr.splitlines()) == 1
        assert all(word in run.stderr for word in case["refuses"])
        return
    given = list(csv.DictReader(case["table"].splitlines()))
    written = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    clusters = {}
    for before, after in zip(given, written, strict=True):
        assert {column: after[column].strip() for column in before} == {k: v.strip() for k, v in before.items()}
        if after["id"] not in case.get("free", []):
            clusters.setdefault(after["cluster"], []).append(after["id"])
    assert sorted(ids for ids in clusters.values() if len(ids) > 1) == case["together"]
