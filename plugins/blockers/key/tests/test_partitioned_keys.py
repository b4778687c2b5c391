"""The three steps for partitions, taken here on one, give the pairs that `block` gives."""

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_key import RareKeys

KINDS = {"given": "given_name", "surname": "surname", "town": "city", "title": "title"}
values = st.none() | st.sampled_from(["ann", "bo", "cy", "di", "ed"])
titles = st.lists(st.sampled_from(["red", "old", "big", "hat", "box", "pen"]), max_size=4).map(" ".join)
ends = st.sampled_from([(), ("title",)])
frames = st.lists(st.tuples(values, values, values, titles), max_size=40).map(
    lambda rows: pl.DataFrame(rows, dict.fromkeys(KINDS, pl.String), orient="row")
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(frames, min_size=1, max_size=2), st.integers(2, 8), st.integers(1, 4), st.integers(1, 3), ends)
def test_keys_offers_and_choice_equal_blocking(sources, largest, k, shares, ends):
    table, blocker = barm.Table.of(*sources, kinds=KINDS), RareKeys(largest=largest, k=k, rarest=2, ends=ends)
    keyed = blocker.keys(table, barm.Statistics()).cast({"row": pl.Int32})
    offers = [blocker.offers(keyed.filter(pl.col("key") % shares == share), table.sides) for share in range(shares)]
    chosen = blocker.choose(pl.concat(offers))
    found = barm.BlockingMatrix.from_pairs(table, chosen["row"], chosen["partner"])
    assert found.keys.tolist() == blocker.block(table).keys.tolist()
