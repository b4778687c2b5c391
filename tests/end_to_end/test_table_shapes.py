"""Generated tables of each shape that a planner can misjudge, held to an accuracy."""

import doctest
import random
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import barm_core as barm

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
TRADES = ["Logistics", "Motors", "Foods", "Optics", "Marine", "Textiles", "Energy", "Robotics"]


def word(rng):
    return "".join(rng.choices(SYLLABLES, k=rng.randint(3, 4))).title()


def slip(rng, text):
    at = rng.choice([place for place, letter in enumerate(text) if letter.islower()])
    return text[:at] + rng.choice(["", rng.choice("aeioulnrst")]) + text[at + 1 :]


def day(rng, first=2015, last=2025):
    return f"{rng.randint(first, last)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"


def firms(rng, count):
    return [
        {"company": f"{word(rng)} {rng.choice(TRADES)} Ltd", "address": f"{rng.randint(1, 300)} {word(rng)} Road"}
        for _ in range(count)
    ]


def with_duplicates(rng, rows, count, column):
    """The table, and each row's true entity."""
    again = [row | {column: slip(rng, row[column])} for row in rows[:count]]
    return pl.DataFrame(rows + again), [*range(len(rows)), *range(count)]


def f1(result, truth):
    rows = pl.DataFrame({"found": result.members["cluster"], "true": truth})
    both, found, true = (
        rows.select(pl.len().over(key) - 1).sum().item() for key in (["found", "true"], "found", "true")
    )
    return 2 * both / (found + true)


def compared(result):
    return {name for comparison in result.plan.comparisons for name in comparison.attributes}


@pytest.fixture
def rng():
    return random.Random(0)


@pytest.mark.parametrize("duplicates", [40, 400])
def test_columns_that_are_unrelated_to_identity_cost_nothing(rng, duplicates):
    table, truth = with_duplicates(rng, firms(rng, 800), duplicates, "company")
    makers = [lambda: day(rng), lambda: rng.randint(2015, 2025), lambda: f"${rng.lognormvariate(4, 1):.2f}"] * 3
    makers += [lambda: round(rng.gauss(50, 20), 3)] * 40
    noise = pl.DataFrame({f"x{place}": [make() for _ in truth] for place, make in enumerate(makers)})
    result = barm.dedupe(table.hstack(noise))
    assert compared(result) == {"company", "address"}
    assert f1(result, truth) > 0.97


def test_in_a_table_too_small_to_tell_a_bookkeeping_header_decides():
    names = ["Quayside Optics Ltd", "Quayside Optics", "Marlpit Foods Ltd"]
    dates = {"created_at": ["2019-03-04", "2024-11-20", "2021-01-09"], "import year": [2019, 2024, 2021]}
    assert barm.dedupe({"company": names, **dates}).members["cluster"].to_list() == [1, 1, 2]


@pytest.mark.parametrize("of_birth", [True, False])
def test_a_date_is_a_birth_date_only_if_matches_agree_on_it(rng, of_birth):
    people = [
        {"first name": word(rng), "surname": word(rng), "city": word(rng), "when": day(rng, 1950)} for _ in range(600)
    ]
    again = [person if of_birth else person | {"when": day(rng, 1950)} for person in people[:300]]
    result = barm.dedupe(pl.DataFrame(people + again))
    assert ("birth_date" in {attribute.kind for attribute in result.plan.attributes}) == of_birth
    assert f1(result, [*range(600), *range(300)]) > 0.97


def test_the_grants_of_a_firm_are_one_entity_and_the_summary_offers_the_other_reading(rng):
    rows = [
        {"entity": place, "recipient": firm["company"] if rng.random() < 0.8 else slip(rng, firm["company"])}
        | {"project title": " ".join(word(rng) for _ in range(4)), "awarded": day(rng), "amount": rng.randrange(9000)}
        for place, firm in enumerate(firms(rng, 300))
        for _ in range(rng.choice([1, 2, 3, 8]))
    ]
    table = pl.DataFrame(rows)
    result = barm.dedupe(table.drop("entity"))
    assert f1(result, table["entity"]) > 0.95
    assert "--entity 'project title'" in result.summary
    assert barm.dedupe(table.drop("entity"), entity="project title").members["cluster"].n_unique() > 0.99 * len(table)


