"""The order of the stages, and those stages on one machine."""

from typing import Any, Protocol, Self, TypeVar

import numpy as np
from attrs import define, evolve, field, frozen
from numpy.typing import NDArray

from ..basics.arrays import Floats
from ..basics.errors import BarmError
from ..contracts.constraints import Constraints
from ..contracts.matrices import BlockingMatrix, MatchingMatrix
from ..contracts.plan import Plan
from ..contracts.statistics import Statistics
from ..contracts.table import Table
from ..io.inputs import Input, read_all
from ..io.labels import Labels
from ..plugins import registry
from .block import block_with, widened, with_labelled
from .budget import Budget, budget_for
from .cluster import resolve
from .compare import Comparer
from .feedback import feed_back
from .model import Model
from .options import Options
from .precision import precise_enough
from .prepare import check_installed, constraints_of, plan_for
from .rules import check_rules, rule_blockers
from .run import Run
from .stacking import stack
from .train import on_own_rows, train, training_pairs

Outcome = TypeVar("Outcome", covariant=True)


class Stages(Protocol[Outcome]):
    """The stages of one run, wherever its rows lie. Each keeps what the next one needs."""

    def block(self) -> None:
        """Find the candidates, and each row's rivals among them."""

    def train(self) -> Model: ...

    def score(self, model: Model) -> None:
        """Compare the candidates, and give each its probability."""

    def cluster(self, model: Model) -> Outcome:
        """Form entities, and feed them back."""


def run_stages(stages: Stages[Outcome], plan: Plan, saved: Model | None) -> Outcome:
    """The one flow. A saved model takes the place of training."""
    stages.block()
    model = evolve(saved, plan=plan) if saved else stages.train()
    stages.score(model)
    return stages.cluster(model)


@frozen(eq=False)
class Flow:
    """Tables read, planned and stacked, and the stages that can run on them."""

    inputs: tuple[Input, ...]
    options: Options
    plan: Plan
    table: Table
    constraints: Constraints
    budget: Budget = field(factory=Budget)

    @classmethod
    def of(cls, *tables: Any, linking: bool | None = None, **keywords: Any) -> Self:
        """Two tables are taken as a link unless `linking` is false. `Options` lists the keywords."""
        options, linking = Options(**keywords), len(tables) == 2 if linking is None else linking
        registry.hooks().barm_before_reading(tables=tables, options=options)
        inputs = read_all(tables, linking, options.reading(len(tables)))
        registry.progress("Preparing the columns")
        labels = options.labels if isinstance(options.labels, Labels) else Labels.read(options.labels)
        plan = plan_for(evolve(options, labels=labels), inputs, linking)
        labels = labels.followed(inputs, plan, linking)
        budget = budget_for(options.memory, inputs, plan, linking)
        with budget.kept():
            table = stack(inputs, plan, linking, labels.ids)
        constraints = constraints_of(plan, labels, table, [given.name for given in inputs])
        return cls(inputs, options, plan, table, constraints, budget)

    def following(self, plan: Plan) -> Self:
        """The same table, with its cached views, under other steps."""
        if (plan.attributes, plan.sources) != (self.plan.attributes, self.plan.sources):
            raise BarmError("that plan has other attributes or sources; start a new job for it")
        return evolve(self, plan=plan, constraints=evolve(self.constraints, threshold=plan.threshold))

    def block(self) -> BlockingMatrix:
        """The composite of the plan's blockers. Saved matrices stand in for them, or join those named outright."""
        registry.progress("Finding candidates")
        saved = [BlockingMatrix.load(path, self.table) for path in self.options.blocks]
        with self.budget.kept():
            found = block_with(self.options.blocker if saved else self.plan.blockers, self.table)
        return BlockingMatrix.union(*saved, *found)

    def comparer(self, blocking: BlockingMatrix) -> Comparer:
        """Compares any pairs, with margins over these candidates."""
        statistics = Statistics().guided_by(self.options.model.statistics) if self.options.model else Statistics()
        return Comparer(self.table, self.plan, statistics, constraints=self.constraints).among(blocking)

    def compare(self, blocking: BlockingMatrix) -> MatchingMatrix:
        """The whole of M for these candidates."""
        return self.comparer(blocking).matching(blocking)

    def learn(self, matching: MatchingMatrix, statistics: Statistics) -> Model:
        """Train the plan's record matcher on these rows of M."""
        return train(self.plan, matching, statistics, self.constraints)

    def resolved(self, blocking: BlockingMatrix | None) -> Run:
        """All the stages, from the plan's candidates or from these."""
        check_installed(self.plan)
        with self.budget.kept():
            return run_stages(_InMemory(self, blocking), self.plan, self.options.model)

    def clustered(self, comparer: Comparer, model: Model, blocking: BlockingMatrix, scores: Floats) -> Run:
        constraints = model.constraining(self.constraints)
        if rule_blockers(self.plan):
            check_rules(self.table, self.plan, constraints)
            constraints = evolve(constraints, with_rules=True)
        return Run(comparer, model, resolve(self.plan, blocking, scores, constraints), constraints)

    def at_least_precision(self, run: Run, tally: NDArray[np.int64] | None = None) -> Run:
        return precise_enough(run, self.plan.min_precision, tally) if self.plan.min_precision else run


@define
class _InMemory:
    """`Stages` on one machine."""

    flow: Flow
    given: BlockingMatrix | None
    blocking: BlockingMatrix = field(init=False)
    comparer: Comparer = field(init=False)
    matching: MatchingMatrix | None = field(init=False, default=None)  # where training has needed all of it
    scores: Floats = field(init=False)

    def block(self) -> None:
        self.blocking = self.flow.block() if self.given is None else self.given
        if not self.flow.options.model:
            plan, self.blocking = widened(self.flow.plan, self.blocking, self.flow.constraints)
            self.flow = evolve(self.flow, plan=plan)
        self.blocking = with_labelled(self.blocking, self.flow.constraints)
        if ruled := block_with(rule_blockers(self.flow.plan), self.flow.table):
            check_rules(self.flow.table, self.flow.plan, self.flow.constraints)  # before the long work
            self.blocking = BlockingMatrix.union(self.blocking, *ruled)
        self.flow.budget.check(len(self.blocking))
        self.comparer = self.flow.comparer(self.blocking)

    def train(self) -> Model:
        blocking, constraints = self.blocking, self.flow.constraints
        asked = (constraints.labelled or blocking)[np.flatnonzero(constraints.asked)]
        sizes = np.bincount(blocking.table.source)
        pairs = training_pairs(sizes, len(blocking), blocking.passing, np.append(asked.left, asked.right))
        sample = self.comparer.matching(with_labelled(BlockingMatrix(blocking.table, *pairs), constraints))
        if len(sample) == len(blocking):
            self.matching = sample
        else:
            sample, constraints = on_own_rows(sample, constraints)
        return train(self.flow.plan, sample, self.comparer.statistics, constraints)

    def score(self, model: Model) -> None:
        self.scores = self.comparer.score(self.blocking, model) if self.matching is None else model.score(self.matching)

    def cluster(self, model: Model) -> Run:
        return self.flow.at_least_precision(feed_back(self._first_run(model)))

    def _first_run(self, model: Model) -> Run:
        run = self.flow.clustered(self.comparer, model, self.blocking, self.scores)
        del self.blocking, self.scores, self.matching  # feedback replaces them, and they are large
        return run
