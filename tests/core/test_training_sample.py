"""The pairs that a large run learns from."""

import numpy as np
import pytest

import barm_core as barm
from barm_core.flow import train

SIZES = [6000, 30_000]


@pytest.fixture
def pairs(monkeypatch):
    monkeypatch.setattr(train, "MOST_TRAINING_PAIRS", 10_000)
    rng = np.random.default_rng(0)
    return rng.integers(0, SIZES[0], 100_000), rng.integers(SIZES[0], sum(SIZES), 100_000)


def sampled(sizes, left, right):
    def passing(test):
        return left[test(left, right)], right[test(left, right)]

    return barm.training_pairs(sizes, len(left), passing, np.empty(0, int))


def test_the_first_rows_of_each_source_come_with_all_their_pairs(pairs):
    sample = sampled(SIZES, *pairs)
    assert 1000 < len(sample[0]) <= 10_000
    for given, taken, first in zip(pairs, sample, (0, SIZES[0]), strict=True):
        assert np.sum(taken < first + 50) == np.sum(given < first + 50) > 0


def test_the_sample_stays_much_the_same_when_one_row_in_a_hundred_goes(pairs):
    stays = np.random.default_rng(1).random(sum(SIZES)) > 0.01
    kept, place = stays[pairs[0]] & stays[pairs[1]], np.cumsum(stays) - 1
    after = sampled([part.sum() for part in np.split(stays, SIZES[:1])], *(place[end[kept]] for end in pairs))
    before, again = (set(zip(*ends, strict=True)) for ends in (sampled(SIZES, *pairs), np.flatnonzero(stays)[[*after]]))
    assert len(before & again) > 0.9 * len(before | again)
