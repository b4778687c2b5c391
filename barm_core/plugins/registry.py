"""Finds plugins through entry points, and imports each only when it is asked for."""

import functools
import logging
import re
import traceback
from collections.abc import Sequence
from importlib import metadata
from typing import TYPE_CHECKING, Any

import pluggy
from stevedore import DriverManager

from ..basics.errors import BarmError, PluginError, blame, plugin_name, unknown
from . import hookspecs
from .catalogue import in_catalogue, installer
from .unpackaged import adapted, is_estimator

if TYPE_CHECKING:
    from ..contracts.plan import Step

GROUPS = {
    "source": "barm.sources",
    "blocker": "barm.blockers",
    "value matcher": "barm.value_matchers",
    "record matcher": "barm.record_matchers",
    "trainer": "barm.trainers",
    "clusterer": "barm.clusterers",
    "command": "barm.commands",
    "hooks": "barm.hooks",
}
log = logging.getLogger("barm")


@functools.cache
def _entry_points() -> dict[str, list[metadata.EntryPoint]]:
    points = metadata.entry_points()
    return {group: list(points.select(group=group)) for group in GROUPS.values()}


class _Driver(DriverManager[Any]):
    def list_entry_points(self) -> list[metadata.EntryPoint]:
        # stevedore's own disk cache can hide a plugin that was just installed.
        return _entry_points()[self.namespace]


def installed(kind: str) -> dict[str, metadata.EntryPoint]:
    """The installed plugins of a kind, by name. None is imported."""
    if kind not in GROUPS:
        raise unknown("plugin kind", kind, GROUPS)
    return dict(sorted((point.name, point) for point in _entry_points()[GROUPS[kind]]))


def find(kind: str, name: Any) -> Any:
    """Import the object that a plugin's entry point names. An unpackaged object stands for itself."""
    if not isinstance(name, str):
        return name
    if name not in installed(kind):
        _entry_points.cache_clear()  # it may have been installed while this process was running
    if name not in installed(kind):
        raise missing(kind, name)
    packages = [point.dist for point in _entry_points()[GROUPS[kind]] if point.name == name and point.dist]
    if len(packages) > 1:
        rivals = " and ".join(sorted(package.name for package in packages))
        raise PluginError(f"{rivals} each provide a {kind} named {name!r}; uninstall all but one")
    if wanted := unmet_core(packages[0]):
        raise PluginError(
            f"the {kind} {name!r} of {packages[0].name} {packages[0].version} is written for {wanted}, and this is "
            f"{_core_version()}; install a version of it for this core, or uninstall it"
        )
    with blame(kind, name):
        try:
            return _Driver(GROUPS[kind], name).driver
        except OSError as error:  # such as a shared library that does not load
            raise ImportError(error) from error


@functools.cache
def unmet_core(package: metadata.Distribution) -> str | None:
    """The package's requirement on the core, if this core does not meet it."""
    from packaging.requirements import Requirement

    for line in package.requires or ():
        if re.match(r"barm[-_.]core(?![\w.-])", line, re.IGNORECASE):
            wanted = Requirement(line)
            applies = wanted.marker is None or wanted.marker.evaluate()
            if applies and not wanted.specifier.contains(_core_version(), prereleases=True):
                return f"barm-core{wanted.specifier}"
    return None


@functools.cache
def _core_version() -> str:
    return metadata.version("barm-core")


def load(kind: str, given: Any, /, **options: Any) -> Any:
    """A plugin, ready for use. The options of an attrs class are checked against its fields."""
    from ..basics.structuring import structure  # listing plugins does not need cattrs

    plugin, name = find(kind, given), plugin_name(given)
    with blame(kind, given):
        if isinstance(plugin, type) and hasattr(plugin, "__attrs_attrs__"):
            return structure(options, plugin, f"the options of the {kind} {name!r}")
        if options and not isinstance(plugin, type):
            raise BarmError(f"the {kind} {name!r} has no options; leave out {min(options)!r}")
        made = plugin(**options) if isinstance(plugin, type) else plugin
        if is_estimator(kind, made) and hasattr(made, "predict"):
            return answer("barm_estimator", estimator=made)
        return adapted(kind, name, made)


def load_for(kind: str, step: "Step", method: str) -> Any:
    """The plugin of a plan's step, which must have the method that its place in the flow calls."""
    plugin = load(kind, step.plugin, **step.options)
    if not hasattr(plugin, method):
        raise PluginError(f"the {kind} {step.name!r} cannot serve here, having no `{method}` method; choose another")
    return plugin


def catalogued(kind: str) -> dict[str, str]:
    """Our own plugins of a kind, installed or not, each with the folders that install it."""
    return in_catalogue(GROUPS[kind].removeprefix("barm."))


def missing(kind: str, name: str) -> PluginError:
    """The error for a plugin that is not installed: how to install one of ours, or else the nearest name."""
    if paths := catalogued(kind).get(name):
        return PluginError(f"the {kind} {name!r} is not installed; in BARM's folder, run: {installer()} . {paths}")
    what = "source plugin for the file ending or URL scheme" if kind == "source" else kind
    return PluginError(f"{unknown(what, name, installed(kind))} (or pip install the package that provides it)")


def answer(
    hook: str, otherwise: str = "a plugin was installed after this process began; start it again", /, **arguments: Any
) -> Any:
    """Ask a hook that a run cannot do without. With no answer, say how to install our plugin for it, or what broke."""
    if (found := getattr(hooks(), hook)(**arguments)) is not None:
        return found
    folders = in_catalogue("answers").get(hook)
    for name in (name for name, own in catalogued("hooks").items() if own == folders):
        find("hooks", name)
    raise PluginError(otherwise)


def register_hooks(manager: pluggy.PluginManager, name: str) -> None:
    module = find("hooks", name)
    with blame("hooks", name):
        try:
            manager.register(module, name)
            manager.check_pending()
        except pluggy.PluginValidationError:
            manager.unregister(name=name)
            raise


def new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("barm")
    manager.add_hookspecs(hookspecs)
    manager.add_hookcall_monitoring(before=lambda *_: None, after=_name_the_failure)
    return manager


def _name_the_failure(outcome: pluggy.Result[Any], _hook: str, answers: Sequence[pluggy.HookImpl], _: object) -> None:
    if outcome.exception:
        running = {frame.f_code for frame, _ in traceback.walk_tb(outcome.exception.__traceback__)}
        culprits = [answer.plugin_name for answer in answers if getattr(answer.function, "__code__", None) in running]
        with blame("hooks plugin", ", ".join(culprits)):
            outcome.get_result()


@functools.cache
def manager() -> pluggy.PluginManager:
    """Holds every installed hooks module. A broken one is named and left out."""
    plugins = new_manager()
    for name in installed("hooks"):
        try:
            register_hooks(plugins, name)
        except PluginError as error:
            log.warning("going on without a plugin: %s", error)
    return plugins


def hooks() -> pluggy.HookRelay:
    """Call a hook on every plugin that has it, as in `hooks().barm_presets()`."""
    return manager().hook


def progress(stage: str, done: int = 0, total: int = 0) -> None:
    hooks().barm_progress(stage=stage, done=done, total=total)
