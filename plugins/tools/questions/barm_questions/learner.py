"""The active learner: runs the job with the answers so far, and asks where that run is most likely wrong."""

import threading

from attrs import define, evolve, field

import barm_core as barm

from .answers import Answers
from .dataset import Dataset
from .pool import Pool
from .progress import Changes
from .query_strategy import QueryStrategy


@define(eq=False)
class Learner:
    """Given a `pool`, it asks the pool's pairs instead of its own. Given `candidates`, it need not block."""

    dataset: Dataset
    pool: Pool | None = None
    candidates: barm.BlockingMatrix | None = None
    _latest: tuple[Answers, barm.Result, Pool] | None = field(default=None, init=False)
    _unaided: barm.Rows | None = field(default=None, init=False)  # each row's entity without any answer
    _refitting: threading.Lock = field(factory=threading.Lock, init=False)

    def __call__(self, answers: Answers) -> tuple[int, int] | None:
        """The best open question by the last refit. It waits for a refit only if there has been none."""
        if self.pool is not None:
            return self.pool(answers)
        _, _, questions = self._latest or self._fitted(answers)
        return questions(answers)

    @property
    def result(self) -> barm.Result | None:
        """That of the last refit."""
        return self._latest[1] if self._latest else None

    def refit(self, answers: Answers) -> barm.Result:
        """Run the job with these answers, unless the last refit did. Other threads may go on asking meanwhile."""
        return self._fitted(answers)[1]

    def changes(self, answers: Answers) -> Changes:
        """What these answers change in the result. It waits for a refit, and once for a run without them."""
        entities = self.refit(answers).resolution.entities
        if self._unaided is None:
            self._unaided = self.dataset.job.run(self.candidates).resolution.entities
        return Changes.between(self.dataset.table, self._unaided, entities)

    def _fitted(self, answers: Answers) -> tuple[Answers, barm.Result, Pool]:
        with self._refitting:
            if self._latest is None or self._latest[0] is not answers:
                job = evolve(self.dataset.job, constraints=answers.constraining(self.dataset.job.constraints))
                if self.candidates is None:
                    self.candidates = job.block()
                result = job.run(self.candidates)
                if answers.given.is_empty():
                    self._unaided = result.resolution.entities
                constraints = job.constraints.inferring(result.model.calibration.duplicate_odds)
                strategy = QueryStrategy.of(result.resolution, job.plan.clusterer, constraints, answers)
                self._latest = answers, result, Pool(strategy.questions()) if self.pool is None else self.pool
            return self._latest
