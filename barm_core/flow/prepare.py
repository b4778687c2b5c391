"""The first stage: from the user's tables and options to a plan, and to the constraints on its result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from ..basics.errors import unknown
from ..contracts.cells import joined
from ..contracts.constraints import Constraints
from ..contracts.plan import Attribute, Comparison, Plan, Step, Synonym
from ..contracts.table import Table
from ..io.inputs import Input
from ..io.labels import Labels
from ..plugins import registry
from .options import Options
from .stacking import source_plans

_SAMPLE = 2000  # distinct values on which a carried column's kind is judged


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
    for rule, columns in {"must_agree": options.must_agree, "same": options.same}.items():
        for column in columns:
            plan = _with_rule(rule, column, plan, inputs, options)
    return evolve(
        plan,
        synonyms=(*plan.synonyms, *_for_attributes(options.synonyms, plan, inputs)),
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


def _with_rule(rule: str, column: str, plan: Plan, inputs: Sequence[Input], options: Options) -> Plan:
    """The plan with this column's attribute marked. A column that is not compared by itself is carried along."""
    name = _attributes_by_column(plan).get(column)
    mark: dict[str, Any] = {rule: True}
    if name and (name == column or all(len(source.columns.get(name, ())) < 2 for source in plan.sources)):
        marked = (evolve(known, **mark) if known.name == name else known for known in plan.attributes)
        return evolve(plan, attributes=tuple(marked))
    texts = [joined([given.text(column)]) for given in inputs]  # refuses a column that is not there
    sample = pl.concat(texts).drop_nulls().unique().sort().str.to_lowercase()
    sample = sample.gather_every(len(sample) // _SAMPLE + 1)
    kind = options.kind.get(column) or registry.hooks().barm_column_kind(header=column, sample=sample) or "text"
    sources = tuple(evolve(source, columns=source.columns | {column: (column,)}) for source in plan.sources)
    carried = Attribute(column, kind, "carried", **mark)
    return evolve(plan, attributes=(*plan.attributes, carried), sources=sources)


def _for_attributes(synonyms: Sequence[Synonym], plan: Plan, inputs: Sequence[Input]) -> list[Synonym]:
    """Those for a column that the plan leaves out have nothing to do."""
    known, headers = _attributes_by_column(plan), [header for given in inputs for header in given.frame.columns]
    for column in {synonym.attribute for synonym in synonyms if synonym.attribute} - {*known, *headers}:
        raise unknown("column for synonyms named", column, headers)
    used = (synonym for synonym in synonyms if not synonym.attribute or synonym.attribute in known)
    return [evolve(synonym, attribute=synonym.attribute and known[synonym.attribute]) for synonym in used]


def _on_attributes(comparison: Comparison, plan: Plan) -> Comparison:
    known = _attributes_by_column(plan)
    for name in comparison.attributes:
        if name not in known:
            raise unknown("compared column named", name, known)
    return evolve(comparison, attributes=tuple(known[name] for name in comparison.attributes))
