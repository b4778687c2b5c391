"""The everyday options, and the plan that follows from them."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import starmap
from numbers import Real
from pathlib import Path
from typing import Any, Literal

from attrs import evolve, field, frozen

from . import registry
from .errors import BarmError, unknown
from .inputs import Input
from .model import Model
from .plan import Attribute, Comparison, Plan, Prior, Step
from .stacking import source_plans

_ANSWERS = {"yes": True, True: True, "no": False, False: False, "infer": None, None: None}
_UNTRIED = Prior(agreement=1.0, conflict=1.0)  # an added measure has little say until it is learnt to deserve more


def _several(value: Any) -> tuple[Any, ...]:
    many = isinstance(value, Collection) and not isinstance(value, str | Mapping) and not hasattr(value, "fit")
    return () if value is None else tuple(value) if many else (value,)


def _column_pairs(value: Mapping[str, str] | Sequence[str] | str) -> tuple[str, ...]:
    pairs = value.items() if isinstance(value, Mapping) else _several(value)
    return tuple(pair if isinstance(pair, str) else "=".join(pair) for pair in pairs)


def _answers(value: Any) -> tuple[bool | None, ...]:
    for answer in _several(value):
        if answer not in _ANSWERS:
            raise unknown("answer for duplicates", str(answer), ["yes", "no", "infer"])
    return tuple(_ANSWERS[answer] for answer in _several(value))


def _step(value: Any) -> Step | None:
    return None if value is None else Step.of(value)


def _steps(value: Any) -> tuple[Step, ...]:
    return tuple(filter(None, map(_step, _several(value))))


def _comparisons(value: Any) -> tuple[Comparison, ...]:
    """Takes `{column: measure}`, or any number of `"column=measure"` and comparisons."""

    def comparison(given: Any) -> Comparison:
        if isinstance(given, Comparison):
            return given
        if not isinstance(given, str) or "=" not in given:
            raise BarmError(
                f"the measure {given!r} names no column; write COLUMN=NAME, or in Python {{column: measure}}"
            )
        return applied(*given.split("=", 1))

    def applied(column: str, measure: Any) -> Comparison:
        step = Step.of(measure)
        return Comparison(step.plugin, (column,), _UNTRIED, step.options)

    return tuple(starmap(applied, value.items()) if isinstance(value, Mapping) else map(comparison, _several(value)))


def _bytes(value: str | int | None) -> int | None:
    if value is None:
        return None
    size = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?", str(value).lower())
    if size is None:
        raise BarmError(f"cannot read {value!r} as an amount of memory; write it as 6GB or 500MB")
    return int(float(size[1]) * 1024 ** " kmgt".index(size[2] or " "))


def _plan(value: str | Path | Plan | None) -> Plan | None:
    if not isinstance(value, str | Path):
        return value
    plan, hooks = Plan.load(value), registry.hooks()
    kinds = sorted({kind for offer in hooks.barm_kinds() for kind in offer})
    for attribute in plan.attributes if registry.manager().has_plugin("auto") else ():  # which lists the usual kinds
        if attribute.kind not in kinds and not hooks.barm_comparisons(attribute=attribute):
            raise BarmError(f"in {value}, at {attribute.name!r}: {unknown('kind', attribute.kind, kinds)}")
    return plan


def _model(value: str | Path | Model | None) -> Model | None:
    return Model.load(value) if isinstance(value, str | Path) else value


@frozen(kw_only=True, eq=False)
class Options:
    """The keywords of `link` and `dedupe`, named as on the command line."""

    id: tuple[str | None, ...] = field(default=(), converter=_several)
    ignore: tuple[str, ...] = field(default=(), converter=_several)
    match: tuple[str, ...] = field(default=(), converter=_column_pairs)
    duplicates: tuple[bool | None, ...] = field(default=(), converter=_answers)
    must_agree: tuple[str, ...] = field(default=(), converter=_several)
    threshold: float | None = None
    min_precision: float | None = None
    keep: Literal["left", "all"] | None = None
    labels: Any = None
    plan: Plan | None = field(default=None, converter=_plan)
    model: Model | None = field(default=None, converter=_model)
    preset: str | None = None
    blocker: tuple[Step, ...] = field(default=(), converter=_steps)
    blocks: tuple[str | Path, ...] = field(default=(), converter=_several)
    feedback: Step | None = field(default=None, converter=_step)
    measure: tuple[Comparison, ...] = field(default=(), converter=_comparisons)
    matcher: Step | None = field(default=None, converter=_step)
    memory: int | None = field(default=None, converter=_bytes)
    encoding: tuple[str | None, ...] = field(default=(), converter=_several)
    sheet: tuple[str | None, ...] = field(default=(), converter=_several)
    verbatim: bool = False

    def __attrs_post_init__(self) -> None:
        for name, share in {"threshold": self.threshold, "least precision": self.min_precision}.items():
            if share is not None and not (isinstance(share, Real) and 0 < float(share) <= 1):
                raise BarmError(f"the {name} is a probability; give one above 0 and up to 1, not {share!r}")
        if self.keep not in (None, "left", "all"):
            raise unknown("way to keep rows named", str(self.keep), ["left", "all"])
        if self.model and (self.plan or self.preset or self.measure or self.matcher):
            raise BarmError("a model brings its own plan; leave out --plan, --preset, --measure and --matcher")
        if (self.model or self.plan) and (self.ignore or self.match):
            raise BarmError("a plan or model has chosen its columns; leave out --ignore and --match, or edit the plan")

    def per_source(self, option: Literal["id", "duplicates", "encoding", "sheet"], count: int) -> tuple[Any, ...]:
        """An option's value for each source: given once it holds for all, and None where it is not given."""
        values: tuple[Any, ...] = getattr(self, option) or (None,)
        if len(values) not in (1, count):
            raise BarmError(
                f"--{option} is given {len(values)} times for {count} tables; give it once, or once for each"
            )
        return values * (count // len(values))

    def reading(self, count: int) -> list[dict[str, Any]]:
        """For each table, the options of its source plugin."""
        each = zip(self.per_source("encoding", count), self.per_source("sheet", count), strict=True)
        return [_given(encoding=encoding, sheet=sheet, **self.writing) for encoding, sheet in each]

    @property
    def writing(self) -> dict[str, Any]:
        """The options of the source plugin that writes the result."""
        return _given(verbatim=self.verbatim)

    def plan_for(self, inputs: Sequence[Input], linking: bool) -> Plan:
        plan = self.model.plan if self.model else self.plan
        plan = plan or registry.hooks().barm_plan(inputs=inputs, options=self, linking=linking)
        if plan is None:
            registry.find("hooks", "auto")  # raises, saying how to install it or what broke
            raise BarmError("no plugin wrote a plan for these tables; pass one with --plan")
        if self.preset:
            presets = {name: apply for offer in registry.hooks().barm_presets() for name, apply in offer.items()}
            if self.preset not in presets:
                raise unknown("preset", self.preset, presets)
            plan = presets[self.preset](plan)
        ids, duplicates = self.per_source("id", len(inputs)), self.per_source("duplicates", len(inputs))
        sources = tuple(
            evolve(source, id=id_ or source.id, duplicates=source.duplicates if declared is None else declared)
            for source, id_, declared in zip(source_plans(plan, len(inputs)), ids, duplicates, strict=True)
        )
        plan, feedback = evolve(plan, sources=sources), self.feedback or plan.feedback
        for column in self.must_agree:
            plan = _agreeing_on(column, plan, inputs)
        return evolve(
            plan,
            min_precision=self.min_precision or plan.min_precision,
            threshold=self.threshold or plan.threshold,
            blockers=self.blocker or plan.blockers,
            feedback=None if feedback == Step("none") else feedback,
            comparisons=(*plan.comparisons, *(_on_attributes(comparison, plan) for comparison in self.measure)),
            record_matcher=self.matcher or plan.record_matcher,
        )


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}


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
