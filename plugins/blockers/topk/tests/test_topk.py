import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
import barm_topk
from barm_topk import TopK


def table_of(*columns):
    return barm.Table.of(*(pl.DataFrame({"name": texts}, {"name": pl.String}) for texts in columns))


def pairs_of(blocking):
    return set(zip(blocking.left.tolist(), blocking.right.tolist(), strict=True))


def invented(rows, seed):
    random = np.random.default_rng(seed)
    words = ["".join(random.choice(list("abcdefgh"), random.integers(3, 8))) for _ in range(rows // 2)]
    return [" ".join(random.choice(words, random.integers(2, 6))) for _ in range(rows)]


def cosines(texts):
    """The cosine of words plus that of 3-grams, by dense algebra."""
    padded = ["#" + text.replace(" ", "") + "$" for text in texts]
    grams = [{text[at : at + 3] for at in range(len(text) - 2)} for text in padded]
    total = 0
    for bags in grams, [set(text.split()) for text in texts]:
        held = np.array([[token in bag for bag in bags] for token in sorted(set().union(*bags))]).T
        vectors = held * np.log((len(texts) + 100) / held.sum(axis=0))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        total = total + vectors @ vectors.T
    np.fill_diagonal(total, 0)
    return total


def nearest(alike, askers, among, k, slack):
    """Rounding may settle a near tie either way: a positive slack lets all of it in, and a negative one none."""
    found = set()
    for row in askers if k else ():
        ranked = np.sort(alike[row, among])[::-1]
        bar = ranked[k - 1 if slack > 0 else k] - slack
        found |= {(min(row, other), max(row, other)) for other in among if alike[row, other] > max(bar, 0)}
    return found


@pytest.mark.parametrize("k", [1, 3, 10])
def test_a_small_table_gets_its_exact_neighbours(k):
    texts, rows = invented(120, k), range(120)
    surely, perhaps = (nearest(cosines(texts), rows, rows, k, slack) for slack in (-1e-5, 1e-5))
    assert len(surely) > 40 * k
    assert surely <= pairs_of(TopK(k=k).block(table_of(texts))) <= perhaps


@pytest.mark.parametrize("border", [40, 80])
@pytest.mark.parametrize("k_larger", [0, 1])
def test_in_a_link_the_smaller_side_gets_k(border, k_larger):
    texts = invented(120, 0)
    alike, (smaller, larger) = cosines(texts), sorted([range(border), range(border, 120)], key=len)
    surely, perhaps = (
        nearest(alike, smaller, larger, 3, slack) | nearest(alike, larger, smaller, k_larger, slack)
        for slack in (-1e-5, 1e-5)
    )
    assert surely <= pairs_of(TopK(k=3, k_larger=k_larger).block(table_of(texts[:border], texts[border:]))) <= perhaps


def test_a_tight_budget_goes_to_the_rarest_tokens():
    texts = [f"acme holdings limited {number // 2}x{number // 2}" for number in range(1000)]
    assert pairs_of(TopK(k=1, budget=20).block(table_of(texts))) == {(row, row + 1) for row in range(0, 1000, 2)}


def test_threads_do_not_change_the_pairs(monkeypatch):
    found = []
    for threads in 1, 7:
        monkeypatch.setattr(barm_topk, "thread_count", lambda threads=threads: threads)
        found.append(pairs_of(TopK(budget=50).block(table_of(invented(500, 0)))))
    assert found[0] == found[1] != set()


def test_one_value_in_every_row_gives_each_row_k_pairs():
    blocking = TopK().block(table_of(["same"] * 50_000))
    assert len(blocking) <= 10 * 50_000
    assert np.bincount(np.append(blocking.left, blocking.right), minlength=50_000).min() >= 10


def test_only_the_named_attributes_count():
    table = barm.Table.of(pl.DataFrame({"name": ["Иван", "ivan", "zoe"], "city": ["oslo", "rome", "rome"]}))
    assert pairs_of(TopK(attributes=("name",)).block(table)) == {(0, 1)}
    with pytest.raises(barm.BarmError, match="did you mean 'name'"):
        TopK(attributes=("nane",)).block(table)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.lists(st.sampled_from([None, "?", "ab", "李\0明", "z" * 5000]), max_size=4), min_size=1, max_size=2))
def test_odd_tables_pair_just_their_equal_values(columns):
    table, texts = table_of(*columns), [text for column in columns for text in column]
    left, right = (range(len(texts))[side] for side in table.sides)
    equal = {(one, other) for one in left for other in right if one < other and texts[one] == texts[other]}
    assert pairs_of(TopK(k=10**9).block(table)) == {pair for pair in equal if texts[pair[0]] not in (None, "?")}
