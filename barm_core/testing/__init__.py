"""The plugin contracts, executable. Each rule is a function whose docstring says what must hold and how to mend it."""

import inspect
from collections.abc import Callable, Collection
from typing import Any

from attrs import frozen
from threadpoolctl import threadpool_limits

from ..basics.errors import unknown
from ..contracts.plan import Step
from ..io.inputs import Input
from . import blockers, clusterers, common, extensions, record_matchers, sources, trainers, value_matchers
from .samples import BOOKS
from .subject import Subject

__all__ = ["BrokenRule", "Check", "check_plugin", "checks"]

_RULES: dict[str, tuple[Callable[[Subject], None], ...]] = {
    "source": (common.options, *sources.RULES),
    "blocker": (*common.RULES, *blockers.RULES),
    "value matcher": (*common.RULES, *value_matchers.RULES),
    "record matcher": (*common.RULES, *record_matchers.RULES),
    "trainer": (*common.RULES, *trainers.RULES),
    "clusterer": (*common.RULES, *clusterers.RULES),
    "command": (extensions.command,),
    "hooks": (extensions.known_hooks, extensions.answers),
}


class BrokenRule(AssertionError):
    """Names the plugin and the rule, and says what was found and how to mend it."""


@frozen
class Check:
    """One rule for one plugin. Call it to run it. It prints as the rule's name."""

    subject: Subject
    rule: Callable[[Subject], None]

    def __str__(self) -> str:
        return self.rule.__name__

    def __call__(self) -> None:
        try:
            with threadpool_limits(1):  # as in training
                self.rule(self.subject)
        except Exception as error:
            found = str(error) if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
            rule, remedy = (" ".join(part.split()) for part in str(inspect.getdoc(self.rule)).split("\n\n"))
            raise BrokenRule(
                f"The {self.subject.kind} {self.subject.step.name!r} breaks the rule `{self}`: {rule}\n"
                f"  Found: {found}\n  To mend it: {remedy}"
            ) from error


def checks(kind: str, plugin: Any, *, sample: Any = None, location: str | None = None) -> list[Check]:
    """A check per rule, for a plugin's name, its short form with options, a `Step`, or an unpackaged object.

    `sample` is a table of distinct records that suit the plugin, in place of our books; a value matcher is given its
    first column. `location` is where a source may write, if a file with its name for an ending will not do.
    """
    if kind not in _RULES:
        raise unknown("plugin kind", kind, _RULES)
    given = Input.read(BOOKS if sample is None else sample, "the sample")
    records = given.frame.with_columns(map(given.text, given.frame.columns))
    return [Check(Subject(kind, Step.of(plugin), records, location), rule) for rule in _RULES[kind]]


def check_plugin(kind: str, plugin: Any, *, skip: Collection[str] = (), **settings: Any) -> None:
    """Run all the `checks` but those named in `skip`, and raise one `BrokenRule` for all that fail."""
    every, faults = checks(kind, plugin, **settings), []
    for name in set(skip).difference(map(str, every)):
        raise unknown(f"rule for a {kind} named", name, map(str, every))
    for check in (check for check in every if str(check) not in skip):
        try:
            check()
        except BrokenRule as fault:
            faults.append(fault)
            if check.rule is common.options:  # a plugin that does not load would break every rule
                break
    if faults:
        raise BrokenRule("\n\n".join(map(str, faults))) from faults[0].__cause__