def test_the_shops_of_a_chain_stay_apart_unless_the_user_asks_for_the_chain(rng):
    chains = [firm["company"] for firm in firms(rng, 40)]
    shops = pl.DataFrame([firm | {"company": chains[place % 40]} for place, firm in enumerate(firms(rng, 600))])
    assert barm.dedupe(shops).members["cluster"].n_unique() > 580
    assert barm.dedupe(shops, entity="company").members["cluster"].n_unique() == 40


def test_vintages_stay_apart_and_the_summary_names_the_column_that_did_it(rng):
    wines = [f"{word(rng)} {word(rng)} Reserve" for _ in range(200)]
    table = pl.DataFrame(
        [{"title": wine, "year": year} for wine in wines for year in rng.sample(range(1980, 2022, 2), 6)]
    )
    result = barm.dedupe(table)
    assert result.members["cluster"].n_unique() == len(table)
    assert "kept apart by year" in result.summary.splitlines()[-1]
    assert "would leave 200 entities" in result.summary


def test_rows_of_two_types_are_each_matched_by_their_own_name(rng):
    people = [{"first name": word(rng), "surname": word(rng), "company": None} for _ in range(400)]
    bodies = [{"first name": None, "surname": None, "company": firm["company"]} for firm in firms(rng, 300)]
    left = pl.DataFrame(people + bodies, infer_schema_length=None)
    right = left.with_columns(pl.col("company").str.replace(" Ltd", " Limited"))[::2]
    pairs = barm.link(left, right).pairs
    assert len(pairs) == (pairs["left_id"].cast(int) == 2 * pairs["right_id"].cast(int) - 1).sum() == 350


def test_many_rows_may_share_a_partner_without_a_doubt(rng):
    suppliers = [firm["company"] for firm in firms(rng, 150)]
    orders = [rng.choice(suppliers) for _ in range(1500)]
    pairs = barm.link({"supplier": orders}, {"name": suppliers}).pairs
    assert pairs["right_name"].to_list() == orders
    assert pairs["review"].count() == 0


def test_a_link_finds_every_pair_where_both_tables_repeat_their_entities(rng):
    rows = [
        firm | {"company": slip(rng, firm["company"]), "true": place}
        for place, firm in enumerate(firms(rng, 300))
        for _ in range(rng.choice([2, 3, 6]))
    ]
    rng.shuffle(rows)
    left, right = pl.DataFrame(rows[::2]), pl.DataFrame(rows[1::2])
    pairs = barm.link(left.drop("true"), right.drop("true")).pairs
    ends = [
        table["true"].gather(pairs[f"{side}_id"].cast(int) - 1) for side, table in (("left", left), ("right", right))
    ]
    assert 2 * (ends[0] == ends[1]).sum() / (len(pairs) + len(left.join(right, on="true"))) > 0.95


def test_a_crowd_of_look_alikes_is_not_taken_for_the_few_duplicates(rng):
    names = [f"{name} {trade}" for name in (word(rng) for _ in range(600)) for trade in rng.sample(TRADES, 2)]
    truth = [*range(len(names)), *range(150)]
    written = [
        rng.choice([slip(rng, name), f"{name} Services", name, name]) + rng.choice([" Ltd", " Inc", ""])
        for name in map(names.__getitem__, truth)
    ]
    assert f1(barm.dedupe({"company": written}), truth) > 0.8


def test_a_model_number_is_sought_in_the_other_records_title(rng):
    lines = [f"{word(rng)} {word(rng)} cable" for _ in range(100)]
    models = [(line, str(number)) for line, number in zip(lines * 3, rng.sample(range(1000, 9999), 300), strict=True)]
    left = {"title": [line for line, _ in models], "model": [f"x{number}" for _, number in models]}
    right = {
        "title": [f"{line} x{number}" for line, number in models],
        "model": [f"x{n}" + "eu" * (n < "4") for _, n in models],
    }
    result = barm.link(left, right)
    assert (result.pairs["left_id"] == result.pairs["right_id"]).sum() == len(result.pairs) == 300
    assert ("found_value", ("model",)) in {(each.plugin, each.attributes) for each in result.plan.comparisons}


def test_a_table_cut_into_five_files_gives_the_same_entities(rng):
    rows = [
        firm | {"company": slip(rng, firm["company"]), "true": place}
        for place, firm in enumerate(firms(rng, 200))
        for _ in range(6)
    ]
    rng.shuffle(rows)
    files = [pl.DataFrame(rows[part::5]) for part in range(5)]
    assert f1(barm.dedupe(*files, ignore="true"), pl.concat(files)["true"]) > 0.97


