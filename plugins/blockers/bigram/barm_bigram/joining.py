"""Two values share a sub-list exactly when their longest common subsequence is as long as each one's shortest.

They then have that many bigrams in common, and one of those is among the k - shortest + 1 rarest of both.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from barm_core import Rows
from barm_textkit import Alike, Bags, kernel

Longs = NDArray[np.int64]
_FOLLOWERS = 3  # bigrams after the indexed one that settle the order of its entries
_WORDS = 8  # in a signature, which fills one cache line
_BITS = 15  # of a bigram's rank in that order


class _Lists(NamedTuple):
    """Each value's bigrams, as `written`, as `ranks` with the rarest first, and hashed to bits."""

    offsets: Longs
    written: Rows
    ranks: Rows
    signatures: Longs


class _Index(NamedTuple):
    """An entry per value and indexed bigram. `opening` is the bigram's first entry, and the rest describe the value."""

    opening: Rows
    value: Rows
    folded_signature: Longs
    length: Rows
    shortest: Rows


def join(grams: Bags, shortest: Rows, ordered: bool, window: int, budget: int) -> Alike:
    """Each entry meets the `window` entries before it, and each value may find its share of `budget` pairs."""
    lengths = np.diff(grams.offsets)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    ranks, signatures = _rarest_first(grams, owners), np.zeros((len(lengths), _WORDS), np.int64)
    np.bitwise_xor.at(signatures.ravel(), owners * _WORDS + ranks // 64 % _WORDS, np.int64(1) << ranks % 64)
    lists = _Lists(grams.offsets, grams.tokens, ranks, signatures)
    indexed = np.flatnonzero(np.arange(len(owners)) <= (grams.offsets[1:] - shortest)[owners])
    # Entries that go on alike lie side by side, so a window too short for the whole list still holds the likeliest.
    keys, last = ranks[indexed].astype(np.int64), grams.offsets[1:][owners[indexed]] - 1
    for step in range(1, _FOLLOWERS + 1):
        keys = keys << _BITS | ranks[np.minimum(indexed + step, last)] % (1 << _BITS)
    order = np.argsort(keys, kind="stable")
    bigram, value = ranks[indexed[order]], owners[indexed[order]].astype(np.int32)
    folded = np.bitwise_xor.reduce(signatures, axis=1)
    opening = np.searchsorted(bigram, bigram).astype(np.int32)
    index = _Index(opening, value, folded[value], lengths[value].astype(np.int32), shortest[value])

    share = min(budget // max(len(lengths), 1), len(lengths))
    pairs, rows = np.empty((share * len(lengths), 2), np.int32), np.empty(lengths.max(initial=0) + 1, np.int32)
    met = np.full(len(lengths), -1, np.int32)
    count, over_share = _search(lists, index, np.argsort(order), ordered, window, share, met, rows, pairs)
    over_window = np.bincount(bigram).max(initial=0) > window + 1
    capped_by = frozenset(option for option, hit in (("window", over_window), ("most", over_share)) if hit)
    return Alike(grams.codes, pairs[:count, 0], pairs[:count, 1], capped_by)


def _rarest_first(grams: Bags, owners: Longs) -> Rows:
    """A bigram that a value repeats counts as another each time, which makes bags into sets."""
    places, together = np.arange(len(owners)), np.sort(owners << 32 | grams.tokens)
    repeat = places - np.maximum.accumulate(np.where(np.diff(together, prepend=-1) > 0, places, 0))
    numbered = repeat * len(grams.vocabulary) + (together & 0xFFFFFFFF)
    counts = np.bincount(numbered)
    ranks = np.argsort(np.argsort(counts, kind="stable")) - np.count_nonzero(counts == 0)
    return (np.sort(owners << 32 | ranks[numbered]) & 0xFFFFFFFF).astype(np.int32)


@kernel
def _search(
    lists: _Lists,
    index: _Index,
    entries: Longs,
    ordered: bool,
    window: int,
    share: int,
    met: Rows,
    row: Rows,
    pairs: Rows,
) -> tuple[int, bool]:
    """`entries` lists each value's entries in turn."""
    offsets, written, ranks, signatures = lists
    opening, values, folded, lengths, shortest = index
    count, value, found, over_share = 0, -1, 0, False
    for entry in entries:
        if values[entry] != value:
            value, found = values[entry], 0
        signature, length, own_shortest = folded[entry], lengths[entry], shortest[entry]
        for step in range(min(window, entry - opening[entry])):
            earlier = np.uint64(entry - 1 - step)
            needed = max(own_shortest, shortest[earlier])
            # Each bit in which two signatures differ stands for a bigram that only one of the values holds.
            spare = length + lengths[earlier] - 2 * needed
            if _bits_set(signature ^ folded[earlier]) > spare:
                continue
            other = values[earlier]
            if met[other] == value:
                continue
            met[other] = value
            for word in range(_WORDS):
                spare -= _bits_set(signatures[value, word] ^ signatures[other, word])
            if spare < 0:
                continue
            own, others = slice(offsets[value], offsets[value + 1]), slice(offsets[other], offsets[other + 1])
            if _overlap(ranks[own], ranks[others]) < needed:
                continue
            if ordered and _common_subsequence(written[own], written[others], row) < needed:
                continue
            if found == share:
                over_share = True
                break
            pairs[count, 0], pairs[count, 1] = value, other
            count, found = count + 1, found + 1
    return count, over_share


@kernel
def _bits_set(word: int) -> int:
    count = 0
    while word:  # the compiler makes one instruction of this
        word &= word - 1
        count += 1
    return count


@kernel
def _overlap(one: Rows, other: Rows) -> int:
    at = other_at = shared = 0
    while at < len(one) and other_at < len(other):
        rank, other_rank = one[at], other[other_at]
        shared += rank == other_rank
        at += rank <= other_rank
        other_at += other_rank <= rank
    return shared


@kernel
def _common_subsequence(one: Rows, other: Rows, row: Rows) -> int:
    for at in range(len(other)):
        row[at] = 0
    longest = 0
    for gram in one:
        diagonal = longest = 0
        for at in range(len(other)):
            longest = max(longest, row[at], diagonal + (gram == other[at]))
            diagonal, row[at] = row[at], longest
    return longest
