"""The active learner: runs the job with the answers so far, and asks where that run is most likely wrong."""

import threading
from typing import NamedTuple

import polars as pl
from attrs import define, evolve, field

import barm_core as barm

from .answers import Answers
from .bandit import IN_DOUBT, promise
from .dataset import Dataset
from .pool import Pool
from .probes import Probes
from .progress import Changes
from .uncertainty import UncertaintySampling

Pair = tuple[int, int]


class _Fit(NamedTuple):
    answers: Answers
    result: barm.Result
    questions: dict[str, Pool]  # by kind


@define(eq=False)
class Learner:
    """Given a `pool`, it asks the pool's pairs instead of its own. Given `candidates`, it need not block."""

    dataset: Dataset
    pool: Pool | None = None
    candidates: barm.BlockingMatrix | None = None
    _latest: _Fit | None = field(default=None, init=False)
    _probes: Probes | None = field(default=None, init=False)
    _posed: dict[Pair, tuple[str, bool]] = field(factory=dict, init=False)  # its kind, and whether the run matched it
    _unaided: barm.Rows | None = field(default=None, init=False)  # each row's entity without any answer
    _refitting: threading.Lock = field(factory=threading.Lock, init=False)

    def __call__(self, answers: Answers) -> Pair | None:
        """The best open question by the last refit. It waits for a refit only if there has been none."""
        if self.pool is not None:
            return self.pool(answers)
        fit = self._latest or self._fitted(answers)
        outcomes = self._outcomes(answers)
        promises = {kind: promise(kind, [wrong for own, wrong in outcomes if own == kind]) for kind in fit.questions}
        for kind in sorted(promises, key=lambda kind: -promises[kind]):
            if pair := fit.questions[kind](answers):
                one, other = fit.result.resolution.entities[list(pair)]
                self._posed[pair] = kind, bool(one == other)
                return pair
        return None

    def corrections(self, answers: Answers) -> list[bool]:
        """For each of its questions that has an answer, whether that contradicted the run of the time."""
        return [wrong for _, wrong in self._outcomes(answers)]

    @property
    def result(self) -> barm.Result | None:
        """That of the last refit."""
        return self._latest.result if self._latest else None

    def refit(self, answers: Answers) -> barm.Result:
        """Run the job with these answers, unless the last refit did. Other threads may go on asking meanwhile."""
        return self._fitted(answers).result

    def changes(self, answers: Answers) -> Changes:
        """What these answers change in the result. It waits for a refit, and once for a run without them."""
        entities = self.refit(answers).resolution.entities
        if self._unaided is None:
            self._unaided = self.dataset.job.run(self.candidates).resolution.entities
        return Changes.between(self.dataset.table, self._unaided, entities)

    def _outcomes(self, answers: Answers) -> list[tuple[str, bool]]:
        """In the order of answering. An uncertain answer contradicts nothing."""
        given = [
            (self._posed[low, high], verdict)
            for low, high, verdict in answers.given.rows()
            if (low, high) in self._posed
        ]
        return [(kind, verdict == ("non-match" if matched else "match")) for (kind, matched), verdict in given]

    def _fitted(self, answers: Answers) -> _Fit:
        with self._refitting:
            if not (fit := self._latest) or fit.answers is not answers:
                job = self._job(answers)
                if self.candidates is None:
                    self.candidates = job.block()
                result = job.run(self.candidates)
                if answers.given.is_empty():
                    self._unaided = result.resolution.entities
                self._latest = fit = _Fit(
                    answers, result, self._questions(result, answers) if self.pool is None else {}
                )
            return fit

    def _job(self, answers: Answers) -> barm.Job:
        """With the comparisons that a run with these labels would be given."""
        job, ids = self.dataset.job, self.dataset.ids
        if not answers.given.is_empty():
            ends = {"left_id": ids.gather(answers.given["low"]), "right_id": ids.gather(answers.given["high"])}
            labels = barm.Labels(answers.given.select("verdict", origin=pl.lit("user"), **ends))
            job = job.following(evolve(job.plan, comparisons=self.dataset.plan_with(labels).comparisons))
        return evolve(job, constraints=answers.constraining(job.constraints))

    def _questions(self, result: barm.Result, answers: Answers) -> dict[str, Pool]:
        constraints = result.constraints
        in_doubt = UncertaintySampling.of(result.resolution, result.plan.clusterer, constraints, answers).questions()
        self._probes = self._probes or Probes.of(self.dataset, result.blocking, result.comparer)
        return {IN_DOUBT: Pool(in_doubt), **self._probes.questions(result.resolution)}
