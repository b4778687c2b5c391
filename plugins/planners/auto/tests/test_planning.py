import pytest

import barm_core as barm

TITLES = ["The Ninth Allotment", "Gooseberry Summer", "Maps for Lost Rivers"]


def paired(*tables, **options):
    plan = barm.infer_plan(*tables, **options)
    return [[source.columns.get(attribute.name) for source in plan.sources] for attribute in plan.attributes]


def test_columns_pair_by_header_then_by_values_and_kind():
    left = {"Book Title": TITLES, "x": ["Quayside Press", "Marlpit House", "Vane Books"], "cost": ["$3", "$4", "$5"]}
    right = {"rrp": ["£9", "£8", "£7"], "y": ["Marlpit House", "Vane Books", "Tor Press"], "book_title": TITLES}
    assert paired(left, right) == [[("Book Title",), ("book_title",)], [("x",), ("y",)], [("cost",), ("rrp",)]]


def test_unrelated_columns_stay_apart():
    left = {"title": TITLES, "shelf": ["1", "2", "3"], "signed": ["yes", "no", "no"]}
    right = {"title": TITLES, "copies": ["3", "2", "1"], "on loan": ["no", "no", "yes"]}
    assert paired(left, right) == [[("title",), ("title",)]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_full_name_meets_its_parts_on_either_side(order):
    full, split = (
        {"name": ["Orla M Venn", "Ivo Lund"]},
        {"last": ["Venn", "Lund"], "middle": ["M", None], "first": ["Orla", "Ivo"]},
    )
    assert paired(*[full, split][::order]) == [[("name",), ("first", "middle", "last")][::order]]
    assert barm.infer_plan(*[full, split][::order]).attributes[0].kind == "person_name"


def test_match_overrules_and_joins():
    left, right = {"a": TITLES, "b": TITLES}, {"a": TITLES, "c": TITLES, "d": TITLES}
    assert paired(left, right, match={"b": "c+d"}, ignore="a") == [[("b",), ("c", "d")]]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"title": TITLES, "Rec_ID": [7, 8, 9]}, "Rec_ID"),
        ({"customer_no": [7, 8, 9], "title": TITLES}, "customer_no"),
        ({"customer_no": [7, 7, 9], "title": TITLES}, None),
        ({"national_id": [7, 8, 9], "title": TITLES}, None),
        ({"phone number": ["202-555-0100", "202-555-0101", "202-555-0102"], "title": TITLES}, None),
    ],
)
def test_the_id_column(columns, expected):
    plan = barm.infer_plan(columns)
    assert plan.sources[0].id == expected
    assert expected not in plan.sources[0].columns


def test_a_systems_own_key_is_not_evidence_but_an_identifier_is():
    numbers = [f"{100_000 + 7 * n}" for n in range(60)]
    table = {"title": TITLES * 20, "crm code": numbers, "isbn": numbers}
    assert [attribute.name for attribute in barm.infer_plan(table).attributes] == ["title", "isbn"]


def test_a_very_wide_table_keeps_its_most_varied_columns():
    table = {f"flag {n}": ["yes", "no", "no"] for n in range(200)} | {"title": TITLES}
    plan = barm.infer_plan(table)
    assert len(plan.attributes) == 100
    assert plan.comparisons[0].attributes == ("title",)


def test_another_plugin_can_add_a_kind():
    class Colours:
        @barm.hookimpl
        def barm_column_kind(self, header):
            return "colour" if header == "shade" else None

        @barm.hookimpl
        def barm_comparisons(self, attribute):
            return [barm.Comparison("hue", (attribute.name,))] if attribute.kind == "colour" else None

    from barm_core.plugins.registry import manager

    manager().register(colours := Colours())
    try:
        plan = barm.infer_plan({"title": TITLES, "shade": ["teal", "rust", "teal"]})
    finally:
        manager().unregister(colours)
    assert [step.plugin for step in plan.comparisons if "shade" in step.attributes] == ["hue"]


@pytest.mark.parametrize(("given", "surname"), [("first_name", "last_name"), ("name", "surname"), ("Vorname", "Name")])
def test_parts_meet_a_full_name_in_a_language_that_we_do_not_know(given, surname):
    first, last = [f"Ko{a}{b}i" for a in "bdfgkm" for b in "aeiouy"], [f"Za{a}{b}" for a in "lnrstv" for b in "aeiouy"]
    full = {"name": [f"{one} {other}" for one, other in zip(first, last, strict=True)]}
    assert paired({surname: last, given: first}, full) == [[(given, surname), ("name",)]]
