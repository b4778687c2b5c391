"""Functions, scikit-learn classifiers and other objects, passed in Python where a plugin's name would go."""

import copy
from types import SimpleNamespace
from typing import Any, Self

from .errors import BarmError

_METHODS = {
    "source": ("read",),
    "blocker": ("block", "widen"),
    "value matcher": ("prepare",),
    "record matcher": ("fit",),
    "trainer": ("train",),
    "clusterer": ("cluster",),
}


class Unpackaged(str):
    """A name that brings its object along, so that plans, columns and errors treat it like any plugin's name."""

    given: Any

    def __new__(cls, given: Any) -> Self:
        name = super().__new__(cls, getattr(given, "__name__", type(given).__name__))
        name.given = given
        return name

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.given,)

    def __eq__(self, other: object) -> bool:  # every lambda has the same name
        return isinstance(other, Unpackaged) and other.given is self.given

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def named(plugin: Any) -> str:
    return plugin if isinstance(plugin, str) else Unpackaged(plugin)


def adapted(kind: str, name: str, given: Any) -> Any:
    """The object as a plugin of this kind."""
    from .adapters import Classifier, Function  # listing plugins does not need numpy

    if kind == "record matcher" and hasattr(given, "get_params"):  # an estimator in scikit-learn's style
        if hasattr(given, "predict"):
            return Classifier(given)
    elif any(hasattr(given, method) for method in _METHODS.get(kind, ())):
        return copy.deepcopy(given) if kind == "record matcher" else given  # each model keeps what it learnt
    elif kind == "value matcher" and callable(given):
        return Function(given)
    elif kind == "blocker" and callable(given):
        return SimpleNamespace(block=given)
    raise BarmError(f"{name} cannot serve as a {kind}; pass a plugin's name, or an object that fits the protocol")
