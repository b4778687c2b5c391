"""The one flow: block, compare, learn, score, cluster, and feed the matches back."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from attrs import evolve, frozen
from threadpoolctl import threadpool_limits

from . import registry
from .answers import Answers
from .arrays import Floats
from .comparing import Comparer
from .errors import BarmError, ContractError, blame
from .inputs import Input, read_all
from .labels import Constraints, Labels
from .matrices import BlockingMatrix, MatchingMatrix, PositioningMatrix, ResolutionMatrix
from .model import Model
from .options import Options
from .plan import Comparison, Plan, Step
from .precision import precise_enough
from .resolving import resolve
from .result import Result
from .stacking import stack
from .table import Table

MOST_TRAINING_PAIRS = 300_000


@frozen(eq=False)
class Job:
    """Tables read, planned and stacked. `link` and `dedupe` run one through; tools can take it a stage at a time."""

    inputs: tuple[Input, ...]
    options: Options
    plan: Plan
    table: Table
    constraints: Constraints

    @classmethod
    def of(cls, *tables: Any, linking: bool | None = None, **keywords: Any) -> Self:
        """Two tables are taken as a link unless `linking` is false. `Options` lists the keywords."""
        options, linking = Options(**keywords), len(tables) == 2 if linking is None else linking
        inputs = read_all(tables, linking, options.reading(len(tables)))
        registry.progress("Preparing the columns")
        plan = options.plan_for(inputs, linking)
        labels = options.labels if isinstance(options.labels, Labels) else Labels.read(options.labels)
        table = stack(inputs, plan, linking, labels.ids)
        declared = tuple(np.nan if source.duplicates is None else float(source.duplicates) for source in plan.sources)
        located = labels.answered.locate(table, [given.name for given in inputs])
        return cls(inputs, options, plan, table, Constraints(plan.threshold, declared, *located))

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
            with blame("blocker", step.plugin):
                matrices.append(self._checked(registry.load_for("blocker", step, "block").block(self.table)))
        return BlockingMatrix.union(*matrices)

    def compare(self, blocking: BlockingMatrix) -> MatchingMatrix:
        """The whole of M for these candidates."""
        return self._comparer(blocking).matching(blocking)

    def run(self, blocking: BlockingMatrix | None = None) -> Result:
        """All the stages, from the plan's candidates or from these."""
        self._check_installed()
        blocking = self.block() if blocking is None else blocking
        if labelled := self.constraints.labelled:
            blocking |= BlockingMatrix.from_pairs(self.table, labelled.left, labelled.right)
        comparer = self._comparer(blocking)
        if self.options.model:
            model = evolve(self.options.model, plan=self.plan)
            scores = comparer.score(blocking, model)
        else:
            model, scores = self._learn(comparer, blocking)
        constraints = self.constraints.inferring(model.calibration.duplicate_odds)
        resolution = resolve(blocking, scores, constraints, self.plan.clusterer, comparer.partitions)
        answers = Answers(comparer, model, resolution, constraints)
        if self.plan.feedback:
            answers = evolve(answers, resolution=self._feed_back(self.plan.feedback, answers))
        if self.plan.min_precision:
            answers = precise_enough(answers, self.plan.min_precision)
        return Result(self.inputs, answers, self.options)

    def _check_installed(self) -> None:
        """A missing plugin or a mistyped option should not wait to be found until the end of a long run."""
        steps: dict[str, Sequence[Step | Comparison]] = {
            "blocker": [*self.plan.blockers, *filter(None, [self.plan.feedback])],
            "value matcher": self.plan.comparisons,
            "record matcher": [self.plan.record_matcher],
            "trainer": [self.plan.trainer],
            "clusterer": [self.plan.clusterer],
        }
        for kind, named in steps.items():
            for step in named:
                registry.load(kind, step.plugin, **step.options)

    def _checked(self, blocking: object) -> BlockingMatrix:
        if not isinstance(blocking, BlockingMatrix) or blocking.table is not self.table:
            raise ContractError("a blocker must return a BlockingMatrix of the table that it was given")
        return blocking

    def _comparer(self, blocking: BlockingMatrix) -> Comparer:
        return Comparer.counting(self.table, self.plan, self.options.partitions, self.options.model).among(blocking)

    def _learn(self, comparer: Comparer, blocking: BlockingMatrix) -> tuple[Model, Floats]:
        """Train on all the pairs, or on a sample of many, and score them all."""
        plan = self.plan
        matcher = registry.load_for("record matcher", plan.record_matcher, "fit")
        trainer = registry.load_for("trainer", plan.trainer, "train")
        clusterer = registry.load_for("clusterer", plan.clusterer, "cluster")
        matching = comparer.matching(_training_pairs(blocking, self.constraints))
        registry.progress("Learning")
        # The threshold only cuts the answer, and sums split over BLAS threads round differently: neither may matter.
        with (
            blame(f"trainer {plan.trainer.plugin!r} or the record matcher", plan.record_matcher.plugin),
            threadpool_limits(1),
        ):
            calibration = trainer.train(matching, matcher, clusterer, evolve(self.constraints, threshold=0.5))
        model = Model(plan, comparer.statistics, matcher, calibration)
        return model, model.score(matching) if len(matching) == len(blocking) else comparer.score(blocking, model)

    def _feed_back(self, step: Step, answers: Answers) -> ResolutionMatrix:
        """Section 3.3 of the paper: compare only the new pairs, until R converges."""
        feedback, resolution = registry.load_for("blocker", step, "widen"), answers.resolution
        for _ in range(feedback.rounds):
            registry.progress("Widening through matches")
            before, old = resolution, resolution.compared
            with blame("blocker", step.plugin):
                new = self._checked(feedback.widen(old, before)) - old
            if not len(new):
                break
            places = np.searchsorted(old.keys, new.keys)
            left, right = np.insert(old.left, places, new.left), np.insert(old.right, places, new.right)
            scores = np.insert(before.scores, places, answers.comparer.score(new, answers.model))
            wider = BlockingMatrix(self.table, left, right)
            resolution = resolve(
                wider, scores, answers.constraints, self.plan.clusterer, self.options.partitions, (before, new)
            )
            if np.array_equal(resolution.entities, before.entities):
                break
        return resolution


def _training_pairs(blocking: BlockingMatrix, constraints: Constraints) -> PositioningMatrix:
    """Whole neighbourhoods of evenly spread rows: a trainer needs a record's rivals and a cluster's pairs."""
    if len(blocking) <= MOST_TRAINING_PAIRS:
        return blocking
    rows, stride = len(blocking.table), -(-len(blocking) * 8 // MOST_TRAINING_PAIRS)
    while True:
        chosen = np.zeros(rows, bool)
        chosen[::stride] = True
        touching = chosen[blocking.left] | chosen[blocking.right]
        chosen[blocking.left[touching]] = chosen[blocking.right[touching]] = True
        inside = chosen[blocking.left] & chosen[blocking.right]
        if inside.sum() <= MOST_TRAINING_PAIRS or stride >= rows:
            return blocking[inside | ~np.isnan(constraints.verdicts(blocking))]
        stride += stride // 3 + 1
