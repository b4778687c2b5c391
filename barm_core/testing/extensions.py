"""Rules for commands and hooks."""

import click
import polars as pl
from click.testing import CliRunner

from ..contracts.plan import Attribute, Plan
from ..flow.options import Options
from ..io.inputs import Input
from ..plugins import registry
from . import samples
from .subject import Subject, require


def command(subject: Subject) -> None:
    """It is a Click command with help.

    Point the entry point at a function under `@click.command()`, and give it a docstring.
    """
    found = registry.find("command", subject.step.plugin)
    require(isinstance(found, click.Command) and found.help, f"{found!r}")
    require(CliRunner().invoke(found, ["--help"], catch_exceptions=False).exit_code == 0, "--help fails")


def known_hooks(subject: Subject) -> None:
    """It answers at least one hook, with the names and arguments of the specification.

    Point the entry point at a module, and put `@barm_core.hookimpl` on each function that is named after a hook.
    """
    manager, module = registry.new_manager(), registry.find("hooks", subject.step.plugin)
    registry.register_hooks(manager, subject.step.plugin)
    answered = {caller.name for caller in manager.get_hookcallers(module) or ()}
    unmarked = [name for name in dir(module) if hasattr(manager.hook, name) and name[0] != "_" and name not in answered]
    require(answered and not unmarked, f"no `hookimpl` on {', '.join(unmarked) or 'any function'}")


def answers(subject: Subject) -> None:
    """Each hook takes empty, gapped and foreign values, and returns what its specification says, or None.

    Return None for what is not yours. Keep standardised values in their rows, and a missing value missing.
    """
    registry.register_hooks(manager := registry.new_manager(), subject.step.plugin)
    hook, sample = manager.hook, subject.sample
    frames = [sample, sample.clear(), samples.with_gaps(sample), *dict(samples.in_other_scripts(sample)).values()]
    for name in sample.columns:
        kinds = {hook.barm_column_kind(header=name, sample=frame[name].drop_nulls()) for frame in frames} - {None}
        require(all(isinstance(kind, str) for kind in kinds), f"the column kinds {kinds}")
        for kind in sorted({*kinds, "text"}):
            for values in (frame[name] for frame in frames):
                standard = hook.barm_standardise(kind=kind, values=values, counts=None, statistics=None)
                if standard is not None:
                    require(isinstance(standard, pl.Series) and len(standard) == len(values), "rows lost or gained")
                    require(not standard.filter(values.is_null()).count(), "a missing value was filled in")
            for offer in hook.barm_comparisons(attribute=Attribute(name, kind)):
                require(all(name in step.attributes for step in offer), f"comparisons that leave out {name!r}")
    plan = hook.barm_plan(inputs=[Input("sample", sample)], options=Options(), linking=False)
    require(plan is None or Plan.from_toml(plan.to_toml()).to_toml() == plan.to_toml(), "a plan that cannot be stored")
    require(
        all(callable(preset) for offer in hook.barm_presets() for preset in offer.values()), "a preset is no function"
    )
    hook.barm_progress(stage="Reading", done=0, total=0)
