"""One session, in the terminal or on a page: the question that stands, and the refits that run behind it."""

import logging
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Self

import polars as pl
from attrs import define, field

import barm_core as barm

from .guidelines import GUIDELINES
from .learner import Learner
from .session import LABELS, Session

Pair = tuple[int, int]


def _give_way() -> None:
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
    _said: set[object] = field(factory=set, init=False)
    _lock: threading.Lock = field(factory=threading.Lock, init=False)
    _behind: ThreadPoolExecutor = field(factory=partial(ThreadPoolExecutor, 1, initializer=_give_way), init=False)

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
        return self.learner.refit(self.session.answers)

    def answer(self, pair: Pair, verdict: str) -> None:
        with self._lock:
            self.session.answer(pair, verdict, asked=self.learner.pool is None and pair == self._asked)
            self._step()

    def regroup(self, verdicts: Sequence[tuple[Pair, str]]) -> None:
        with self._lock:
            self.session.regroup(verdicts)
            self._step()

    def discard(self, row: int) -> None:
        with self._lock:
            self.session.discard(row)
            self._step()

    def undo(self) -> bool:
        """Take back the last step, and put its question again."""
        with self._lock:
            if not self.session.undo():
                return False
            self._asked = self._earlier.pop()
            self._refit_behind()
            return True

    def _step(self) -> None:
        self._earlier.append(self._asked)
        self._refit_behind()

    def _refit_behind(self) -> None:
        """Refits that queue up all read the newest answers, so only the first of them has work to do."""
        if self.learner.pool is None:
            self._behind.submit(self._refit)

    def _refit(self) -> None:
        try:
            self.result()
        except Exception as error:  # on this thread it would otherwise go unseen
            logging.getLogger("barm").warning("your answers are saved, but the model could not learn them: %s", error)

    def _is_news(self, record: logging.LogRecord) -> bool:
        """Every refit would repeat the warnings of the first."""
        is_news = record.msg not in self._said
        self._said.add(record.msg)
        return is_news
