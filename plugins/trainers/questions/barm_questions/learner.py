"""The active learner: runs the job with the answers so far, and asks where that run is most likely wrong."""

import threading
from functools import cached_property

import polars as pl
from attrs import define, evolve, field

import barm_core as barm

from .answers import Answers
from .doubts import doubts
from .material import Material
from .pool import Pool


@define(eq=False, slots=False)
class Learner:
    """Given a `pool`, it asks the pool's pairs in their order instead of its own."""

    material: Material
    pool: Pool | None = None
    _latest: tuple[Answers, barm.Result, Pool] | None = field(default=None, init=False)
    _refitting: threading.Lock = field(factory=threading.Lock, init=False)

    def __call__(self, answers: Answers) -> tuple[int, int] | None:
        """The best open question by the last refit. It waits for a refit only if there has been none."""
        if self.pool is not None:
            return self.pool(answers)
        if self._latest is None:
            self.refit(answers)
        assert self._latest
        return self._latest[2](answers)

    @property
    def result(self) -> barm.Result | None:
        """That of the last refit."""
        return self._latest and self._latest[1]

    def refit(self, answers: Answers) -> barm.Result:
        """Run the job with these answers, unless the last refit did. Other threads may go on asking meanwhile."""
        with self._refitting:
            if self._latest is None or self._latest[0] is not answers:
                job = self.material.job
                decided = answers.given.filter(pl.col("verdict") != "uncertain")
                labelled = barm.PositioningMatrix(job.table, decided["low"], decided["high"])
                labels = (decided["verdict"] == "match").cast(float).to_numpy()
                constraints = evolve(job.constraints, labelled=labelled, labels=labels)
                result = evolve(job, constraints=constraints).run(self._blocking)
                self._latest = answers, result, Pool(doubts(result.resolution))
            return self._latest[1]

    @cached_property
    def _blocking(self) -> barm.BlockingMatrix:
        return self.material.job.block()
