"""Connected components of pairs that lie in many parts."""

import logging

import numpy as np
import polars as pl

from barm_core import components

from .executor import Executor, Partitioner, Parts
from .partition import ends
from .partitioned_frame import PartitionedFrame

LARGEST_COMPONENT = 1_000_000  # rows, unless four partitions hold more: about what a task holds to compare pairs
_CUTS = 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9  # the surest matches are never parted


def bounded_components(
    executor: Executor, pairs: PartitionedFrame, home: Partitioner, partition_rows: int
) -> PartitionedFrame:
    """As `connect`, but a component too large for one worker first loses its weakest pairs."""
    largest, joined = max(LARGEST_COMPONENT, 4 * partition_rows), connect(executor, pairs.read, home)
    highest = None
    for cut in _CUTS:
        if not (giants := _larger_than(executor, joined, largest)):
            break
        pairs, highest = _cut(executor, pairs, joined, home, giants, cut), cut
        joined = connect(executor, pairs.read, home)
    if highest:
        logging.getLogger("barm").warning(
            f"likely pairs chained over {largest:,} records together, too many for one worker, so the chain was cut "
            f"at scores under {highest}; a few of its entities may differ from one machine's"
        )
    return joined


def component_of(rows: pl.Series, joined: pl.DataFrame) -> pl.Series:
    return rows.replace(joined["row"], joined["component"])


def connect(executor: Executor, pairs: Parts, home: Partitioner) -> PartitionedFrame:
    """At its home, each `row` that is joined to a lower one, with the lowest as its `component`.

    Each part sees all the links of its own rows, and replaces them with links to the lowest rows that they reach.
    That shortens every chain by a share of its length, until only stars are left.
    """

    def shortened(links: Parts) -> PartitionedFrame:
        def to_both_ends(part: int) -> tuple[pl.DataFrame, np.ndarray]:
            stars = _stars(links(part))
            return stars.vstack(stars), home(ends(stars))

        return executor.shuffle(to_both_ends)

    def holds_only_stars(part: int) -> bool:
        own = links.read(part).unique()
        return own["right"].is_unique().all() and not own["left"].is_in(own["right"].implode()).any()

    def own_rows(part: int) -> pl.DataFrame:
        own = links.read(part).unique().select(row="right", component="left")
        return own.filter(home(own["row"]) == part)

    links = shortened(pairs)
    while not all(executor.gather(holds_only_stars)):
        links = shortened(links.read)
    return executor.persist(own_rows)


def _larger_than(executor: Executor, joined: PartitionedFrame, rows: int) -> list[int]:
    def large(part: int) -> list[int]:
        sizes = counted.read(part).group_by("component").sum()
        return sizes.filter(pl.col("count") >= rows)["component"].to_list()

    if len(joined) < rows:
        return []
    counted = executor.group(lambda part: joined.read(part)["component"].value_counts(), "component")
    return [component for found in executor.gather(large) for component in found]


def _cut(
    executor: Executor,
    pairs: PartitionedFrame,
    joined: PartitionedFrame,
    home: Partitioner,
    giants: list[int],
    score: float,
) -> PartitionedFrame:
    def kept(part: int) -> pl.DataFrame:
        own = pairs.read(part)
        return own.filter((own["score"] >= score) | ~component_of(own["left"], known.read(part)).is_in(giants))

    known = executor.look_up(lambda part: pairs.read(part)["left"], joined.read, "row", home)
    return executor.persist(kept)


def _stars(pairs: pl.DataFrame) -> pl.DataFrame:
    rows, places = np.unique(ends(pairs).to_numpy(), return_inverse=True)
    lowest = rows[components(len(rows), *np.split(places.astype(np.int32), 2))]
    return pl.DataFrame({"left": lowest, "right": rows}).filter(lowest < rows)
