"""The default plan on generated tables: at the extremes, in other domains, and under the user's word."""

import random

import polars as pl
import pytest

import barm_core as barm

SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]
# Names of the young and the old, written down without regard to the planner's own lists.
GIVEN = """Annegret Ansgar Bärbel Benedikt Burkhard Christa Clemens Dörte Eberhard Edeltraud Egon Finn Frauke Friedhelm
Gesine Gudrun Hartmut Hauke Hedwig Imke Jannik Jonas Jürgen Klaus Konstantin Lena Leonie Lieselotte Maike Malte Mareike
Michael Moritz Niklas Ottmar Peter Reinhold Roswitha Sabine Sieglinde Sönke Svenja Thomas Tobias Ursula Wiebke Wilfried
Winfried Wolfgang""".split()  # noqa: SIM905


def word(rng):
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 4)))


def slip(rng, text):
    place = rng.randrange(1, len(text))
    return text[:place] + text[place + 1 :]


def products(count):
    """Each product as two shops list it. They come in families that share a brand and a line."""
    rng = random.Random(0)
    brands, sorts = [word(rng) for _ in range(40)], [word(rng) for _ in range(25)]
    families = [(rng.choice(brands), word(rng), rng.choice(sorts)) for _ in range(count // 3)]
    left, right = [], []
    for number in range(count):
        (brand, line, sort), model = rng.choice(families), f"{word(rng)[:2]}{rng.randint(100, 9999)}"
        record = {"id": str(number), "brand": brand, "sort": sort, "price": rng.randint(5, 500)}
        left.append({"id": str(number), "title": f"{line} {model} {word(rng)}"} | record)
        right.append(left[-1] | {"title": slip(rng, left[-1]["title"]), "price": record["price"] + rng.randint(0, 3)})
    return pl.DataFrame(left), pl.DataFrame(right)


LEFT, RIGHT = products(3000)


def right_and_wrong(pairs):
    right = int((pairs["left_id"] == pairs["right_id"]).sum())
    return right, len(pairs) - right


def slid(table):
    rng = random.Random(len(table["title"][0]))
    for column in ("brand", "sort"):
        moves = pl.Series([rng.random() < 0.5 for _ in range(len(table))])
        title = pl.concat_str("title", pl.when(moves).then(column), separator=" ", ignore_nulls=True)
        table = table.with_columns(title, pl.when(~moves).then(column))
    return table


@pytest.mark.parametrize(
    ("left", "right", "shared"),
    [
        pytest.param(LEFT[:1500], RIGHT[1500:], 0, id="nothing in common"),
        pytest.param(LEFT[:1515], RIGHT[1500:], 15, id="one row in a hundred"),
        pytest.param(LEFT[:30], RIGHT, 30, id="one side a hundred times larger"),
        pytest.param(slid(LEFT[:2000]), slid(RIGHT[1000:]), 1000, id="values slid"),
    ],
)
def test_the_cut_off_holds_at_the_extremes(left, right, shared):
    found, wrong = right_and_wrong(barm.link(left, right).pairs)
    assert found >= 0.9 * shared
    assert wrong <= len(left) / 100


def test_a_table_without_duplicates_keeps_its_rows_apart():
    assert barm.dedupe(LEFT).entities["cluster"].n_unique() >= 0.99 * len(LEFT)


def test_slid_columns_are_read_with_the_name_and_others_are_not():
    def read_with_title(*tables):
        return barm.infer_plan(*tables).comparisons[1].attributes

    assert read_with_title(slid(LEFT), RIGHT) == ("title", "brand", "sort")
    assert read_with_title(LEFT, RIGHT) == ("title",)


def pair_f1(result, truth):
    rows = pl.DataFrame({"found": result.entities["cluster"], "true": truth})
    both, found, true = (
        rows.select(pl.len().over(key) - 1).sum().item() for key in (["found", "true"], "found", "true")
    )
    return 2 * both / (found + true)


def test_german_names_and_a_split_date_under_headers_that_say_nothing():
    rng = random.Random(0)
    surnames = [word(rng) + rng.choice(["mann", "er", "städt"]) for _ in range(80)]
    dates = [(rng.randint(1, 28), rng.randint(1, 12), rng.randint(1930, 2005)) for _ in range(2000)]
    people = [(rng.choice(GIVEN), rng.choice(surnames), *date) for date in dates]
    again = [(given, slip(rng, surname), *date) for given, surname, *date in people[:200]]
    result = barm.dedupe(pl.DataFrame(people + again, list("abcde"), orient="row"))
    assert [attribute.name for attribute in result.plan.attributes][:2] == ["a", "b"]
    assert result.plan.attributes[2].kind in ("date", "birth_date")
    assert pair_f1(result, [*range(2000), *range(200)]) > 0.9


def test_towns_whose_sources_differ_by_kilometres_and_namesakes_far_apart():
    rng = random.Random(0)
    names = [f"{word(rng)} {word(rng)}" for _ in range(400)]
    towns = [(name, rng.uniform(-50, 60), rng.uniform(-120, 140)) for name in names + names[:100]]
    rows = [
        (name + suffix, round(lat + rng.gauss(0, 0.02), 4), round(lon + rng.gauss(0, 0.02), 4))
        for suffix in ("", " (town)")
        for name, lat, lon in towns
    ]
    assert pair_f1(barm.dedupe(pl.DataFrame(rows, ["name", "lat", "lon"], orient="row")), [*range(500)] * 2) > 0.95


PATIENTS = {
    "id": ["1", "2", "3", "4"],
    "name": ["Odile Varga", "Odile Varga", "Odile M. Varga", "Tomas Brandt"],
    "dob": ["1971-04-09", "1971-04-09", "1971-04-09", "1988-11-30"],
    "ward": ["North", None, "South", "North"],
}


@pytest.mark.parametrize("options", [{}, {"ignore": "ward"}])
def test_a_column_that_must_agree_holds_through_a_record_that_lacks_it(options):
    assert barm.dedupe(PATIENTS, **options).entities["cluster"].to_list() == [1, 1, 1, 2]
    clusters = barm.dedupe(PATIENTS, must_agree="ward", **options).entities["cluster"]
    assert clusters[0] != clusters[2]
    assert clusters[1] in (clusters[0], clusters[2])


def test_a_column_that_must_agree_is_kept_in_the_plan_and_must_exist():
    plan = barm.Plan.from_toml(barm.infer_plan(PATIENTS, must_agree="ward").to_toml())
    assert [attribute.name for attribute in plan.attributes if attribute.must_agree] == ["ward"]
    with pytest.raises(barm.BarmError, match=r"'wart'.*'ward'"):
        barm.dedupe(PATIENTS, must_agree="wart")


def test_labels_that_conflict_through_a_chain_are_reported_and_the_non_match_wins():
    result = barm.dedupe(PATIENTS, labels={"left_id": ["1", "2", "1"], "right_id": ["2", "3", "3"], "label": [1, 1, 0]})
    assert result.entities["cluster"][0] != result.entities["cluster"][2]
    assert "overruled 1 labelled match" in result.summary


def test_a_least_precision_keeps_the_surest_matches_whose_mean_score_reaches_it():
    right = pl.concat([RIGHT[:600], RIGHT[:100].with_columns(id=pl.col("id") + "b", price=pl.col("price") + 1)])
    right = right.with_columns(id="r" + pl.col("id"))
    usual, precise = (barm.link(LEFT[:600], right, duplicates="no", min_precision=p).pairs for p in (None, 0.98))
    assert usual["score"].mean() < 0.98 <= precise["score"].mean()
    assert 400 < len(precise) < len(usual)


def test_a_list_of_firms_that_share_names_and_trades_keeps_its_rows_apart():
    rng = random.Random(0)
    trades = ["Plumbing", "Logistics", "Consulting", "Motors", "Foods", "Dental", "Roofing", "Printing"]
    firms = [f"{name} {trade} Ltd" for name in {word(rng): 0 for _ in range(400)} for trade in rng.sample(trades, 3)]
    assert barm.dedupe({"company": firms}).entities["cluster"].n_unique() > 0.97 * len(firms)


def test_a_year_is_paired_with_a_date_and_agrees_with_it():
    left = {"title": ["Quill", "Harbour Lights", "Sandstorm"], "year": [1975, 1979, 1984]}
    right = {"title": left["title"], "released": ["1975-06-20", "1979-05-25", "2021-10-22"]}
    result = barm.link(left, right, must_agree="year")
    assert result.pairs["left_id"].to_list() == ["1", "2"]
    assert "Kept apart for differing in year" in result.summary


def test_many_orders_of_a_customer_are_no_doubt_and_a_shared_key_is_evidence():
    names = ["Anna Berg", "Tom Hale", "Mia Wong", "Luis Ortega"]
    orders = [name + ending for name in names for ending in ("", "", ".", " .")]
    right = {"order_id": list(range(16)), "customer_id": [place // 4 for place in range(16)], "name": orders}
    result = barm.link({"customer_id": list(range(4)), "name": names}, right)
    assert (len(result.pairs), result.pairs["review"].count()) == (16, 0)
    assert "customer_id (key)" in result.summary
