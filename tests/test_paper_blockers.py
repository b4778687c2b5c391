"""The exact pairs that the paper's four blockers give on the smallest tables."""

import polars as pl
import pytest

import barm_core as barm


@pytest.mark.parametrize("name", ["bigram", "canopy", "sorted_neighbourhood", "span"])
@pytest.mark.parametrize("attributes", [[], ["name"]])
@pytest.mark.parametrize(
    ("sides", "expected"),
    [
        ([[]], set()),
        ([[], ["a"]], set()),
        ([["alone"]], set()),
        ([[None, None, "?"]], set()),
        ([["same", None, "SAME"]], {(0, 2)}),
        ([["Фёдор Достоевский"], ["Федор Достоевскии"]], {(0, 1)}),
        ([["北京大学图书馆", "北京大学图书馆藏"]], {(0, 1)}),
    ],
)
def test_tiny_tables_missing_values_and_other_scripts(name, sides, expected, attributes):
    table = barm.Table.of(*(pl.DataFrame({"name": pl.Series(side, dtype=pl.String)}) for side in sides))
    blocking = barm.load("blocker", name, attributes=attributes).block(table)
    assert set(zip(blocking.left.tolist(), blocking.right.tolist(), strict=True)) == expected
