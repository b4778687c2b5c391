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
_BITS = 15  # of a bigram's rank in that order
_WORDS = 8  # in a signature, which fills one cache line
_PLACES = 62  # to a machine word, which leaves room for a carry


class _Lists(NamedTuple):
    """Each value's bigrams, in the order that sub-lists keep, and hashed to bits."""

    offsets: Longs
    grams: Rows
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
    lists = _Lists(grams.offsets, grams.tokens if ordered else ranks, signatures)  # any one sort order will do
    indexed = np.flatnonzero(np.arange(len(owners)) <= (grams.offsets[1:] - shortest)[owners])
    # Entries that go on alike lie side by side, so a window too short for the whole list still holds the likeliest.
    keys, last = ranks[indexed].astype(np.int64), grams.offsets[1:][owners[indexed]] - 1
    for step in range(1, _FOLLOWERS + 1):
        keys = keys << _BITS | ranks[np.minimum(indexed + step, last)] % (1 << _BITS)
    order = np.argsort(keys, kind="stable")
    bigram, value = ranks[indexed[order]], owners[indexed[order]].astype(np.int32)
    folded = np.bitwise_xor.reduce(
        signatures.reshape(len(lengths), _WORDS // 2, 2), axis=1
    )  # two words, for a first look
    opening = np.searchsorted(bigram, bigram).astype(np.int32)
    index = _Index(opening, value, folded[value], lengths[value].astype(np.int32), shortest[value])

    share = min(budget // max(len(lengths), 1), len(lengths))
    pairs, met = np.empty((share * len(lengths), 2), np.int32), np.full(len(lengths), -1, np.int32)
    places = np.zeros((lists.grams.max(initial=0) + 2, lengths.max(initial=0) // _PLACES + 1), np.int64)
    count, over_share = _search(lists, index, np.argsort(order), window, share, met, places, pairs)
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
    lists: _Lists, index: _Index, entries: Longs, window: int, share: int, met: Rows, places: Longs, pairs: Rows
) -> tuple[int, bool]:
    """`entries` lists each value's entries in turn."""
    offsets, grams, signatures = lists
    opening, values, folded, lengths, shortest = index
    passed = np.zeros(min(window, len(entries)), np.int32)
    count, value, found, over_share = 0, -1, 0, False
    for entry in entries:
        if values[entry] != value:
            if value >= 0:
                _toggle_places(grams, offsets[value], offsets[value + 1], places)
            value, found = values[entry], 0
            _toggle_places(grams, offsets[value], offsets[value + 1], places)
        if found > share:
            continue
        length = lengths[entry]
        for at in range(_sieve(folded, lengths, shortest, entry, min(window, entry - opening[entry]), passed)):
            earlier = passed[at]
            other, needed = values[earlier], max(shortest[entry], shortest[earlier])
            if met[other] == value:
                continue
            met[other], spare = value, length + lengths[earlier] - 2 * needed
            for word in range(_WORDS):
                spare -= _bits_set(signatures[value, word] ^ signatures[other, word])
            if spare < 0 or _common_subsequence(places, length, grams, offsets[other], offsets[other + 1]) < needed:
                continue
            found += 1
            if found > share:
                over_share = True
                break
            pairs[count, 0], pairs[count, 1] = value, other
            count += 1
    return count, over_share


@kernel
def _sieve(folded: Longs, lengths: Rows, shortest: Rows, entry: int, window: int, passed: Rows) -> int:
    """Each bit in which two signatures differ stands for a bigram that only one of the values holds."""
    low, high, length, own_shortest = folded[entry, 0], folded[entry, 1], lengths[entry], shortest[entry]
    count = 0
    for step in range(window):
        earlier = np.uint64(entry - 1 - step)
        differing = _bits_set(low ^ folded[earlier, 0]) + _bits_set(high ^ folded[earlier, 1])
        passed[np.uint64(count)] = earlier
        count += differing <= length + lengths[earlier] - 2 * max(own_shortest, shortest[earlier])
    return count


@kernel
def _bits_set(word: int) -> int:
    count = 0
    while word:  # the compiler makes one instruction of this
        word &= word - 1
        count += 1
    return count


@kernel
def _toggle_places(grams: Rows, start: int, end: int, places: Longs) -> None:
    """Set, or clear again, a bit for each place at which a value has each bigram."""
    for at in range(end - start):
        places[grams[start + at], at // _PLACES] ^= 1 << at % _PLACES


@kernel
def _common_subsequence(places: Longs, length: int, grams: Rows, start: int, end: int) -> int:
    """Its length, by the bit-parallel method. The last row of `places` is working space."""
    words, full = (length - 1) // _PLACES + 1, (1 << _PLACES) - 1
    for word in range(words):
        places[-1, word] = full
    for at in range(start, end):
        carry = 0
        for word in range(words):
            unused, matches = places[-1, word], places[grams[at], word]
            total = unused + (unused & matches) + carry
            places[-1, word], carry = total & full | unused & ~matches, total >> _PLACES
    longest = 0
    for word in range(words):
        longest += _bits_set(places[-1, word] ^ full)
    return longest
