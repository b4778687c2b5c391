"""The blocking matrix in partitions, from blockers that fit `PartitionedBlocker`."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import (
    BarmError,
    Counts,
    Floats,
    PartitionedBlocker,
    Statistics,
    Step,
    blame,
    load,
    ordered_pairs,
    rule_blockers,
)

from . import counting
from .executor import Executor, Parts
from .partitioned_frame import PartitionedFrame
from .stacking import Stacked

Answer = TypeVar("Answer")


def check_keyed(step: Step) -> None:
    if not isinstance(load("blocker", step.plugin, **step.options), PartitionedBlocker):
        raise BarmError(
            f"the blocker {step.name!r} needs all the rows at once, so it cannot be partitioned; "
            "use one that offers keys, as in --blocker key"
        )


def candidates(executor: Executor, stacked: Stacked, labelled: pl.DataFrame) -> PartitionedFrame:
    """The composite of the plan's blockers and the labelled pairs: `left` and `right`, each pair once."""
    sides, home = stacked.sides, stacked.home

    def to_one_end(part: int) -> tuple[pl.DataFrame, np.ndarray]:
        found = [pairs.read(part) for pairs in chosen]
        found += [labelled.select(row="left", partner="right")] if part == 0 else []
        one, other = pl.concat(found).to_numpy().T
        low, high, wanted = ordered_pairs(one, other, sides)
        pairs = pl.DataFrame({"left": low[wanted], "right": high[wanted]})
        # Either end's part has one of the two rows already. Taking turns keeps the parts even.
        return pairs, home(pairs["left"].zip_with((pairs["left"] ^ pairs["right"]) % 2 == 0, pairs["right"]))

    chosen = [_pairs_of(executor, stacked, step) for step in (*stacked.plan.blockers, *rule_blockers(stacked.plan))]
    repeated = executor.shuffle(to_one_end)
    return executor.persist(lambda part: repeated.read(part).unique().sort("left", "right"))


def _pairs_of(executor: Executor, stacked: Stacked, step: Step) -> PartitionedFrame:
    def calling(method: Callable[[PartitionedBlocker, int], pl.DataFrame]) -> Parts:
        def call(part: int) -> pl.DataFrame:
            with blame("blocker", step.plugin):
                return method(load("blocker", step.plugin, **step.options), part)

        return call

    def keys(blocker: PartitionedBlocker, part: int) -> pl.DataFrame:
        table = stacked.table(stacked.rows.read(part))
        known = pl.concat([counting.as_frame(Statistics()), *(news.read(part) for news in told)])
        try:
            keyed = blocker.keys(table, _Stopping(known=counting.from_frame(known), names=set(known["name"].unique())))
        except _Uncounted as stop:
            return counting.as_frame(stop.args[0]).with_columns(requester=part)
        return keyed.with_columns(pl.col("row").cast(pl.Int32) + int(stacked.rows.starts[part]))

    # One count may depend on another, as rare pairs of keys do on which keys are common. So each takes a pass.
    told: list[PartitionedFrame] = []
    while "row" not in (keyed := executor.group(calling(keys), "key")).columns:
        told.append(counting.tell(executor, keyed, lambda part: counting.summed(keyed.read(part))))
    offers = executor.group(calling(lambda own, part: own.offers(keyed.read(part), stacked.sides)), "row", stacked.home)
    chosen = calling(lambda own, part: own.choose(offers.read(part)).select("row", "partner").cast(pl.Int32))
    return executor.persist(chosen)


class _Uncounted(Exception):
    """Holds the statistics that a blocker offered."""


@frozen(kw_only=True)
class _Stopping(Statistics):
    """Stops its blocker at the first statistic that is not yet among the `names` known over all parts."""

    known: Statistics
    names: set[str]

    def counts(self, name: str, seen: Counts) -> Counts:
        return self._ask(Statistics.counts, name, seen)

    def range(self, name: str, seen: Floats) -> tuple[float, float]:
        return self._ask(Statistics.range, name, seen)

    def _ask(self, question: Callable[[Statistics, str, Any], Answer], name: str, seen: object) -> Answer:
        if name not in self.names:
            question(offered := Statistics(), name, seen)
            raise _Uncounted(offered)
        return question(self.known, name, seen)
