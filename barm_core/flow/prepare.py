"""The first stage: from the user's tables and options to a plan, and to the constraints on its result."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from ..basics.errors import unknown
from ..contracts.constraints import Constraints
from ..contracts.plan import Attribute, Comparison, Plan, Step
from ..contracts.table import Table
from ..io.inputs import Input
from ..io.labels import Labels
from ..plugins import registry
from .options import Options
from .stacking import source_plans


def plan_for(options: Options, inputs: Sequence[Input], linking: bool) -> Plan:
    """The plan that the options name, or else a planner's, with the other options applied to it."""
    plan = options.model.plan if options.model else options.plan
    flat = [given.flat(options.named_columns) for given in inputs]
    otherwise = "no plugin wrote a plan for these tables; pass one with --plan"
    plan = plan or registry.answer("barm_plan", otherwise, inputs=flat, options=options, linking=linking)
    if options.preset:
        presets = {name: apply for offer in registry.hooks().barm_presets() for name, apply in offer.items()}
        if options.preset not in presets:
            raise unknown("preset", options.preset, presets)
        plan = presets[options.preset](plan)
    ids, duplicates = options.per_source("id", len(inputs)), options.per_source("duplicates", len(inputs))
    sources = tuple(
        evolve(source, id=id_ or source.id, duplicates=source.duplicates if declared is None else declared)
        for source, id_, declared in zip(source_plans(plan, len(inputs)), ids, duplicates, strict=True)
    )
    plan, feedback = evolve(plan, sources=sources), options.feedback or plan.feedback
    for column in options.must_agree:
        plan = _agreeing_on(column, plan, inputs)
    return evolve(
        plan,
        min_precision=options.min_precision or plan.min_precision,
        threshold=options.threshold or plan.threshold,
        blockers=options.blocker or plan.blockers,
        feedback=None if feedback == Step("none") else feedback,
        comparisons=(*plan.comparisons, *(_on_attributes(comparison, plan) for comparison in options.measure)),
        record_matcher=options.matcher or plan.record_matcher,
    )


def check_installed(plan: Plan) -> None:
    """A missing plugin or a mistyped option should not wait to be found until the end of a long run."""
    for kind, step in plan.steps:
        registry.load(kind, step.plugin, **step.options)


def constraints_of(plan: Plan, labels: Labels, table: Table, names: Sequence[str]) -> Constraints:
    declared = tuple(np.nan if source.duplicates is None else float(source.duplicates) for source in plan.sources)
    return Constraints(plan.threshold, declared, *labels.answered.locate(table, names))


def _attributes_by_column(plan: Plan) -> dict[str, str]:
    """Users know an attribute by its column in either table."""
    known = {column: name for source in plan.sources for name, columns in source.columns.items() for column in columns}
    return known | {attribute.name: attribute.name for attribute in plan.attributes}


def _agreeing_on(column: str, plan: Plan, inputs: Sequence[Input]) -> Plan:
    """The plan with this column's attribute marked. A column that is not compared by itself is carried along."""
    name = _attributes_by_column(plan).get(column)
    if name and (name == column or all(len(source.columns.get(name, ())) < 2 for source in plan.sources)):
        marked = (evolve(known, must_agree=True) if known.name == name else known for known in plan.attributes)
        return evolve(plan, attributes=tuple(marked))
    for given in inputs:
        given.text(column)  # refuses, with the nearest name, a column that is not there
    sources = tuple(evolve(source, columns=source.columns | {column: (column,)}) for source in plan.sources)
    carried = Attribute(column, role="carried", must_agree=True)
    return evolve(plan, attributes=(*plan.attributes, carried), sources=sources)


def _on_attributes(comparison: Comparison, plan: Plan) -> Comparison:
    known = _attributes_by_column(plan)
    for name in comparison.attributes:
        if name not in known:
            raise unknown("compared column named", name, known)
    return evolve(comparison, attributes=tuple(known[name] for name in comparison.attributes))
