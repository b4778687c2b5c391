"""Optional abilities. A plugin declares one by having its members, and callers ask with `isinstance`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from ..basics.arrays import Floats
from ..contracts.constraints import Constraints
from ..contracts.matrices import PositioningMatrix
from ..contracts.statistics import Statistics
from ..contracts.table import Table
from .protocols import Compare


@runtime_checkable
class NamingSource(Protocol):
    def name(self, location: str) -> str:
        """The table's name, as users are shown it."""


@runtime_checkable
class FileBackedSource(Protocol):
    def file(self, location: str) -> Path:
        """The file behind a URL, which no output may replace."""


@runtime_checkable
class OutputCheckingSource(Protocol):
    def check_output(self, location: str, inputs: Sequence[str]) -> None:
        """Refuse, before any work, an output that cannot or must not be written."""


@runtime_checkable
class SweepableBlocker(Protocol):
    @property
    def sweep(self) -> Mapping[str, Sequence[Any]]:
        """For each option that trades pairs for recall, the values worth comparing."""


@runtime_checkable
class BoundedMatcher(Protocol):
    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest score, where they are not 0 and 1."""


@runtime_checkable
class AllPairsMatcher(Protocol):
    def prepare_all_pairs(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        """Like `prepare`, but its function gives a grid of each left row against each right row."""


@runtime_checkable
class WeighingClusterer(Protocol):
    def weigh(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Floats:
        """Each pair's probability, given the other candidates of its records. `cluster` is then given these."""


@runtime_checkable
class LinkOnlyClusterer(Protocol):
    @property
    def deduplicates(self) -> bool:
        """False if it can only link two tables."""


@runtime_checkable
class Local(Protocol):
    """A weighing clusterer or a feedback blocker needs this to run on partitions."""

    @property
    def promising(self) -> float:
        """The score below which a pair has no effect on any other."""


def bounds_of(matcher: object) -> tuple[float, float]:
    return matcher.bounds if isinstance(matcher, BoundedMatcher) else (0.0, 1.0)
