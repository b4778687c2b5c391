"""The one flow: block, compare, learn, score, cluster, and feed the matches back."""

from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from . import registry
from .answers import Answers
from .arrays import Floats
from .budget import Budget, check_reading
from .comparing import Comparer
from .errors import BarmError, blame
from .inputs import Input, read_all
from .labels import Constraints, Labels
from .matrices import BlockingMatrix, MatchingMatrix, PositioningMatrix
from .model import Model
from .options import Options
from .plan import Plan
from .precision import precise_enough
from .resolving import resolve
from .result import Result
from .sampling import training_pairs
from .stacking import stack
from .statistics import Statistics
from .table import Table
from .widening import fed_back


@frozen(eq=False)
class Job:
    """Tables read, planned and stacked. `link` and `dedupe` run one through; tools can take it a stage at a time."""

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
        check_reading(options.memory, tables)
        inputs = read_all(tables, linking, options.reading(len(tables)))
        registry.progress("Preparing the columns")
        labels = options.labels if isinstance(options.labels, Labels) else Labels.read(options.labels)
        plan = evolve(options, labels=labels).plan_for(inputs, linking)
        budget = Budget.of(options.memory, inputs, plan, linking)
        with budget.kept():
            table = stack(inputs, plan, linking, labels.ids)
        declared = tuple(np.nan if source.duplicates is None else float(source.duplicates) for source in plan.sources)
        located = labels.answered.locate(table, [given.name for given in inputs])
        return cls(inputs, options, plan, table, Constraints(plan.threshold, declared, *located), budget)

    def following(self, plan: Plan) -> Self:
        """The same table, with its cached views, under other steps."""
        if (plan.attributes, plan.sources) != (self.plan.attributes, self.plan.sources):
            raise BarmError("that plan has other attributes or sources; start a new job for it")
        return evolve(self, plan=plan, constraints=evolve(self.constraints, threshold=plan.threshold))

    def block(self) -> BlockingMatrix:
        """The composite of the plan's blockers. Saved matrices stand in for them, or join those named outright."""
        registry.progress("Finding candidates")
        matrices = [BlockingMatrix.load(path, self.table) for path in self.options.blocks]
        for step in self.options.blocker if matrices else self.plan.blockers:
            with self.budget.kept(), blame("blocker", step.plugin):
                found = registry.load_for("blocker", step, "block").block(self.table)
                matrices.append(BlockingMatrix.checked(found, self.table))
        return BlockingMatrix.union(*matrices)

    def compare(self, blocking: BlockingMatrix) -> MatchingMatrix:
        """The whole of M for these candidates."""
        return self._comparer(blocking).matching(blocking)

    def run(self, blocking: BlockingMatrix | None = None) -> Result:
        """All the stages, from the plan's candidates or from these."""
        check_installed(self.plan)
        with self.budget.kept():
            return self._result(fed_back(self._first_answers(blocking)))

    def learn(self, matching: MatchingMatrix, statistics: Statistics) -> Model:
        """Train the plan's record matcher on these rows of M."""
        plan = self.plan
        matcher = registry.load_for("record matcher", plan.record_matcher, "fit")
        trainer = registry.load_for("trainer", plan.trainer, "train")
        clusterer = registry.load_for("clusterer", plan.clusterer, "cluster")
        registry.progress("Learning")
        # The threshold only cuts the answer, and sums split over BLAS threads round differently: neither may matter.
        with (
            blame(f"trainer {plan.trainer.plugin!r} or the record matcher", plan.record_matcher.plugin),
            threadpool_limits(1),
        ):
            calibration = trainer.train(matching, matcher, clusterer, evolve(self.constraints, threshold=0.5))
        return Model(plan, statistics, matcher, calibration)

    def settle(
        self,
        comparer: Comparer,
        model: Model,
        blocking: BlockingMatrix,
        scores: Floats,
        tally: NDArray[np.int64] | None = None,
    ) -> Result:
        """Cluster the scored pairs, and feed the matches back. In a partition, `tally` counts the matches of all."""
        return self._result(fed_back(self._clustered(comparer, model, blocking, scores)), tally)

    def _first_answers(self, blocking: BlockingMatrix | None) -> Answers:
        blocking = self._with_labelled(self.block() if blocking is None else blocking)
        self.budget.check(len(blocking))
        comparer = self._comparer(blocking)
        if self.options.model:
            model = evolve(self.options.model, plan=self.plan)
            return self._clustered(comparer, model, blocking, comparer.score(blocking, model))
        asked = (self.constraints.labelled or blocking)[np.flatnonzero(self.constraints.asked)]
        sample = training_pairs(len(self.table), len(blocking), blocking.passing, np.append(asked.left, asked.right))
        matching = comparer.matching(self._with_labelled(BlockingMatrix(self.table, *sample)))
        if len(matching) < len(blocking):
            model = self._learn_apart(matching, comparer.statistics)
            return self._clustered(comparer, model, blocking, comparer.score(blocking, model))
        model = self.learn(matching, comparer.statistics)
        return self._clustered(comparer, model, blocking, model.score(matching))

    def _learn_apart(self, sample: MatchingMatrix, statistics: Statistics) -> Model:
        """On a table of only the sample's rows, so that learning costs the same however many others there are."""
        (rows, left, right), labelled = sample.positions.renumbered(), self.constraints.labelled
        table, constraints = self.table.take(rows), self.constraints
        if labelled:
            ends = np.searchsorted(rows, [labelled.left, labelled.right])
            constraints = evolve(constraints, labelled=PositioningMatrix(table, *ends))
        job = evolve(self, table=table, constraints=constraints)
        return job.learn(evolve(sample, positions=BlockingMatrix(table, left, right)), statistics)

    def _clustered(self, comparer: Comparer, model: Model, blocking: BlockingMatrix, scores: Floats) -> Answers:
        constraints = self.constraints.inferring(model.calibration.duplicate_odds)
        return Answers(comparer, model, resolve(blocking, scores, constraints, self.plan.clusterer), constraints)

    def _result(self, answers: Answers, tally: NDArray[np.int64] | None = None) -> Result:
        if self.plan.min_precision:
            answers = precise_enough(answers, self.plan.min_precision, tally)
        return Result(self.inputs, answers, self.options)

    def _with_labelled(self, blocking: BlockingMatrix) -> BlockingMatrix:
        known = self.constraints.labelled
        return blocking | BlockingMatrix.from_pairs(self.table, known.left, known.right) if known else blocking

    def _comparer(self, blocking: BlockingMatrix) -> Comparer:
        statistics = Statistics().guided_by(self.options.model.statistics) if self.options.model else Statistics()
        return Comparer(self.table, self.plan, statistics, constraints=self.constraints).among(blocking)


def check_installed(plan: Plan) -> None:
    """A missing plugin or a mistyped option should not wait to be found until the end of a long run."""
    for kind, step in plan.steps:
        registry.load(kind, step.plugin, **step.options)
