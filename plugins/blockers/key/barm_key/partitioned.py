"""The same pairs from a table in partitions. Blocks are counted first, so that rows travel only to the small ones."""

import itertools

import numpy as np
import polars as pl
from numpy.typing import NDArray

from barm_core import Counts, Rows, Statistics
from barm_textkit import AHEAD, kernel, prefetch

from .crowds import chain
from .keys import Held
from .search import Best, keep, key_weights

Identities = NDArray[np.uint64]  # of keys, the same in every partition, or 0 for none


def blocks_of(held: Held, largest: int, statistics: Statistics) -> pl.DataFrame:
    """Each `row` with the `key` of each small block that it is in, and each key that it has `held`, with its `weight`.

    A row that holds nothing rare is also listed, with no more than its signature as `key`, to be chained.
    """
    identities = np.concatenate([pl.Series(keys).hash(space).to_numpy() for space, keys in enumerate(held.identities)])
    used, counts = held.counts > 0, np.zeros(len(identities) + 1, np.int64)
    known = statistics.counts("keys", Counts(identities[used], held.counts[used].astype(np.int64), len(held.matrix)))
    counts[:-1][used] = known.counts
    matrix = held.matrix if held.matrix.size else np.full((len(held.matrix), 1), -1)
    sizes = counts[matrix]
    keys, common = np.append(identities, np.uint64(0))[matrix] * (sizes > 1), sizes > largest
    rare = (sizes > 1) & ~common

    pairs = _small_pairs(keys * common, largest, statistics)
    blocks = pl.concat([pl.DataFrame({"row": np.nonzero(rare)[0], "key": keys[rare]}), pairs]).sort("row")
    weights = key_weights(sizes.clip(1), known.total).astype(np.uint16) * (keys > 0)
    carried = pl.DataFrame({f"held {place}": column for place, column in enumerate(keys.T)})
    carried = carried.hstack(pl.DataFrame({f"weight {place}": column for place, column in enumerate(weights.T)}))
    crowded = np.flatnonzero(~rare.any(axis=1))
    crowds = pl.DataFrame({"row": crowded, "key": keys[crowded].sum(axis=1)}).filter(pl.col("key") > 0)
    return pl.concat([blocks.hstack(carried[blocks["row"]]), crowds], how="diagonal")


def _small_pairs(common: Identities, largest: int, statistics: Statistics) -> pl.DataFrame:
    """The blocks of two common keys that few rows hold together."""
    found = [pl.DataFrame(schema={"row": pl.Int64, "key": pl.UInt64})]
    for one, other in itertools.combinations([column for column in common.T.copy() if column.any()], 2):
        rows = np.flatnonzero((one > 0) & (other > 0))
        found.append(pl.DataFrame({"row": rows, "key": one[rows] + other[rows]}))
    blocks = pl.concat(found)
    keys, counts = np.unique(blocks["key"].to_numpy(), return_counts=True)
    sizes = statistics.counts("pairs of common keys", Counts(keys, counts, len(common))).counts
    return blocks.join(pl.DataFrame({"key": keys[(sizes > 1) & (sizes <= largest)]}), on="key", how="semi")


def offers_in(keyed: pl.DataFrame, sides: tuple[slice, slice], k: int) -> pl.DataFrame:
    """Each row's `k` best partners in these blocks, with their `weight`, and the chains of crowds, which have none."""
    is_crowded = keyed["held 0"].is_null().to_numpy()
    keys, rows, in_blocks = keyed["key"].to_numpy(), keyed["row"].to_numpy(), np.flatnonzero(~is_crowded)
    crowds = np.flatnonzero(is_crowded)[np.argsort(rows[is_crowded])]
    chained = pl.DataFrame(chain(sides, rows[crowds], keys[crowds]), ["row", "partner"], orient="col")

    keys, order = keys[in_blocks], np.argsort(keys[in_blocks])
    rows, firsts, places = np.unique(rows[in_blocks], return_index=True, return_inverse=True)
    holders = keyed[in_blocks[firsts]].fill_null(0)  # some partitions' rows hold fewer keys
    held, weights = (holders.select(f"^{name} .*$").to_numpy(order="c", writable=True) for name in ("held", "weight"))
    best = np.zeros((len(rows), min(k, len(rows) + 1)), np.int64)
    _offer_within(keys[order], places[order].astype(np.int32), rows, held, weights, sides[0].stop, sides[1].start, best)
    return pl.concat([_listed(rows, best), chained], how="diagonal_relaxed")


def best_of(offers: pl.DataFrame, k: int) -> pl.DataFrame:
    """Each row's `k` best offers, and its links in a chain."""
    weighed = offers.drop_nulls("weight").select("row", "partner", "weight").cast(pl.Int32)
    rows, partners, weights = (column.to_numpy(writable=True) for column in weighed)
    span = np.arange(rows.min(), rows.max() + 1, dtype=np.int32) if len(rows) else rows
    best = np.zeros((len(span), min(k, len(rows) + 1)), np.int64)
    _keep_each(rows - span[:1], partners, weights, best)
    return pl.concat([_listed(span, best), offers.filter(pl.col("weight").is_null())], how="diagonal_relaxed")


def _listed(rows: Rows, best: Best) -> pl.DataFrame:
    at = np.flatnonzero(best)
    entries = best.take(at)
    partners, weights = entries.astype(np.int32), (entries >> 32).astype(np.int32)
    return pl.DataFrame({"row": rows.take(at // best.shape[1]), "partner": partners, "weight": weights})


@kernel
def _offer_within(
    keys: Identities,
    places: Rows,
    rows: Rows,
    held: Identities,
    weights: NDArray[np.uint16],
    left_end: int,
    right_start: int,
    best: Best,
) -> None:
    """Weigh each two holders of a key by all that they share. `keys` are in order, and their holders are `places`."""
    start = 0
    for at in range(len(keys)):
        ahead = places[min(at + AHEAD, len(keys) - 1)]
        prefetch(held, ahead)
        prefetch(weights, ahead)
        prefetch(rows, ahead)
        prefetch(best, ahead)
        start = start if keys[start] == keys[at] else at
        for before in range(start, at):
            one, other = min(places[before], places[at]), max(places[before], places[at])
            if one != other and rows[one] < left_end and rows[other] >= right_start:
                weight = 0
                for here in range(held.shape[1]):
                    for there in range(held.shape[1]):
                        weight += weights[one, here] * (held[one, here] == held[other, there])
                keep(best, one, rows[other], weight)
                keep(best, other, rows[one], weight)


@kernel
def _keep_each(places: Rows, partners: Rows, weights: Rows, best: Best) -> None:
    for at in range(len(places)):
        keep(best, places[at], partners[at], weights[at])
