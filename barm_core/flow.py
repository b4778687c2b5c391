"""The one flow: block, compare, learn, score, cluster, and feed the matches back."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve
from threadpoolctl import threadpool_limits

from . import registry
from .arrays import Floats, Rows
from .comparing import Comparer, run_partitions
from .errors import ContractError, PluginError, blame
from .inputs import Input
from .labels import Constraints, Labels
from .matrices import BlockingMatrix, PositioningMatrix, ResolutionMatrix
from .model import Model
from .options import Options
from .plan import Plan, Step
from .result import Result
from .stacking import stack
from .table import Table

MOST_TRAINING_PAIRS = 300_000


def run(inputs: Sequence[Input], options: Options, linking: bool) -> Result:
    registry.progress("Preparing the columns")
    plan = options.plan_for(inputs, linking)
    labels = options.labels or Labels() if isinstance(options.labels, Labels | None) else Labels.read(options.labels)
    table = stack(inputs, plan, linking, labels.ids)
    labelled, verdicts = labels.locate(table, [given.name for given in inputs])
    declared = tuple(np.nan if source.duplicates is None else float(source.duplicates) for source in plan.sources)
    constraints = Constraints(plan.threshold, declared, labelled, verdicts)

    blocking = block(table, plan, options) | BlockingMatrix.from_pairs(table, labelled.left, labelled.right)
    comparer = Comparer.counting(table, plan, options.partitions, options.model).among(blocking)
    if options.model:
        model = evolve(options.model, plan=plan)
        scores = comparer.score(blocking, model)
    else:
        model, scores = _learn(comparer, blocking, constraints)
    inferred = model.calibration.duplicate_odds
    if len(inferred) != len(declared):  # a model of one source, used on several
        inferred = (1.0,) * len(declared)
    constraints = evolve(constraints, duplicate_odds=tuple(np.where(np.isnan(declared), inferred, declared).tolist()))

    resolution = _resolve(blocking, scores, constraints, plan.clusterer, options.partitions)
    if plan.feedback:
        resolution = _feed_back(plan.feedback, resolution, comparer, model, constraints)
    return Result(tuple(inputs), comparer, model, resolution, constraints, options.keep)


def block(table: Table, plan: Plan, options: Options) -> BlockingMatrix:
    """The composite of the plan's blockers. Saved matrices stand in for them, or join those named outright."""
    registry.progress("Finding candidates")
    matrices = [BlockingMatrix.load(path, table) for path in options.blocks]
    for step in options.blocker if matrices else plan.blockers:
        with blame("blocker", step.plugin):
            matrices.append(_checked(_plugin("blocker", step, "block").block(table), table))
    return functools.reduce(operator.or_, matrices)


def _plugin(kind: str, step: Step, method: str) -> Any:
    plugin = registry.load(kind, step.plugin, **step.options)
    if not hasattr(plugin, method):
        raise PluginError(
            f"the {kind} {step.plugin!r} has no `{method}` method, so it cannot serve here; choose another"
        )
    return plugin


def _checked(blocking: object, table: Table) -> BlockingMatrix:
    if not isinstance(blocking, BlockingMatrix) or blocking.table is not table:
        raise ContractError("a blocker must return a BlockingMatrix of the table that it was given")
    return blocking


def _learn(comparer: Comparer, blocking: BlockingMatrix, constraints: Constraints) -> tuple[Model, Floats]:
    """Train on all the pairs, or on a sample of many, and score them all."""
    plan = comparer.plan
    matcher, trainer = _plugin("record matcher", plan.record_matcher, "fit"), _plugin("trainer", plan.trainer, "train")
    clusterer = _plugin("clusterer", plan.clusterer, "cluster")
    matching = comparer.matching(_training_pairs(blocking, constraints))
    registry.progress("Learning")
    # One BLAS thread, because sums split over threads round differently.
    with (
        blame("trainer or record matcher", f"{plan.trainer.plugin}, {plan.record_matcher.plugin}"),
        threadpool_limits(1),
    ):
        # The threshold only cuts the answer: what is learnt must not depend on it.
        calibration = trainer.train(matching, matcher, clusterer, evolve(constraints, threshold=0.5))
    model = Model(plan, comparer.statistics, matcher, calibration)
    return model, model.score(matching) if len(matching) == len(blocking) else comparer.score(blocking, model)


def _training_pairs(blocking: BlockingMatrix, constraints: Constraints) -> PositioningMatrix:
    """Whole neighbourhoods of evenly spread rows, since a trainer needs each record's rivals and each cluster's pairs."""
    if len(blocking) <= MOST_TRAINING_PAIRS:
        return blocking
    rows, stride = len(blocking.table), -(-len(blocking) * 8 // MOST_TRAINING_PAIRS)
    while True:
        seeds = np.zeros(rows, bool)
        seeds[::stride] = True
        touching = seeds[blocking.left] | seeds[blocking.right]
        seeds[blocking.left[touching]] = seeds[blocking.right[touching]] = True
        inside = seeds[blocking.left] & seeds[blocking.right]
        if inside.sum() <= MOST_TRAINING_PAIRS or stride >= rows:
            return blocking[inside | ~np.isnan(constraints.verdicts(blocking))]
        stride += stride // 3 + 1


def _resolve(
    blocking: BlockingMatrix, scores: Floats, constraints: Constraints, step: Step, partitions: int
) -> ResolutionMatrix:
    """Cluster the connected components of the pairs that reach the threshold, each in one partition."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and `barm plan` never needs it

    registry.progress("Forming entities")
    rows = len(blocking.table)
    strong = blocking[(scores >= constraints.threshold) | (constraints.verdicts(blocking) == 1)]
    graph = coo_array((np.ones(len(strong), bool), (strong.left, strong.right)), shape=(rows, rows))
    component = csgraph.connected_components(graph, directed=False)[1]
    inside = np.flatnonzero(component[blocking.left] == component[blocking.right])
    home = component[blocking.left[inside]] % partitions
    shares = [inside[home == partition] for partition in range(partitions)]
    parts = [(step, blocking[share], scores[share], constraints) for share in shares]
    with blame("clusterer", step.plugin):
        return ResolutionMatrix(blocking, scores, np.minimum.reduce(run_partitions(_cluster, parts)))


def _cluster(part: tuple[Step, PositioningMatrix, Floats, Constraints]) -> Rows:
    step, *work = part
    entities: Rows = _plugin("clusterer", step, "cluster").cluster(*work)
    return entities


def _feed_back(
    step: Step, resolution: ResolutionMatrix, comparer: Comparer, model: Model, constraints: Constraints
) -> ResolutionMatrix:
    """Section 3.3: compare only the new pairs, until R converges."""
    feedback = _plugin("blocker", step, "widen")
    for _ in range(feedback.rounds):
        registry.progress("Widening through matches")
        before = resolution
        with blame("blocker", step.plugin):
            new = _checked(feedback.widen(before.compared, before), comparer.table) - before.compared
        if not len(new):
            break
        places = np.searchsorted(before.compared.keys, new.keys)
        left, right = (
            np.insert(before.compared.left, places, new.left),
            np.insert(before.compared.right, places, new.right),
        )
        scores = np.insert(before.scores, places, comparer.score(new, model))
        blocking = BlockingMatrix(comparer.table, left, right)
        resolution = _resolve(blocking, scores, constraints, comparer.plan.clusterer, comparer.partitions)
        if np.array_equal(resolution.entities, before.entities):
            break
    return resolution
