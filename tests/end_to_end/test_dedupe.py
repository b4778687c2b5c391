import datetime
import itertools
import random
from pathlib import Path

import polars as pl

import barm_core as barm


def test_people_are_told_from_their_housemates(people, groups):
    found = groups(barm.dedupe(people, ignore="person").entities)
    truth = groups(people.rename({"person": "cluster"}))
    assert len(found & truth) > 0.98 * len(truth)


def test_three_sources_get_one_id():
    crm = {"id": [1, 2], "name": ["Orla Venn", "Tomas Brekke"], "email": ["orla@example.org", "tb@example.org"]}
    web = {"rec_id": [1, 2], "first": ["Ines", "Orla"], "last": ["Calder", "Venn"], "e-mail": ["ic@example.org", None]}
    post = {"Full Name": ["Calder, Ines", "Orla Ven", "Wu Zhao"], "Mail": [None, "orla@example.org", None]}
    entities = barm.dedupe(crm, web, post).entities
    assert entities["source"].to_list() == ["table1"] * 2 + ["table2"] * 2 + ["table3"] * 3
    assert entities["cluster"].to_list() == [1, 2, 3, 1, 3, 1, 4]
    assert entities["score"].is_null().to_list() == [False, True, False, False, False, False, True]


def test_a_source_declared_free_of_duplicates_keeps_even_identical_rows_apart():
    one, other = {"name": ["Orla Venn", "Orla Venn"]}, {"name": ["Orla Venn", "Orla Venn"]}
    clusters = barm.dedupe(one, other, duplicates=[False, True]).entities["cluster"].to_list()
    assert clusters[0] != clusters[1]
    assert clusters[2] == clusters[3] in clusters[:2]


def test_our_columns_give_way_to_the_users():
    table = {"name": ["Orla Venn"], "Cluster": ["x"], "score": [3], "barm_score": [4]}
    assert barm.dedupe(table).entities.columns[4:] == ["barm_cluster", "barm_barm_score", "review"]


def test_pairs_lists_every_pair_within_an_entity():
    pairs = barm.dedupe({"name": ["Orla Venn", "Wu Zhao", "Orla Venn", "Orla Vennn"]}).pairs
    assert pairs.select("left_id", "right_id").rows() == [("1", "3"), ("1", "4"), ("3", "4")]
    assert pairs["right_name"].to_list() == ["Orla Venn", "Orla Vennn", "Orla Vennn"]


def test_a_crowd_of_identical_rows_costs_no_pairs():
    result = barm.dedupe({"name": ["Orla Venn"] * 200_000 + ["Wu Zhao"]})
    assert result.entities["cluster"].value_counts(sort=True)["count"].to_list() == [200_000, 1]
    assert len(result.blocking) <= 1


def test_an_entity_larger_than_any_list_of_candidates_stays_whole():
    title = "The Annotated Almanac of Northern Tides and Harbours"
    copies = [title[:at] + title[at + 1 :] for at in range(len(title))]
    others = ["Gooseberry Summer", "The Ninth Allotment", "A History of the Northern Fens", "Quiet Harbours"]
    clusters = barm.dedupe({"title": copies + others}).entities["cluster"]
    assert clusters[: len(copies)].n_unique() == 1
    assert clusters.n_unique() == 1 + len(others)


def test_typed_and_list_columns_are_compared_and_come_back_unchanged():
    born = datetime.date(1984, 3, 17)
    table = pl.DataFrame(
        {
            "name": ["Cora Dunmore", "Cora Dunmore", "Cora Dunmore"],
            "dob": [born, born, datetime.date(1951, 9, 2)],
            "zip": [2139.0, float("nan"), 2139.0],
            "tags": [["a", "b"], None, []],
            "member": [True, True, False],
            "extra": [{"k": 1}, {"k": 1}, {"k": 2}],
        }
    )
    entities = barm.dedupe(table).entities
    assert entities["cluster"].to_list() == [1, 1, 2]
    assert entities.select(table.columns).equals(table)


def test_a_list_of_names_joins_even_its_commonest_name_but_with_doubt():
    rare = ["".join(letters) for letters in itertools.product("bdkmt", "aio", "lrn", "aeu", "gpv")]
    names = [f"John {word}" for word in rare] + [f"{word} Smith" for word in rare] + ["John Smith"] * 2
    entities = barm.dedupe({"full name": names}).entities.tail(2)
    assert entities["cluster"].n_unique() == 1
    assert entities["review"].is_not_null().all()


def test_a_crowd_of_siblings_is_not_taken_for_the_matches():
    words = ["".join(letters) for letters in itertools.product("bdfgkmptvz", "aeiou", "lnrs", "aeo", "chjwx")]
    random.Random(0).shuffle(words)
    films = [
        {"film": f"{words[n]} {words[n + 400]}", "director": f"Helen {words[1000 + n % 200]}", "year": 1990 + n % 25}
        for n in range(300)
    ]
    assert barm.dedupe(films + films[:20]).entities["cluster"].n_unique() == 300


def test_the_merged_table_can_be_the_only_output(cli, books):
    assert cli("dedupe", books[0], "--merged", "merged.csv").exit_code == 0
    assert [path.name for path in Path().iterdir()] == ["merged.csv"]
    assert "--output" in cli("dedupe", books[0]).stderr
