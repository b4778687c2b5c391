"""The contest between candidates, against the sum over every way to link two small tables."""

import itertools

import numpy as np
import pytest

import barm_core as barm
from barm_linkage import AverageLink

TABLE = barm.Table.of({"name": ["x"] * 3}, {"name": ["x"] * 4})
TREE = barm.PositioningMatrix(TABLE, [0, 0, 1, 1, 2, 2], [3, 4, 4, 5, 5, 6])  # where belief propagation is exact


def enumerated(pairs, scores, duplicate_odds):
    ways = np.array(list(itertools.product([False, True], repeat=len(pairs))))
    weights = np.prod(np.where(ways, scores, 1 - scores), axis=1)
    for rows, odds in ((pairs.right, duplicate_odds[0]), (pairs.left, duplicate_odds[1])):
        weights *= [odds ** (way.sum() - len(set(rows[way]))) for way in ways]
    return weights @ ways / weights.sum()


@pytest.mark.parametrize("odds", list(itertools.product([0.0, 0.05, 1.0], repeat=2)))
def test_it_gives_each_pair_its_share_of_the_ways_to_link(odds):
    for seed in range(10):
        scores = np.random.default_rng(seed).uniform(0.2, 0.999, len(TREE))
        weighed = AverageLink().weigh(TREE, scores, barm.Constraints(duplicate_odds=odds))
        assert weighed == pytest.approx(enumerated(TREE, scores, odds), abs=1e-6)


def test_two_equal_partners_get_half_each_until_a_label_decides():
    pairs, scores = TREE[:2], np.array([0.9999, 0.9999])
    assert AverageLink().weigh(pairs, scores, barm.Constraints(0.4, (0.0, 0.0))) == pytest.approx(0.5, abs=0.001)
    for label, expected in ((1.0, [1, 0]), (0.0, [0, 1])):
        told = barm.Constraints(0.4, (0.0, 0.0), pairs[:1], np.array([label]))
        assert AverageLink().weigh(pairs, scores, told) == pytest.approx(expected, abs=0.001)


def test_a_weak_pair_loses_to_a_strong_one_without_lowering_it():
    weighed = AverageLink().weigh(TREE[:2], np.array([0.9, 0.1]), barm.Constraints(0.4, (0.0, 0.0)))
    assert weighed == pytest.approx([0.9, 1 / 91])
