"""The everyday options, and the plan that follows from them."""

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
from .plan import Comparison, Plan, Prior, Step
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


def _plan(value: str | Path | Plan | None) -> Plan | None:
    return Plan.load(value) if isinstance(value, str | Path) else value


def _model(value: str | Path | Model | None) -> Model | None:
    return Model.load(value) if isinstance(value, str | Path) else value


@frozen(kw_only=True, eq=False)
class Options:
    """The keywords of `link` and `dedupe`, named as on the command line."""

    id: tuple[str | None, ...] = field(default=(), converter=_several)
    ignore: tuple[str, ...] = field(default=(), converter=_several)
    match: tuple[str, ...] = field(default=(), converter=_column_pairs)
    duplicates: tuple[bool | None, ...] = field(default=(), converter=_answers)
    threshold: float | None = None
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
    partitions: int = 1

    def __attrs_post_init__(self) -> None:
        if self.threshold is not None and not (isinstance(self.threshold, Real) and 0 < float(self.threshold) <= 1):
            raise BarmError(f"the threshold is a probability; give one above 0 and up to 1, not {self.threshold!r}")
        if self.keep not in (None, "left", "all"):
            raise unknown("way to keep rows named", str(self.keep), ["left", "all"])
        if self.partitions < 1:
            raise BarmError(f"a run needs at least one partition, not {self.partitions}")
        if self.model and (self.plan or self.preset or self.measure or self.matcher):
            raise BarmError("a model brings its own plan; leave out --plan, --preset, --measure and --matcher")
        if (self.model or self.plan) and (self.ignore or self.match):
            raise BarmError("a plan or model has chosen its columns; leave out --ignore and --match, or edit the plan")

    def per_source(self, option: Literal["id", "duplicates"], count: int) -> tuple[Any, ...]:
        """An option's value for each source: given once it holds for all, and None where it is not given."""
        values: tuple[Any, ...] = getattr(self, option) or (None,)
        if len(values) not in (1, count):
            raise BarmError(
                f"--{option} is given {len(values)} times for {count} tables; give it once, or once for each"
            )
        return values * (count // len(values))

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
        feedback = self.feedback or plan.feedback
        return evolve(
            plan,
            sources=sources,
            threshold=self.threshold or plan.threshold,
            blockers=self.blocker or plan.blockers,
            feedback=None if feedback == Step("none") else feedback,
            comparisons=(*plan.comparisons, *(_on_attributes(comparison, plan) for comparison in self.measure)),
            record_matcher=self.matcher or plan.record_matcher,
        )


def _on_attributes(comparison: Comparison, plan: Plan) -> Comparison:
    """Users know an attribute by its column in either table."""
    known = {column: name for source in plan.sources for name, columns in source.columns.items() for column in columns}
    known |= {attribute.name: attribute.name for attribute in plan.attributes}
    for name in comparison.attributes:
        if name not in known:
            raise unknown("compared column named", name, known)
    return evolve(comparison, attributes=tuple(known[name] for name in comparison.attributes))
