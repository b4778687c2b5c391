"""An all-pairs kernel gives what its measure gives pair by pair."""

import random

import numpy as np
import pytest

import barm_core as barm

MEASURES = [
    name
    for name, point in barm.installed("value matcher").items()
    if point.module.startswith("barm_simmetrics.") and hasattr(point.load(), "prepare_all_pairs")
]
_random = random.Random(5)
_WORDS = ["".join(_random.choices("abcde", k=_random.randint(1, 9))) for _ in range(40)] + ["Zoë", "Путин", "x" * 70]
TEXTS = [None, "?!", *(" ".join(_random.choices(_WORDS, k=_random.randint(1, 9))) for _ in range(60))]
TABLE = barm.Table.of({"text": [*TEXTS, *TEXTS[:5]]})


def test_the_sequence_measures_and_the_hybrids_have_one():
    assert len(MEASURES) == 16 + 8


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize(
    ("left", "right"), [(range(67), range(67)), ([9, 0, 3, 9], range(20, 67)), ([4], [5]), ([0, 1], [5]), ([], [5])]
)
def test_the_grid_equals_the_pairs(name, left, right):
    measure, left, right = barm.load("value matcher", name), np.array(left, np.int32), np.array(right, np.int32)
    grid = measure.prepare_all_pairs(TABLE, ("text",), barm.Statistics())(left, right)
    pairs = measure.prepare(TABLE, ("text",), barm.Statistics())(left.repeat(len(right)), np.tile(right, len(left)))
    np.testing.assert_array_equal(grid, pairs.reshape(len(left), len(right)), strict=True)
