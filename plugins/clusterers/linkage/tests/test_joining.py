"""What one labelled match does to the two entities that it connects."""

import itertools

import numpy as np
import pytest

import barm_core as barm
from barm_linkage import AverageLink


@pytest.mark.parametrize(
    ("across", "labels", "sizes"),
    [
        (0.2, {}, [4, 4]),
        (0.2, {(0, 4): 1}, [8]),
        (0.001, {(0, 4): 1}, [3, 5]),
        (0.2, {(0, 4): 1, (1, 5): 0}, [3, 5]),
    ],
    ids=["no label", "joined", "too unlike for more than one record to move", "a non-match forbids it"],
)
def test_two_entities_of_four(across, labels, sizes):
    table = barm.Table.of({"name": ["x"] * 8})
    pairs = barm.BlockingMatrix.from_pairs(table, *np.array(list(itertools.combinations(range(8), 2))).T)
    scores = np.where(pairs.left // 4 == pairs.right // 4, 0.99, across)
    labelled = barm.PositioningMatrix(table, *np.array(list(labels), int).reshape(-1, 2).T)
    constraints = barm.Constraints(labelled=labelled, labels=np.array(list(labels.values()), float))
    entities = AverageLink().cluster(pairs, scores, constraints)
    assert all((entities[one] == entities[other]) == label for (one, other), label in labels.items())
    assert sorted(np.unique(entities, return_counts=True)[1]) == sizes
