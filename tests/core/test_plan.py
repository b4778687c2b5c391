import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm


def plan_of(name="name"):
    return barm.Plan(
        attributes=(barm.Attribute(name, "title"),),
        blockers=(barm.Step("topk", {"k": 3, "attributes": [name]}),),
        comparisons=(barm.Comparison("jaro", (name,), barm.Prior(0.3, 2, 1), margin=barm.Margin(2)),),
        record_matcher=barm.Step("logistic"),
        trainer=barm.Step("selftaught"),
        clusterer=barm.Step("average_link"),
        sources=(barm.SourcePlan({name: (name, "other")}, id=name, duplicates=False), barm.SourcePlan({})),
    )


@settings(derandomize=True, deadline=None, database=None)
@given(st.text())
def test_any_column_name_survives_toml(name):
    assert barm.Plan.from_toml(plan_of(name).to_toml()) == plan_of(name)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("threshold", "treshold", "did you mean 'threshold'"),
        ("neutral", "nuetral", r"comparisons\[0\].prior: there is no key 'nuetral'"),
        ("duplicates = false", 'duplicates = "no"', "expected true or false"),
        ('"jaro", attributes = ["name"]', '"jaro", attributes = ["nam"]', "no attribute 'nam'; did you mean 'name'"),
        ('"evidence"', '"evidance"', "did you mean 'evidence'"),
        ('trainer = {plugin = "selftaught"}', "", "trainer: required field missing"),
    ],
)
def test_a_mistake_is_named_with_its_place(old, new, complaint):
    with pytest.raises(barm.BarmError, match=complaint):
        barm.Plan.from_toml(plan_of().to_toml().replace(old, new))


def test_the_short_form_of_a_step():
    options = {"threshold": 0.05, "attributes": ["Title", "First Name"], "exact": True, "key": "city"}
    assert barm.Step.parse("span:threshold=0.05,attributes=Title+First Name,exact=true,key=city") == barm.Step(
        "span", options
    )
