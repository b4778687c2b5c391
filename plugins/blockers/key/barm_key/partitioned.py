"""The same pairs from a table in partitions. Blocks are counted first, so that rows travel only to the small ones."""

import itertools

import numpy as np
import polars as pl
from numpy.typing import NDArray

from barm_core import Counts, Rows, Statistics

from .crowds import chain
from .keys import Held
from .search import key_weights, offer, weigh

Identities = NDArray[np.uint64]  # of keys, the same in every partition, or 0 for none


def blocks_of(held: Held, width: int, largest: int, statistics: Statistics) -> pl.DataFrame:
    """Each `row` with the `key` of each small block that it is in, all that it has `held`, and their `weights`.

    A row that holds nothing rare is also listed, with no more than its signature as `key`, to be chained.
    """
    identities = np.concatenate([pl.Series(keys).hash(space).to_numpy() for space, keys in enumerate(held.identities)])
    used, counts = held.counts > 0, np.zeros(len(identities) + 1, np.int64)
    known = statistics.counts("keys", Counts(identities[used], held.counts[used].astype(np.int64), len(held.matrix)))
    counts[:-1][used] = known.counts
    matrix = np.pad(held.matrix, [(0, 0), (0, width - held.matrix.shape[1])], constant_values=-1)
    sizes = counts[matrix]
    keys, common = np.append(identities, np.uint64(0))[matrix] * (sizes > 1), sizes > largest
    rare = (sizes > 1) & ~common

    pairs = _small_pairs(keys * common, largest, statistics)
    blocks = pl.concat([pl.DataFrame({"row": np.nonzero(rare)[0], "key": keys[rare]}), pairs]).sort("row")
    carried = pl.DataFrame({"held": keys, "weights": key_weights(sizes.clip(1), known.total).astype(np.uint16)})
    crowded = np.flatnonzero(~rare.any(axis=1))
    crowds = pl.DataFrame({"row": crowded, "key": keys[crowded].sum(axis=1)}).filter(pl.col("key") > 0)
    return pl.concat([blocks.hstack(carried[blocks["row"]]), crowds], how="diagonal")


def _small_pairs(common: Identities, largest: int, statistics: Statistics) -> pl.DataFrame:
    """The blocks of two common keys that few rows hold together."""
    found = [pl.DataFrame(schema={"row": pl.Int64, "key": pl.UInt64})]
    for one, other in itertools.combinations(common.T, 2):
        rows = np.flatnonzero((one > 0) & (other > 0))
        found.append(pl.DataFrame({"row": rows, "key": one[rows] + other[rows]}))
    blocks = pl.concat(found)
    keys, places, counts = np.unique(blocks["key"].to_numpy(), return_inverse=True, return_counts=True)
    sizes = statistics.counts("pairs of common keys", Counts(keys, counts, len(common))).counts[places]
    return blocks.filter((sizes > 1) & (sizes <= largest))


def offers_in(keyed: pl.DataFrame, sides: tuple[slice, slice], k: int) -> pl.DataFrame:
    """Each row's `k` best partners in these blocks, with their `weight`, and the chains of crowds, which have none."""
    crowds, blocks = keyed.filter(pl.col("held").is_null()).sort("row"), keyed.drop_nulls("held")
    links = chain(sides, crowds["row"].to_numpy(), crowds["key"].to_numpy())
    chained = pl.DataFrame(links, ["row", "partner"], orient="col")

    rows, firsts, places = np.unique(blocks["row"].to_numpy(), return_index=True, return_inverse=True)
    entries = pl.LazyFrame({"key": blocks["key"], "one": places.astype(np.int32)})
    one, other = pl.col("one"), pl.col("one_right")
    left_end, right_start = np.searchsorted(rows, [sides[0].stop, sides[1].start]).tolist()
    met = entries.join(entries, on="key").filter(one < other, one < left_end, other >= right_start)
    pairs = met.select(one, other).with_columns(weight=0).collect(engine="streaming").to_numpy(order="c", writable=True)
    _weigh(pairs, blocks[firsts])
    return pl.concat([_best(rows, pairs, k), chained], how="diagonal")


def best_of(offers: pl.DataFrame, k: int) -> pl.DataFrame:
    """Each row's `k` best offers, and its links in a chain."""
    weighed = offers.drop_nulls("weight")
    pairs = weighed.select("row", "partner", "weight").to_numpy(order="c", writable=True)
    rows, pairs[:, :2] = np.unique(pairs[:, :2], return_inverse=True)
    best = _best(rows, pairs, k).join(weighed, on="row", how="semi")
    return pl.concat([best, offers.filter(pl.col("weight").is_null())])


def _weigh(pairs: Rows, holders: pl.DataFrame) -> None:
    held = holders["held"].to_numpy()
    identities, numbers = np.unique(held, return_inverse=True)
    weights = np.zeros(len(identities) + 1, np.uint16)
    weights[numbers + 1] = holders["weights"].to_numpy() * (held > 0)
    any_two_columns = np.ascontiguousarray(np.argwhere(np.ones((held.shape[1],) * 2)), np.uint32)
    weigh(numbers.astype(np.int32), any_two_columns, weights, pairs)


def _best(rows: Rows, pairs: Rows, k: int) -> pl.DataFrame:
    """`pairs` has two places in `rows`, and a weight."""
    best = np.zeros((len(rows), min(k, len(rows) + 1)), np.int64)
    offer(pairs, best)
    places, entries = np.nonzero(best)[0], best[best > 0]
    weights = (entries >> 32).astype(np.int32)
    return pl.DataFrame({"row": rows[places], "partner": rows[entries & 0xFFFFFFFF], "weight": weights})
