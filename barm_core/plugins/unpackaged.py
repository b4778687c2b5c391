"""Functions, scikit-learn classifiers and other objects, passed in Python where a plugin's name would go."""

import copy
from types import SimpleNamespace
from typing import Any

from ..basics.errors import BarmError

_METHODS = {
    "source": ("read",),
    "blocker": ("block", "widen"),
    "value matcher": ("prepare",),
    "record matcher": ("fit",),
    "trainer": ("train",),
    "clusterer": ("cluster",),
}


def is_estimator(kind: str, given: Any) -> bool:
    """Whether it is in scikit-learn's style, which a plugin adapts."""
    return kind == "record matcher" and hasattr(given, "get_params")


def adapted(kind: str, name: str, given: Any) -> Any:
    """The object as a plugin of this kind."""
    from .adapters import Function  # listing plugins does not need numpy

    if any(hasattr(given, method) for method in _METHODS.get(kind, ())) and not is_estimator(kind, given):
        return copy.deepcopy(given) if kind == "record matcher" else given  # each model keeps what it learnt
    if kind == "value matcher" and callable(given):
        return Function(given)
    if kind == "blocker" and callable(given):
        return SimpleNamespace(block=given)
    raise BarmError(f"{name} cannot serve as a {kind}; pass a plugin's name, or an object that fits the protocol")
