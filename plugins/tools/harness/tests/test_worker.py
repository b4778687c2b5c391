import contextlib
import os
import re
import signal
import threading
import time

import numpy as np
import pytest

import barm_core as barm
from barm_harness.worker import Worker


@pytest.fixture(scope="module")
def worker(job_of):
    with contextlib.closing(Worker(job_of({"id": ["a", "b"], "name": ["x", "y"]}), timeout=60)) as worker:
        yield worker


def test_a_matrix_comes_back_on_our_own_table(worker):
    outcome = worker.run(lambda job: lambda: barm.BlockingMatrix.from_pairs(job.table, [0], [1]))
    assert outcome.value.table is worker.job.table
    assert len(outcome.value) == 1


def test_memory_is_the_peak_of_each_trial_alone(worker):
    def hold(job):
        def work():
            held = np.ones(100_000_000, np.uint8)
            time.sleep(0.2)
            return len(held)

        return work

    assert worker.run(hold).cost.megabytes == pytest.approx(100, abs=20)
    assert worker.run(lambda job: lambda: None).cost.megabytes < 20


def test_printing_does_not_disturb_the_messages(worker):
    assert worker.run(lambda job: lambda: os.write(1, b"noise")).value == 5


def test_an_error_is_a_failure_and_the_process_goes_on(worker):
    before = worker.run(lambda job: os.getpid).value
    assert worker.run(lambda job: lambda: 1 / 0).failure == "ZeroDivisionError: division by zero"
    assert worker.run(lambda job: os.getpid).value == before


def test_what_cannot_be_sent_is_a_failure(worker):
    lock = threading.Lock()
    assert "cannot be sent" in worker.run(lambda job: lock.locked).failure


def test_a_crash_is_a_failure_and_a_new_process_takes_over(worker):
    outcome = worker.run(lambda job: lambda: signal.raise_signal(signal.SIGTERM))
    assert outcome.fatal
    assert "crashed" in outcome.failure
    assert worker.run(lambda job: lambda: len(job.table)).value == 2


def test_a_hang_that_holds_the_interpreter_is_ended(worker):
    with contextlib.closing(Worker(worker.job, timeout=1)) as hasty:
        assert "no answer in 1 s" in hasty.run(lambda job: lambda: re.match("(a+)+b", "a" * 99)).failure
