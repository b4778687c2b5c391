"""`--memory`."""

import re
from pathlib import Path

import pytest

import barm_core as barm
from barm_core.basics import parallel

BOOKS = [Path(__file__).parents[2] / "docs" / "examples" / name for name in ("library.csv", "shop.csv")]


def figure(error):
    return re.search(r"needs about (\S+) of memory", str(error.value))[1]


def test_a_refusal_names_a_budget_that_gives_the_same_answer():
    with pytest.raises(barm.BarmError) as error:
        barm.Job.of(*BOOKS, memory="50MB")
    assert barm.link(*BOOKS, memory=figure(error)).pairs.equals(barm.link(*BOOKS).pairs)


def test_more_pairs_than_expected_are_refused_before_they_are_compared(monkeypatch):
    monkeypatch.setattr("barm_auto.memory._PER_PAIR", 10**6)
    job = barm.Job.of(*BOOKS, memory="8GB", blocker="topk:k=100")
    with pytest.raises(barm.BarmError) as error:
        job.run()
    assert float(figure(error).removesuffix("GB")) * 2**30 > len(job.block()) * 10**6


def test_a_file_too_large_to_read_is_not_opened(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**30)  # sparse, and not text
    with pytest.raises(barm.BarmError, match=r"reading alone needs about 3\.4GB"):
        barm.dedupe(tmp_path / "huge.csv", memory="2GB")


@pytest.mark.parametrize(("limit", "threads"), [(100, 2), (135, 5), (10**6, 16), (None, 16)])
def test_threads_are_as_many_as_fit(monkeypatch, limit, threads):
    monkeypatch.setattr(parallel.pl, "thread_pool_size", lambda: 16)
    with barm.Budget(limit=limit, fixed=100, per_thread=10, threads=2).kept():
        assert barm.in_parallel(lambda _: barm.thread_count(), range(2)) == [threads] * 2
    assert barm.thread_count() == 16
