"""--same, --kind and --synonyms."""

import re
from pathlib import Path

import polars as pl
import pytest

import barm_core as barm

FIRMS = pl.DataFrame(
    {
        "id": list("abcdef"),
        "company": ["Pageflock", "Verso Platforms", "Big Blue Ltd", "IBM", "Harrow Dairy", "Zephyr Mining"],
        "ledger": ["C3", "c-3", "n/a", "n/a", "D1; D2", "D2"],
        "land": ["US", "United States", "FR", "France", "Peru", "Chile"],
    }
)


def entities(result):
    groups = result.entities.group_by("cluster").agg("id")["id"].to_list()
    return sorted("".join(sorted(ids)) for ids in groups if len(ids) > 1)


def test_a_shared_value_joins_and_a_placeholder_does_not():
    assert entities(barm.dedupe(FIRMS)) == []
    result = barm.dedupe(FIRMS, same="ledger", kind="ledger=code")
    assert entities(result) == ["ab", "ef"]
    assert "sharing ledger: 4 rows" in result.summary
    assert "share a value of ledger" in result.explain("a", "b").reason


def test_in_a_link_every_holder_meets_every_other():
    left = {"id": ["a", "b", "c"], "name": ["Pageflock", "Quarle", "Tarn"], "ledger": ["x1", "x1", "y2"]}
    right = {"id": ["d", "e", "f"], "name": ["Verso", "Zephyr", "Harrow"], "ledger": ["x1", "x1", "z3"]}
    pairs = barm.link(left, right, same="ledger", ignore="ledger").pairs
    assert sorted(pairs.select("left_id", "right_id", "score").rows()) == [
        (*ids, 1) for ids in ("ad", "ae", "bd", "be")
    ]


def test_a_country_must_agree_in_any_spelling_even_if_it_is_ignored():
    assert entities(barm.dedupe(FIRMS[:4], same="ledger", must_agree="land", ignore="land")) == ["ab"]


def test_synonyms_replace_whole_words_and_explain_says_so():
    result = barm.dedupe(
        FIRMS, synonyms={"value": ["BIG BLUE", "air"], "means": ["IBM", "x"], "column": ["company", None]}
    )
    assert entities(result) == ["cd"]
    assert "harrow dairy" in result.table.text("company")
    assert "'Big Blue Ltd' was read as 'ibm ltd'" in result.explain("c", "d").reason


def test_synonyms_follow_chains_and_leave_their_own_meaning_alone():
    synonyms = [barm.Synonym("Big Blue", "IBM"), barm.Synonym("IBM", "IBM Corp"), barm.Synonym("tbc", "")]
    found = barm.in_other_words(pl.Series(["big blue", "IBM Corp", "TBC", None]), synonyms, "name")
    assert found.to_list() == ["ibm corp", "IBM Corp", None, None]


def test_a_kind_brings_its_comparisons():
    table = {"x": ["Robert Ashgrove", "Bob Ashgrove", "Tarn Bakery"], "id": list("abc")}
    assert entities(barm.dedupe(table, kind={"x": "person_name"})) == ["ab"]
    assert entities(barm.dedupe(table, kind={"x": "organisation"})) == []


def test_plans_and_models_keep_the_rules(tmp_path):
    result = barm.dedupe(FIRMS, same="ledger", kind="ledger=code", synonyms={"Big Blue": "IBM"})
    result.model.save(tmp_path / "model.barm")
    for stored in ({"plan": barm.Plan.from_toml(result.plan.to_toml())}, {"model": tmp_path / "model.barm"}):
        assert entities(barm.dedupe(FIRMS, **stored)) == ["ab", "cd", "ef"]


def test_a_kind_that_is_edited_alone_is_refused():
    text = barm.infer_plan(FIRMS).to_toml()
    with pytest.raises(barm.BarmError, match="--kind 'company=label'"):
        barm.Plan.from_toml(text.replace('kind = "organisation"', 'kind = "label"'))
    assert barm.Plan.from_toml(text.replace('"organisation"', '"label"')).attributes[0].kind == "label"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"same": "ledger", "kind": "ledger=code", "must_agree": "land"}, "but they differ in land"),
        ({"same": "land", "labels": {"left_id": ["a"], "right_id": ["b"], "label": [0]}}, "labelled a non-match"),
        ({"same": "land", "duplicates": "no"}, "free of duplicates"),
        ({"same": "ledgr"}, "did you mean 'ledger'"),
        ({"synonyms": {"value": ["a", "A"], "means": ["b", "c"]}}, "means both"),
        ({"synonyms": {"a": "b", "b": "c", "c": "b"}}, "meaning itself"),
        ({"synonyms": {"value": ["a"], "means": ["b"], "column": ["compny"]}}, "did you mean 'company'"),
        ({"kind": ["land=city", "land=code"]}, "both city and code"),
        ({"kind": "land=contry"}, "did you mean 'country'"),
        ({"kind": "lnd=country"}, "did you mean 'land'"),
        ({"kind": "country"}, "names no column"),
    ],
)
def test_a_contradiction_or_a_slip_is_named(options, complaint):
    with pytest.raises(barm.BarmError, match=complaint):
        barm.dedupe(FIRMS, **options)


def test_the_manuals_example():
    page = (Path(__file__).parents[2] / "docs/rules.md").read_text(encoding="utf-8")
    exec(re.search("```python(.*?)```", page, re.DOTALL)[1], {})
