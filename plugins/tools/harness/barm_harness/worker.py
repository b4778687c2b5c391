"""Plugins run in a process of their own, so one that crashes or hangs takes only its own row with it."""

import contextlib
import faulthandler
import gc
import io
import logging
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from logging.handlers import BufferingHandler
from typing import IO, Any

import cloudpickle
from attrs import define, evolve, field, frozen

from barm_core import BarmError, Job, Table

from .cost import Cost, metered

# Called with the job. It gets ready, loading and compiling what it needs, and returns the work to be timed.
Trial = Callable[[Job], Callable[[], Any]]


@frozen
class Outcome:
    """A trial's value, or its `failure`. A `fatal` one ended the process."""

    value: Any = None
    cost: Cost = field(factory=Cost)
    warnings: tuple[str, ...] = ()
    failure: str = ""
    fatal: bool = False


@define
class Worker:
    """One process serves trial after trial, and a new one takes over when it dies."""

    job: Job
    timeout: float
    _process: "subprocess.Popen[bytes] | None" = field(default=None, init=False)

    def run(self, trial: Trial) -> Outcome:
        try:
            message = _packed(trial)
        except (TypeError, pickle.PicklingError) as error:
            return Outcome(failure=f"cannot be sent to another process: {error}; package it as a plugin")
        process = self._process or self._start()
        start = time.monotonic()
        try:
            outcome: Outcome = _unpacked(_exchange(process, message), self.job.table)
        except (EOFError, OSError, pickle.UnpicklingError):
            late = time.monotonic() - start >= self.timeout
            self.close()
            hung = f"gave no answer in {self.timeout:g} s; raise --timeout if it is only slow"
            return Outcome(failure=hung if late else f"crashed its process (exit {process.returncode})", fatal=True)
        return outcome

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(OSError), process:
                process.kill()

    def _start(self) -> "subprocess.Popen[bytes]":
        # Neither fork, which Polars' threads do not survive, nor multiprocessing, which runs the user's script again.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        try:
            _exchange(self._process, cloudpickle.dumps((self.job, self.timeout)))
        except (EOFError, OSError) as error:
            self.close()
            raise BarmError("the process that runs the plugins did not start; reinstall barm-harness") from error
        return self._process


def serve() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 0)  # what a plugin reads or prints must not touch the messages
    os.dup2(2, 1)
    logging.getLogger("barm").addHandler(log := BufferingHandler(1000))
    job, timeout = pickle.loads(pickle.load(requests))
    _send(answers, b"")
    while requests.peek():
        # This watchdog is a C thread, so it also ends a loop that never lets go of the interpreter.
        faulthandler.dump_traceback_later(timeout, exit=True)
        answer = _attempt(pickle.load(requests), job, log)
        faulthandler.cancel_dump_traceback_later()
        _send(answers, answer)
        gc.collect()  # now, not in the next row's time
        gc.freeze()  # what is left is modules, and need not be searched again


def _attempt(message: bytes, job: Job, log: BufferingHandler) -> bytes:
    job = evolve(job, table=evolve(job.table))  # without cached views, or a row's time would depend on those before it
    try:
        work = _unpacked(message, job.table)(job)
        log.flush()
        value, cost = metered(work)
        return _packed(Outcome(value, cost, tuple(dict.fromkeys(record.getMessage() for record in log.buffer))))
    except Exception as error:
        reason = str(error) if isinstance(error, BarmError) else f"{type(error).__name__}: {error}"
        return _packed(Outcome(failure=" ".join(reason.split())))


def _send(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _exchange(process: "subprocess.Popen[bytes]", message: bytes) -> bytes:
    assert process.stdin and process.stdout  # noqa: PT018
    _send(process.stdin, message)
    answer: bytes = pickle.load(process.stdout)
    return answer


def _packed(content: object) -> bytes:
    """Both processes hold the table, so matrices travel without it."""

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, item: object) -> str | None:
            return "table" if isinstance(item, Table) else None

    Pickler(buffer := io.BytesIO()).dump(content)
    return buffer.getvalue()


def _unpacked(message: bytes, table: Table) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, _: object) -> Table:
            return table

    return Unpickler(io.BytesIO(message)).load()
