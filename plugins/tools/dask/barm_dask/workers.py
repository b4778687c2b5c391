"""What each worker must have. The functions made here travel by value, so they run where BARM is not installed."""

import os
import pickle
from collections.abc import Callable, Iterable
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from attrs import evolve, field, frozen
from distributed import get_worker

from barm_core import Plan, hooks, installed

# Polars' hashes decide where a row goes, and may change between its versions.
_ALWAYS = {"barm-core": "the core", "barm-dask": "the plugin 'dask'", "polars": "Polars"}
_HOOKS_ON_WORKERS = "barm_plan", "barm_column_kind", "barm_standardise", "barm_comparisons", "barm_presets"


@frozen
class Requirements:
    """Packages, each with the client's version and what it is needed for, and paths that must be shared."""

    packages: dict[str, tuple[str, str]] = field(factory=dict)
    paths: tuple[Path, ...] = ()

    @classmethod
    def to_plan(cls, paths: Iterable[Path]) -> Self:
        always = cls({package: (metadata.version(package), what) for package, what in _ALWAYS.items()}, tuple(paths))
        answers = (answer for hook in _HOOKS_ON_WORKERS for answer in getattr(hooks(), hook).get_hookimpls())
        return always._with_plugins(("hooks", answer.plugin_name) for answer in answers)

    def to_follow(self, plan: Plan) -> Self:
        return self._with_plugins((kind, step.plugin) for kind, step in plan.steps)

    def _with_plugins(self, plugins: Iterable[tuple[str, str]]) -> Self:
        packages = dict(self.packages)
        for kind, name in plugins:
            if (point := installed(kind).get(name)) and point.dist:
                what = f"the {'plugin' if kind == 'hooks' else kind} {name!r}"
                packages.setdefault(point.dist.name, (point.dist.version, what))
        return evolve(self, packages=packages)

    def checker(self) -> Callable[..., str | None]:
        """A function that says what its worker lacks, if anything."""
        packages, paths = self.packages, self.paths

        def complaint(dask_worker: Any) -> str | None:
            name, address = dask_worker.name, dask_worker.address
            worker = f"the worker at {address}" if name == address else f"the worker {name!r} at {address}"
            for package, (version, what) in packages.items():
                found = next((found.version for found in metadata.distributions(name=package)), None)
                if found != version:
                    fault = f"has {what} from {package} {found}" if found else f"lacks {what}"
                    return f"{worker} {fault}; install {package} {version} there, as on this machine"
            for path in paths:
                if not os.path.exists(path):
                    return f"{worker} does not see {path}; put the input and the output on storage that all share"
            return None

        return complaint

    def runner(self) -> Callable[..., tuple[str | None, Any]]:
        """A function that does pickled work, or else says what its worker lacks. The scheduler needs no plugin."""
        check, needs = self.checker(), repr(self)

        def barm(item: Any, work: bytes) -> tuple[str | None, Any]:
            worker = get_worker()
            if vars(worker).get("barm_meets") != needs:
                if complaint := check(worker):
                    return complaint, None
                vars(worker)["barm_meets"] = needs
            return None, pickle.loads(work)(item)

        return barm
