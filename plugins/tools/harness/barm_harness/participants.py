"""Who takes part: everything installed, or those that the user names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from attrs import evolve, frozen

import barm_core as barm
from barm_core import BarmError, Plan, Step

KINDS = ("blocker", "value matcher", "record matcher", "trainer", "clusterer")


@frozen
class Participants:
    """`steps` has the contenders of each kind by their labels, and `named` those that the user asked for."""

    steps: dict[str, dict[str, Step]]
    named: dict[str, dict[str, Step]]
    sweeps: dict[str, dict[str, list[Any]]]
    plans: dict[str, Plan]

    @classmethod
    def of(cls, named: Mapping[str, Any], sweeps: Any = None, plans: Any = None) -> Self:
        """Naming installed plugins leaves out the others of their kind. Objects from Python leave out none."""
        asked = {kind: [_step(kind, plugin) for plugin in several(named.get(kind))] for kind in KINDS}
        steps = {}
        for kind, chosen in asked.items():
            installed = barm.installed(kind)
            others = [] if any(step.name in installed for step in chosen) else list(map(Step, installed))
            steps[kind] = _labelled(chosen + others)
        swept: dict[str, dict[str, list[Any]]] = {}
        for plugin, option, values in map(_sweep, several(sweeps)):
            if plugin not in (blockers := [step.name for step in steps["blocker"].values()]):
                raise barm.unknown("blocker to sweep named", plugin, blockers)
            if plugin in barm.installed("blocker"):
                _step("blocker", Step(plugin, {option: values[0]}))
            swept.setdefault(plugin, {})[option] = values
        loaded = dict(
            (f"plan {number}", plan) if isinstance(plan, Plan) else (str(plan), Plan.load(plan))
            for number, plan in enumerate(several(plans), 1)
        )
        return cls(steps, {kind: _labelled(chosen) for kind, chosen in asked.items()}, swept, loaded)


def several(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def settings(options: Mapping[str, Any]) -> str:
    def written(value: Any) -> str:
        return str(value).lower() if isinstance(value, bool) else "+".join(map(str, several(value)))

    return ",".join(f"{option}={written(value)}" for option, value in options.items())


def plugins_of(plan: Plan) -> tuple[tuple[str, str], ...]:
    steps: list[Sequence[Any]] = [
        [*plan.blockers, *filter(None, [plan.feedback])],
        plan.comparisons,
        *([step] for step in (plan.record_matcher, plan.trainer, plan.clusterer)),
    ]
    return tuple(dict.fromkeys((kind, step.name) for kind, named in zip(KINDS, steps, strict=True) for step in named))


def runnable(plan: Plan, participants: Participants) -> Plan:
    """The inferred plan, with contenders standing in for the plugins that are not installed."""

    def present(kind: str, steps: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(step for step in steps if step and step.name in barm.installed(kind))

    def one(kind: str, step: Step) -> Step:
        return next(iter([*present(kind, [step]), *participants.steps[kind].values()]), step)

    comparisons = present("value matcher", plan.comparisons) or tuple(
        barm.Comparison(step.plugin, (name,), options=step.options)
        for step in list(participants.steps["value matcher"].values())[:1]
        for name in evidence(plan)
    )
    return evolve(
        plan,
        blockers=present("blocker", plan.blockers) or (one("blocker", plan.blockers[0]),),
        feedback=next(iter(present("blocker", [plan.feedback])), None),
        comparisons=comparisons,
        record_matcher=one("record matcher", plan.record_matcher),
        trainer=one("trainer", plan.trainer),
        clusterer=one("clusterer", plan.clusterer),
    )


def evidence(plan: Plan) -> list[str]:
    return [attribute.name for attribute in plan.attributes if attribute.role == "evidence"]


def presets(plan: Plan) -> dict[str, Plan]:
    """What each preset makes of the plan, where all that it needs is installed."""
    made = {name: apply(plan) for offer in barm.hooks().barm_presets() for name, apply in offer.items()}
    return {
        f"preset {name}": other
        for name, other in made.items()
        if all(plugin in barm.installed(kind) for kind, plugin in plugins_of(other))
    }


def _labelled(steps: list[Step]) -> dict[str, Step]:
    """Each step as `--blocker` and `--matcher` take it. Two classifiers of one class are told apart by a number."""
    labelled: dict[str, Step] = {}
    for step in steps:
        label = f"{step.name}:{settings(step.options)}" if step.options else step.name
        if step not in labelled.values():
            labelled[f"{label} #{len(labelled) + 1}" if label in labelled else label] = step
    return labelled


def _step(kind: str, plugin: Any) -> Step:
    step = Step.of(plugin)
    if step.options or (isinstance(step.plugin, str) and step.plugin not in barm.installed(kind)):
        barm.load(kind, step.plugin, **step.options)  # a mistyped name or option is an error, not a failed row
    return step


def _sweep(text: str) -> tuple[str, str, list[Any]]:
    plugin, _, setting = text.partition(":")
    option, _, values = setting.partition("=")
    if not (plugin and option and values):
        raise BarmError(f"cannot read the sweep {text!r}; write it as span:threshold=0,0.05,0.1")
    return plugin, option, [Step.parse(f":value={value}").options["value"] for value in values.split(",")]
