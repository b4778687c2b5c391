"""The blocking matrix in partitions, from blockers that fit `PartitionedBlocker`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import ArrayLike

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

from .counting import Offered, Summed, offer
from .executor import Executor, by_hash
from .partitioned_frame import PartitionedFrame
from .stacking import Stacked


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
    return executor.persist(lambda part: distinct(repeated.read(part)))


def distinct(pairs: pl.DataFrame) -> pl.DataFrame:
    """`left` and `right`, each pair once and in order."""
    both = np.sort(pairs["left"].to_numpy().astype(np.int64) << 32 | pairs["right"].to_numpy())
    both = both[np.diff(both, prepend=-1) > 0]
    return pl.DataFrame({"left": (both >> 32).astype(np.int32), "right": both.astype(np.int32)})


def _pairs_of(executor: Executor, stacked: Stacked, step: Step) -> PartitionedFrame:
    parts = executor.parts

    @contextmanager
    def loaded() -> Iterator[PartitionedBlocker]:
        with blame("blocker", step.plugin):
            yield load("blocker", step.plugin, **step.options)

    def keys(part: int) -> tuple[pl.DataFrame, ArrayLike, Any]:
        table = stacked.table(stacked.rows.read(part))
        statistics = _Stopping(outline=outline, sums=lambda name: told[name].read(part), names=set(told))
        with loaded() as blocker:
            try:
                keyed = blocker.keys(table, statistics)
            except _Uncounted as stop:
                return offer(stop.args[0], part, parts)
        keyed = keyed.with_columns(pl.col("row").cast(pl.Int32) + int(stacked.rows.starts[part]))
        return keyed, by_hash(parts)(keyed["key"]), None

    def offers(part: int) -> pl.DataFrame:
        with loaded() as blocker:
            return blocker.offers(keyed.read(part), stacked.sides)

    def choose(part: int) -> pl.DataFrame:
        with loaded() as blocker:
            return blocker.choose(offered.read(part)).select("row", "partner").cast(pl.Int32)

    # One count may depend on another, as rare pairs of keys do on which keys are common. So each takes a pass.
    told: dict[str, PartitionedFrame] = {}
    outline = Statistics()
    keyed, notes = executor.shuffle_noting(keys)
    while notes[0] is not None:
        counted = Offered.adding(keyed, notes)
        names = chain.from_iterable(counted.outline.dump().values())
        told |= dict.fromkeys(names, counted.answered(executor, counted.summed))
        outline += counted.outline
        keyed, notes = executor.shuffle_noting(keys)
    offered = executor.group(offers, "row", stacked.home)
    return executor.persist(choose)


class _Uncounted(Exception):
    """Holds the statistics that a blocker offered."""


@frozen(kw_only=True)
class _Stopping(Summed):
    """Stops its blocker at the first statistic that is not yet among the `names` known over all parts."""

    names: set[str]

    def counts(self, name: str, seen: Counts) -> Counts:
        self._stop_unless_known(Statistics.counts, name, seen)
        return super().counts(name, seen)

    def range(self, name: str, seen: Floats) -> tuple[float, float]:
        self._stop_unless_known(Statistics.range, name, seen)
        return super().range(name, seen)

    def _stop_unless_known(self, question: Callable[[Statistics, str, Any], object], name: str, seen: object) -> None:
        if name not in self.names:
            question(offered := Statistics(), name, seen)
            raise _Uncounted(offered)