def test_thousands_of_mistyped_copies_of_one_person_are_one_entity(rng):
    person = {"given name": "Margaret", "surname": "Ellingworth", "street": "14 Harbour View Road", "city": "Portland"}
    same = {"dob": "1971-04-23", "phone": "503 555 0142", "email": "m.ellingworth@example.org"}
    copies = [
        person | {column: slip(rng, person[column]) for column in rng.sample(sorted(person), 2)} | same
        for _ in range(5000)
    ]
    assert f1(barm.dedupe(pl.DataFrame(copies)), np.zeros(5000)) > 0.98


def test_neighbouring_towns_and_namesakes_in_other_states_are_no_duplicates(rng):
    def town(name, latitude, longitude, state):
        return {
            "name": name,
            "state": state,
            "latitude": latitude,
            "longitude": longitude,
            "population": rng.randrange(15_000, 90_000),
        }

    states, towns = ["Ohio", "Texas", "Maine", "Iowa", "Utah", "Idaho"], []
    for place in range(1200):
        name, latitude, longitude, state = word(rng), rng.uniform(30, 48), rng.uniform(-120, -75), rng.choice(states)
        towns.append(town(name, latitude, longitude, state))
        if place % 8 == 0:
            towns.append(town(name, rng.uniform(30, 48), rng.uniform(-120, -75), rng.choice(states)))
        if place % 25 == 0:
            towns.append(town(f"East {name}", latitude, longitude + 0.04, state))
    assert barm.dedupe(pl.DataFrame(towns)).members["cluster"].n_unique() > 0.995 * len(towns)


@pytest.mark.parametrize("shared", [True, False], ids=["one key", "row numbers"])
def test_an_id_is_evidence_only_if_matches_agree_on_it(rng, shared):
    names = [firm["company"] for firm in firms(rng, 400)]
    renamed = [firm["company"] for firm in firms(rng, 100)] + names[100:]
    order = list(range(400)) if shared else rng.sample(range(400), 400)
    result = barm.link({"id": range(400), "company": names}, {"id": order, "company": renamed})
    assert ("id" in compared(result)) == shared
    assert (result.pairs["left_company"] == result.pairs["right_company"]).sum() == 300
    assert shared or len(result.pairs) < 305


def test_the_order_of_the_columns_changes_nothing(people):
    born = pl.col("dob").str.split("-").list.to_struct(fields=["c", "a", "b"])
    table = people.with_columns(born).unnest("dob").drop("person")
    forwards, backwards = (barm.dedupe(table.select(table.columns[::step])).members for step in (1, -1))
    assert forwards.equals(backwards)


def test_an_unrelated_column_is_kept_if_the_user_measures_it(rng):
    table, truth = with_duplicates(rng, firms(rng, 300), 200, "company")
    table = table.with_columns(rank=pl.Series([rng.randrange(900) for _ in truth]))
    assert "rank" not in compared(barm.dedupe(table))
    assert "rank" in compared(barm.dedupe(table, measure="rank=levenshtein"))


@pytest.mark.parametrize("teams", [12, 40], ids=["no name", "a name that repeats"])
def test_seasons_link_although_each_of_their_values_is_common(rng, teams):
    names = [f"{word(rng)} Rovers" for _ in range(teams)]
    seasons = pl.DataFrame([{"team": team, "year": year} for team in names for year in range(1990, 2020)])
    seasons = seasons.with_columns(pl.Series(name, rng.choices(range(30), k=len(seasons))) for name in ("won", "lost"))
    left, right = (seasons.sample(fraction=0.6, seed=seed) for seed in (1, 2))
    pairs = barm.link(left, right).pairs
    right_ones = pairs.filter(left_team=pl.col("right_team"), left_year=pl.col("right_year"))
    assert 2 * len(right_ones) / (len(pairs) + len(left.join(right, on=["team", "year"]))) > 0.95


def test_the_manuals_example_runs():
    outcome = doctest.testfile(str(Path(__file__).parents[2] / "docs/reading-a-table.md"), module_relative=False)
    assert (outcome.attempted, outcome.failed) == (4, 0)


def test_a_code_may_be_a_list_in_one_table_and_text_in_the_other(rng):
    names = [firm["company"] for firm in firms(rng, 60)]
    left = {"company": names, "sku": [[f"A{place:05}"] for place in range(60)]}
    assert len(barm.link(left, {"company": names, "sku": [f"B{place:05}" for place in range(60)]}).pairs) == 60
