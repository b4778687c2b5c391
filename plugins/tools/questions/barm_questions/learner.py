"""The active learner: runs the job with the answers so far, and asks where that run is most likely wrong."""

import threading
from typing import NamedTuple

from attrs import Factory, define, evolve, field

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
    job: barm.Job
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
    _job: barm.Job = field(default=Factory(lambda self: self.dataset.job, takes_self=True), init=False)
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

    def follow(self, plan: barm.Plan) -> None:
        """Refit under these steps from now on. A plan with other columns would need other rows, and is passed over."""
        with self._refitting:
            own = self._job.plan
            if plan != own and (plan.attributes, plan.sources) == (own.attributes, own.sources):
                self._job = self._job.following(plan)
                self.candidates = self.candidates if plan.blockers == own.blockers else None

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
            if not (fit := self._latest) or fit.answers is not answers or fit.job is not self._job:
                job = evolve(self._job, constraints=answers.constraining(self._job.constraints))
                if self.candidates is None:
                    self.candidates = job.block()
                result = job.run(self.candidates)
                if answers.given.is_empty():
                    self._unaided = result.resolution.entities
                self._latest = fit = _Fit(
                    self._job, answers, result, self._questions(result, answers) if self.pool is None else {}
                )
            return fit

    def _questions(self, result: barm.Result, answers: Answers) -> dict[str, Pool]:
        constraints = answers.constraining(self._job.constraints).inferring(result.model.calibration.duplicate_odds)
        in_doubt = UncertaintySampling.of(result.resolution, result.plan.clusterer, constraints, answers).questions()
        self._probes = self._probes or Probes.of(self.dataset, result.blocking)
        return {IN_DOUBT: Pool(in_doubt), **self._probes.questions(result.resolution)}
