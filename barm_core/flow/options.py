"""The everyday options, checked and in one form."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import starmap
from numbers import Real
from pathlib import Path
from typing import Any, Literal

from attrs import field, frozen

from ..basics.errors import BarmError, unknown
from ..contracts.plan import Attribute, Comparison, Plan, Prior, Step, Synonym
from ..plugins import registry
from .model import Model
from .synonyms import read_synonyms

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


def _check_kind(attribute: Attribute, where: str) -> None:
    hooks = registry.hooks()
    kinds = sorted({kind for offer in hooks.barm_kinds() for kind in offer})
    has_planner = hooks.barm_column_kind.get_hookimpls()  # without one, no kind is known
    if has_planner and attribute.kind not in kinds and not hooks.barm_comparisons(attribute=attribute):
        raise BarmError(f"in {where}, at {attribute.name!r}: {unknown('kind', attribute.kind, kinds)}")


def _kinds(value: Mapping[str, str] | Sequence[str] | str | None) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for column, _, kind in (pair.rpartition("=") for pair in _column_pairs(value or ())):
        if not column:
            raise BarmError(f"--kind {kind} names no column; write COLUMN=KIND, or in Python {{column: kind}}")
        if kinds.setdefault(column, kind) != kind:
            raise BarmError(f"--kind makes {column!r} both {kinds[column]} and {kind}; keep one")
        _check_kind(Attribute(column, kind), "--kind")
    return kinds


def _plan(value: str | Path | Plan | None) -> Plan | None:
    if not isinstance(value, str | Path):
        return value
    plan = Plan.load(value)
    for attribute in plan.attributes:
        _check_kind(attribute, str(value))
    return plan


def _model(value: str | Path | Model | None) -> Model | None:
    return Model.load(value) if isinstance(value, str | Path) else value


@frozen(kw_only=True, eq=False)
class Options:
    """The keywords of `link` and `dedupe`, named as on the command line."""

    id: tuple[str | None, ...] = field(default=(), converter=_several)
    ignore: tuple[str, ...] = field(default=(), converter=_several)
    match: tuple[str, ...] = field(default=(), converter=_column_pairs)
    entity: str | None = None
    duplicates: tuple[bool | None, ...] = field(default=(), converter=_answers)
    must_agree: tuple[str, ...] = field(default=(), converter=_several)
    same: tuple[str, ...] = field(default=(), converter=_several)
    kind: dict[str, str] = field(default=(), converter=_kinds)
    synonyms: tuple[Synonym, ...] = field(default=None, converter=read_synonyms)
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
        if (self.model or self.plan) and (self.ignore or self.match or self.entity):
            raise BarmError(
                "a plan or model has chosen its columns; leave out --ignore, --match and --entity, or edit the plan"
            )
        if (self.model or self.plan) and self.kind:
            raise BarmError("a plan or model has chosen its kinds; leave out --kind, or give it to `barm plan`")

    def per_source(self, option: Literal["id", "duplicates", "encoding", "sheet"], count: int) -> tuple[Any, ...]:
        """An option's value for each source: given once it holds for all, and None where it is not given."""
        values: tuple[Any, ...] = getattr(self, option) or (None,)
        if len(values) not in (1, count):
            raise BarmError(
                f"--{option} is given {len(values)} times for {count} tables; give it once, or once for each"
            )
        return values * (count // len(values))

    @property
    def named_columns(self) -> set[str | None]:
        """A struct that an option names is one column to the planner."""
        matched = (column for pair in self.match for column in re.split("[=+]", pair))
        return {
            *self.id,
            *self.ignore,
            *self.kind,
            *matched,
            *(name for added in self.measure for name in added.attributes),
        }

    def reading(self, count: int) -> list[dict[str, Any]]:
        """For each table, the options of its source plugin."""
        each = zip(self.per_source("encoding", count), self.per_source("sheet", count), strict=True)
        return [_given(encoding=encoding, sheet=sheet, **self.writing) for encoding, sheet in each]

    @property
    def writing(self) -> dict[str, Any]:
        """The options of the source plugin that writes the result."""
        return _given(verbatim=self.verbatim)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}
