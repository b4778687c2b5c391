"""The active-learning loop, for the terminal and the page alike: the open question, and the refits behind it."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Self

import polars as pl
from attrs import define, field

import barm_core as barm

from .dataset import Dataset
from .guidelines import GUIDELINES
from .learner import Learner
from .progress import Advice, Changes
from .session import LABELS, Session

Pair = tuple[int, int]


def _lower_priority() -> None:
    """Refits must not slow the next question. Only on Linux has a thread a priority of its own."""
    if sys.platform == "linux":
        os.nice(19)


@define(eq=False)
class LabellingLoop:
    """Any thread may call it. Use it in a `with` block, whose end stops the refits."""

    session: Session
    learner: Learner
    _asked: Pair | None = field(default=None, init=False)
    _earlier: list[Pair | None] = field(factory=list, init=False)  # the question that stood at each step
    _changes: Changes | None = field(default=None, init=False)
    _unseparated: Dataset = field(init=False)  # in which identical records always share a row
    _separated: frozenset[str] = field(default=frozenset(), init=False)
    _said: set[object] = field(factory=set, init=False)
    _lock: threading.RLock = field(factory=threading.RLock, init=False)
    _behind: ThreadPoolExecutor = field(factory=partial(ThreadPoolExecutor, 1, initializer=_lower_priority), init=False)

    def __attrs_post_init__(self) -> None:
        self._unseparated = self.session.dataset
        self._catch_up()

    def __enter__(self) -> Self:
        logging.getLogger("barm").addFilter(self._is_news)
        return self

    def __exit__(self, *_: object) -> None:
        self._behind.shutdown(cancel_futures=True)
        logging.getLogger("barm").removeFilter(self._is_news)

    @property
    def rules(self) -> dict[str, str]:
        """What each answer means under the session's guidelines."""
        return GUIDELINES[str(self.session.guidelines)]

    @property
    def tally(self) -> dict[str, int]:
        """Only a pool has an end, and so a number `to go`."""
        answers, pool = self.session.answers, self.learner.pool
        counts = {verdict: int((answers.given["verdict"] == verdict).sum()) for verdict in LABELS}
        counts |= {"inferred": answers.inferred.height, "discarded": int(answers.discarded.sum())}
        return counts if pool is None else counts | {"to go": len(pool) - int(answers.settle(pool.pairs).sum())}

    @property
    def changes(self) -> Changes | None:
        """As of the last refit. A pool's questions need no run, so it has none."""
        return self._changes

    @property
    def advice(self) -> Advice | None:
        """Whether to go on, by this session's answers. A pool is labelled to evaluate measures, and has its own end."""
        return Advice.after(self.learner.corrections(self.session.answers)) if self.learner.pool is None else None

    def refresh(self) -> None:
        """Take in what an editor or another session has saved."""
        with self._lock:
            answers = self.session.answers
            self.session.refresh()
            if self.session.answers is not answers:
                self._catch_up()

    def question(self) -> Pair | None:
        """It stands until it is settled, whatever a refit would now prefer."""
        with self._lock:
            answers = self.session.answers
            if not self._asked or answers.settle(pl.DataFrame([self._asked], ["low", "high"], orient="row"))[0]:
                self._asked = self.learner(answers)
            if not self._asked and self.learner.pool is None:
                self.result()
                self._asked = self.learner(answers)
            return self._asked

    def result(self) -> barm.Result:
        """The run with every answer so far. It waits for the refit."""
        with self._lock:
            learner, answers = self.learner, self.session.answers
        return learner.refit(answers)

    def answer(self, pair: Pair, verdict: str) -> None:
        """A changed answer to one of the learner's questions still counts as asked."""
        with self._lock:
            is_asked = self.learner.pool is None and pair == self._asked
            self.session.answer(pair, verdict, asked=is_asked or self.session.answers.was_asked(pair))
            self._step()

    def regroup(self, verdicts: Sequence[tuple[Pair, str]]) -> None:
        self.regroup_apart((), lambda: verdicts)

    def regroup_apart(self, ids: Collection[str], verdicts: Callable[[], Sequence[tuple[Pair, str]]]) -> None:
        """A split among identical records. They get rows of their own first, and then `verdicts` is called."""
        with self._lock:
            try:
                self._separate(self._separated.union(ids))
                self.session.regroup(verdicts())
            except barm.BarmError:
                self._catch_up()
                raise
            self._step()

    def discard(self, row: int) -> None:
        with self._lock:
            self.session.discard(row)
            self._step()

    def withdraw(self, left_id: str | None, right_id: str | None) -> None:
        with self._lock:
            self.session.withdraw(left_id, right_id)
            self._step()

    def undo(self) -> bool:
        """Take back the last step, and put its question again."""
        with self._lock:
            if not self.session.undo():
                return False
            self._asked = self._earlier.pop()
            self._catch_up()
            return True

    def _step(self) -> None:
        self._earlier.append(self._asked)
        self._catch_up()

    def _catch_up(self) -> None:
        """Refits that queue up all read the newest answers, so only the first of them has work to do."""
        self._separate(self._unseparated.copies_among(self.session.labels.ids))
        if self.learner.pool is None:
            self._behind.submit(self._refit)

    def _separate(self, ids: frozenset[str]) -> None:
        """A run tells apart identical records that the labels name, so the loop must. That renumbers the rows."""
        if ids == self._separated:
            return
        dataset, pool = self._unseparated.separating(ids), self.learner.pool
        rows = dataset.members["row"].gather(self.session.dataset.firsts)
        self.session.move_to(dataset)
        self.learner = Learner(dataset, None if pool is None else pool.renumbered(rows))
        self._separated, self._asked = ids, None
        self._earlier = [None] * len(self._earlier)

    def _refit(self) -> None:
        try:
            with self._lock:
                learner, answers = self.learner, self.session.answers
            self._changes = learner.changes(answers)
        except Exception as error:  # on this thread it would otherwise go unseen
            logging.getLogger("barm").warning("your answers are saved, but the model could not learn them: %s", error)

    def _is_news(self, record: logging.LogRecord) -> bool:
        """Every refit would repeat the warnings of the first."""
        is_news = record.msg not in self._said
        self._said.add(record.msg)
        return is_news
