"""One small protocol per plugin kind. A plugin is a class that fits one; its constructor takes its options."""

from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

import polars as pl

from ..basics.arrays import Floats, Mask, Rows, Scores
from ..contracts.calibration import Calibration
from ..contracts.constraints import Constraints
from ..contracts.matrices import BlockingMatrix, MatchingMatrix, PositioningMatrix, ResolutionMatrix
from ..contracts.statistics import Statistics
from ..contracts.table import Table

Compare = Callable[[Rows, Rows], Scores]
State = dict[str, Any]


class Source(Protocol):
    """Named after the file ending or URL scheme that it serves."""

    def read(self, location: str) -> pl.DataFrame: ...

    def write(self, frame: pl.DataFrame, location: str) -> None:
        """Write all of it or nothing."""


class Blocker(Protocol):
    def block(self, table: Table) -> BlockingMatrix:
        """The pairs worth comparing. `BlockingMatrix.from_pairs` keeps those that suit the job."""


@runtime_checkable
class PartitionedBlocker(Protocol):
    """A blocker that can also find its pairs on partitions. Between its steps, frames are shuffled."""

    def keys(self, table: Table, statistics: Statistics) -> pl.DataFrame:
        """For one partition: `row` and `key` (UInt64) for each key of each row, with any columns for `offers`.

        It is run afresh for each name that it asks of `statistics`, so every partition must ask the same, in order.
        """

    def offers(self, keyed: pl.DataFrame, sides: tuple[slice, slice]) -> pl.DataFrame:
        """From all the holders of some keys: `row` and `partner`, with any columns for `choose`."""

    def choose(self, offers: pl.DataFrame) -> pl.DataFrame:
        """From all the offers to some rows, those to keep."""


class FeedbackBlocker(Protocol):
    @property
    def rounds(self) -> int:
        """The most rounds to run, if R has not converged before."""

    def widen(self, blocking: BlockingMatrix, resolution: ResolutionMatrix) -> BlockingMatrix:
        """More pairs, in the light of the matches so far. The flow compares only the new ones."""


class ValueMatcher(Protocol):
    """Its scores run from 0 to 1, unless it is a `BoundedMatcher`. Higher means more alike."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        """A function from left and right row numbers to scores, NaN where missing. Threads call it at once.

        The table may be one partition, so whatever depends on other rows must come from `statistics`.
        """


class RecordMatcher(Protocol):
    def fit(self, matching: MatchingMatrix, labels: Mask, weights: Floats) -> None:
        """Learn afresh. Both classes are present, and a weight of 1 counts as one pair."""

    def predict(self, matching: MatchingMatrix) -> Floats:
        """The probability that each pair matches, whatever else is in the batch. Threads call it at once."""

    def dump(self) -> State:
        """What was learnt, as JSON data and numpy arrays."""

    def restore(self, state: State) -> None: ...


class Clusterer(Protocol):
    def cluster(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
        """Each row's entity, named by its first row.

        It may be given only some connected components of the pairs that reach the threshold.
        """


class Trainer(Protocol):
    def train(
        self, matching: MatchingMatrix, matcher: RecordMatcher, clusterer: Clusterer, constraints: Constraints
    ) -> Calibration:
        """Make labels, fit the matcher to them, and say how to read its answers."""
