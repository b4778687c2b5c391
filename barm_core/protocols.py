"""One small protocol per plugin kind. A plugin is a class that fits one; its constructor takes its options."""

from collections.abc import Callable
from typing import Any, Protocol

import polars as pl

from .arrays import Floats, Mask, Rows, Scores
from .labels import Constraints
from .matrices import BlockingMatrix, MatchingMatrix, PositioningMatrix, ResolutionMatrix
from .model import Calibration
from .statistics import Statistics
from .table import Table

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


class PartitionedBlocker(Protocol):
    """A blocker that can also find its pairs on a cluster. Between its steps, frames are shuffled."""

    def keys(self, table: Table, statistics: Statistics) -> pl.DataFrame:
        """For one partition: `row` and `key` (UInt64) for each key of each row, with any columns for `offers`.

        It is run afresh for each name that it asks of `statistics`, so every partition must ask the same, in order.
        """

    def offers(self, keyed: pl.DataFrame, sides: tuple[slice, slice]) -> pl.DataFrame:
        """From all the holders of some keys: `row` and `partner`, with any columns for `choose`."""

    def choose(self, offers: pl.DataFrame) -> pl.DataFrame:
        """From all the offers to some rows, those to keep."""


class FeedbackBlocker(Protocol):
    """To run on a cluster it also has `promising`: the score below which it never looks across a pair."""

    @property
    def rounds(self) -> int:
        """The most rounds to run, if R has not converged before."""

    def widen(self, blocking: BlockingMatrix, resolution: ResolutionMatrix) -> BlockingMatrix:
        """More pairs, in the light of the matches so far. The flow compares only the new ones."""


class ValueMatcher(Protocol):
    """Its scores run from 0 to 1, unless it has other `bounds`. Higher means more alike.

    It may also have `prepare_all_pairs`: like `prepare`, but for a grid of each left row against each right row.
    """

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
    """It may also have `weigh(pairs, scores, constraints)`, which first lowers each score by what its rivals say.

    To run on a cluster it then has `promising` too: the score below which a pair has no effect on any other.
    """

    def cluster(self, pairs: PositioningMatrix, scores: Floats, constraints: Constraints) -> Rows:
        """Each row's entity, named by its first row.

        It may be given only some connected components of the pairs that reach the threshold.
        """


class Trainer(Protocol):
    def train(
        self, matching: MatchingMatrix, matcher: RecordMatcher, clusterer: Clusterer, constraints: Constraints
    ) -> Calibration:
        """Make labels, fit the matcher to them, and say how to read its answers."""
