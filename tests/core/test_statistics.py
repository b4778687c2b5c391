from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm


def counted(things):
    tally = Counter(things)
    return barm.Counts(np.array(list(tally), np.uint64), np.array(list(tally.values()), np.int64), len(things))


def having_seen(things):
    statistics = barm.Statistics()
    statistics.counts("things", counted(things))
    statistics.range("things", np.array(things, float))
    return statistics


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 9)), st.lists(st.integers(0, 9), min_size=1))
def test_merged_partitions_give_the_whole(some, others):
    merged = having_seen(some) + having_seen(others)
    told = merged.counts("things", counted(some))
    assert told.counts.tolist() == [(some + others).count(thing) for thing in Counter(some)]
    assert told.total == len(some + others)
    assert merged.range("things", np.array(some, float)) == (min(some + others), max(some + others))


def test_a_model_remembers_what_was_common_and_stores_nothing_seen_once():
    state = having_seen([1, 1, 1, 2]).dump()
    assert state["counts"]["things"][0].tolist() == [1]
    guided = barm.Statistics().guided_by(barm.Statistics.restore(state))
    told = guided.counts("things", counted([1, 2, 7]))
    assert (told.counts.tolist(), told.total) == ([3, 1, 1], 4)
    assert guided.range("things", np.array([7.0])) == (1, 2)
