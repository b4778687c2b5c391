import numpy as np
import pytest

import barm_core as barm


def people(rows):
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in random.choice(list("abdeiklmnorstu"), (500, 6))]
    return {header: random.choice(words, rows) for header in ("given_name", "surname", "city")}


@pytest.mark.parametrize(("rows", "neighbours"), [(1000, [10]), (100_000, [5]), (150_000, [3]), (150_001, [])])
def test_people_get_fewer_neighbours_as_their_table_grows(rows, neighbours):
    steps = [step for step in barm.infer_plan(people(rows)).blockers if step.plugin == "topk"]
    assert [barm.load("blocker", step.plugin, **step.options).k for step in steps] == neighbours


def test_names_alone_keep_all_their_neighbours():
    table = people(100_000)
    del table["city"]
    assert "k" not in barm.infer_plan(table).blockers[0].options


@pytest.mark.parametrize(("rows", "words", "rarest"), [(150_001, 7, 6), (150_001, 6, 4), (1000, 7, 4)])
def test_long_titles_give_more_keys_where_no_neighbours_are_sought(rows, words, rarest):
    titles = [" ".join(each) for each in people(words * rows)["city"].reshape(rows, words)]
    step = barm.infer_plan({"title": titles}).blockers[-1]
    assert barm.load("blocker", step.plugin, **step.options).rarest == rarest
