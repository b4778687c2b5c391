"""The plugin under test, and what rules use to judge it."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import ArrayLike

from ..basics.storage import load_archive, save_archive
from ..contracts.plan import Step
from ..plugins import registry


@frozen(eq=False)
class Subject:
    kind: str
    step: Step
    sample: pl.DataFrame
    location: str | None = None

    def new(self) -> Any:
        return registry.load(self.kind, self.step.plugin, **self.step.options)


def require(holds: object, found: str) -> None:
    if not holds:
        raise AssertionError(found)


def require_same(one: ArrayLike, other: ArrayLike, when: str) -> None:
    """Equal but for rounding in the last digits of a float32."""
    one, other = np.asarray(one, np.float64), np.asarray(other, np.float64)
    require(one.shape == other.shape, f"{when}, {one.size} numbers became {other.size}")
    differ = ~np.isclose(one, other, rtol=1e-5, atol=1e-6, equal_nan=True)
    require(not differ.any(), f"{when}, {one[differ][:3]} became {other[differ][:3]}")


def stored(state: Any) -> Any:
    """The state after a trip through a model file."""
    with tempfile.TemporaryDirectory() as folder:
        save_archive(path := Path(folder, "model"), "model", {"state": state})
        return load_archive(path, "model")["state"]
