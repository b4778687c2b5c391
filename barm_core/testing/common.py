"""Rules for every stage of the flow."""

import inspect
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np
import polars as pl

from ..contracts.plan import Step
from ..plugins import registry
from . import blockers, clusterers, record_matchers, trainers, value_matchers
from .subject import Subject, require, require_same

_ANSWERS: dict[str, Callable[[Any, pl.DataFrame], np.ndarray]] = {
    "blocker": blockers.answer,
    "value matcher": value_matchers.answer,
    "record matcher": record_matchers.answer,
    "trainer": trainers.answer,
    "clusterer": clusterers.answer,
}


def options(subject: Subject) -> None:
    """The plugin loads, and its options are typed.

    Install its package. Make it an attrs class with an annotated field per option, and `init=False` on other fields.
    """
    plugin = registry.find(subject.kind, subject.step.plugin)
    if type(subject.new()) is plugin:  # not a function or a classifier
        typed = {field.alias for field in attrs.fields(plugin) if field.type} if attrs.has(plugin) else set()
        untyped = sorted(inspect.signature(plugin).parameters.keys() - typed)
        require(not untyped, f"no typed field for {', '.join(untyped)}")


def same_again(subject: Subject) -> None:
    """The same input gives the same answer, also from a plugin that has been used before.

    Seed each random generator where it is used, and keep nothing from one table for the next.
    """
    answer, used = _ANSWERS[subject.kind], subject.new()
    answer(used, subject.sample.reverse().slice(2))
    require_same(answer(subject.new(), subject.sample), answer(used, subject.sample), "on a second use")


def same_elsewhere(*subjects: Subject) -> None:
    """An installed plugin gives the same answer in another process, with another hash seed and one thread.

    Do not use Python's `hash` or the order of a set, and do not let the answer depend on how work is shared out.
    """
    subjects = tuple(subject for subject in subjects if isinstance(subject.step.plugin, str))
    if not subjects:
        return
    asked = [[each.kind, each.step.plugin, each.step.options, each.sample.to_dicts()] for each in subjects]
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    settings = {"PYTHONHASHSEED": seed, "POLARS_MAX_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", f"import sys, {__name__} as rules; rules.print_answers(sys.stdin.read())"]
    done = subprocess.run(command, input=json.dumps(asked), env=os.environ | settings, capture_output=True, text=True)
    require(done.returncode == 0, f"the other process ended with: {done.stderr[-500:]}")
    there = json.loads(done.stdout.splitlines()[-1])
    for subject, one, other in zip(subjects, _answers(subjects), there, strict=True):
        require_same(one, other, f"for {subject.step.plugin} in another process")


def print_answers(asked: str) -> None:
    subjects = [Subject(kind, Step(name, given), pl.DataFrame(rows)) for kind, name, given, rows in json.loads(asked)]
    print("\n" + json.dumps(_answers(subjects)))


def _answers(subjects: Sequence[Subject]) -> list[list[float]]:
    return [_ANSWERS[subject.kind](subject.new(), subject.sample).tolist() for subject in subjects]


RULES = options, same_again, same_elsewhere
