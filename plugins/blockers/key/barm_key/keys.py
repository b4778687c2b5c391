"""Each row's keys, as numbers."""

import itertools
import operator
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Counts, Rows, Statistics, Table, in_chunks, in_parallel

_SWAPPED = {"given_name", "surname"}  # often typed into each other's column, so they share their keys
_MOST_VALUES = 4  # of a cell that holds several
END_LENGTHS = 2, 4, 6, 9, -2, -4, -6, -9  # of the characters from the start, or from the end


class Named(NamedTuple):
    """The attributes that give each sort of key."""

    whole: tuple[str, ...]
    words: tuple[str, ...]
    ends: tuple[str, ...]
    initials: tuple[str, ...] = ()


class Keys(NamedTuple):
    """`matrix` has a row of distinct key numbers per record, or -1. `counts` says how many rows hold each key.

    The first `common` keys, commonest first, are held by too many rows. One that a single row holds has no number.
    `kin` lists the pairs of columns that can hold the same key.
    """

    matrix: Rows
    counts: Rows
    common: int
    kin: NDArray[np.uint32]


class Held(NamedTuple):
    """As `Keys`, but numbered through `identities`: lists of hashes, each of which is the same key in any partition."""

    matrix: Rows
    counts: Rows
    kin: NDArray[np.uint32]
    identities: list[NDArray[np.uint64]]


class _Field(NamedTuple):
    """Row `r` holds the keys `held[codes[r]]`, which are places in `identities`, or -1."""

    codes: Rows
    held: Rows
    identities: NDArray[np.uint64]


def keys_of(table: Table, named: Named, rarest: int, statistics: Statistics) -> Held:
    jobs: list[Callable[[], _Field]] = [partial(_whole_values, table, attribute) for attribute in named.whole]
    jobs += [partial(_rarest_words, table, attribute, rarest, statistics) for attribute in named.words]
    is_name = [table.attribute(attribute).kind in _SWAPPED for attribute in (*named.whole, *named.words)]
    jobs += [partial(_end, table, attribute, length) for attribute in named.ends for length in END_LENGTHS]
    jobs += [partial(_acronyms, table, attribute, statistics) for attribute in named.initials]
    is_name += [False] * (len(jobs) - len(is_name))
    fields = in_parallel(operator.call, jobs)
    name_keys = [field.identities for field in itertools.compress(fields, is_name)]
    names = np.sort(np.concatenate([np.empty(0, np.uint64), *name_keys]))
    total, spaces = len(names), []
    for field, name in zip(fields, is_name, strict=True):
        numbers = np.searchsorted(names, field.identities) if name else total + np.arange(len(field.identities))
        np.append(numbers, -1).astype(np.int32).take(field.held, out=field.held)
        spaces += [-1 if name else total] * field.held.shape[1]
        total += 0 if name else len(numbers)
    matrix = np.empty((len(table), len(spaces)), np.int32)

    def fill(part: slice) -> None:
        np.concatenate([field.held.take(field.codes[part], axis=0) for field in fields], axis=1, out=matrix[part])

    in_chunks(fill, len(table)) if fields else None
    kin, counts = np.argwhere(np.equal.outer(spaces, spaces)).astype(np.uint32), np.zeros(total + 1, np.int32)
    _count_once(matrix, np.ascontiguousarray(kin[kin[:, 0] < kin[:, 1]]), counts)
    others = [field.identities for field, name in zip(fields, is_name, strict=True) if not name]
    return Held(matrix, counts[:-1], np.ascontiguousarray(kin), [names, *others])


def renumbered(held: Held, largest: int) -> Keys:
    """Put into the numbering of `Keys`, in place."""
    matrix, counts, kin, _ = held
    common = np.flatnonzero(counts > largest)
    order = np.append(common[np.argsort(-counts[common])], np.flatnonzero((counts > 1) & (counts <= largest)))
    numbers = np.full(len(counts) + 1, -1, np.int32)
    numbers[order] = np.arange(len(order))
    in_chunks(lambda part: np.copyto(matrix[part], numbers.take(matrix[part])), len(matrix))
    return Keys(matrix, counts.take(order), len(common), kin)


def _whole_values(table: Table, attribute: str) -> _Field:
    if several := textkit.alternatives(table, (attribute,)):
        column, sizes = textkit.values(several.table, (attribute,)), np.diff(several.offsets)
        places = np.arange(min(sizes.max(), _MOST_VALUES))
        each = np.where(
            places < sizes[:, None], column.codes.take(several.offsets[:-1, None] + places, mode="clip"), -1
        )
        return _Field(np.arange(len(table), dtype=np.int32), each, column.seen.keys)
    column = textkit.values(table, (attribute,))
    held = np.arange(len(column.texts) + 1, dtype=np.int32)[:, None]
    held[-1] = -1  # the missing code -1 picks the spare last row
    return _Field(column.codes, held, column.seen.keys)


def _acronyms(table: Table, attribute: str, statistics: Statistics) -> _Field:
    """A name's initials are a key only if some row is written so."""
    found, codes = textkit.acronyms(table, (attribute,)), textkit.values(table, (attribute,)).codes
    counts = np.bincount(found.written.take(codes) + 1, minlength=len(found.keys) + 1)[1:]
    in_use = statistics.counts(f"acronyms in {attribute}", Counts(found.keys, counts, len(table))).counts > 0
    made = np.where(np.append(in_use, False)[found.made], found.made, -1)
    return _Field(codes, np.maximum(made, found.written[:, None]), found.keys)


def _end(table: Table, attribute: str, length: int) -> _Field:
    """A slip leaves a value's start and its end as they were, and together they are rare."""
    column = textkit.values(table, (attribute,))
    starts, ends = column.texts.offsets[:-1], column.texts.offsets[1:]
    size = abs(length) * (ends - starts >= abs(length))
    spans = (starts, starts + size) if length > 0 else (ends - size, ends)
    numbers, _, identities = textkit.intern(column.texts.data, *spans)
    return _Field(column.codes, np.append(numbers, np.int32(-1))[:, None], identities)


def _rarest_words(table: Table, attribute: str, rarest: int, statistics: Statistics) -> _Field:
    bags = textkit.words(table, (attribute,))
    held = np.full((len(bags.offsets), min(rarest, np.diff(bags.offsets).max(initial=1))), -1, np.int32)
    _choose_rarest(bags.offsets, bags.tokens, bags.counts(statistics).counts, held)
    return _Field(bags.codes, held, bags.seen.keys)


@textkit.kernel
def _choose_rarest(offsets: NDArray[np.int64], tokens: Rows, counts: NDArray[np.int64], chosen: Rows) -> None:
    """The rarest words of each value, leaving out those that no other row holds."""
    for value in range(len(offsets) - 1):
        for at in range(offsets[value], offsets[value + 1]):
            token = tokens[at]
            for place in range(chosen.shape[1] if counts[token] > 1 else 0):
                held = chosen[value, place]
                if held < 0 or counts[token] < counts[held]:
                    chosen[value, place], token = token, held
                if held < 0:
                    break


@textkit.kernel
def _count_once(matrix: Rows, rivals: NDArray[np.uint32], counts: Rows) -> None:
    """Count each key's rows. Where two `rivals` of a row's columns hold the same key, the later one loses it."""
    for row in range(len(matrix)):
        for at in range(len(rivals)):
            if matrix[row, rivals[at, 0]] == matrix[row, rivals[at, 1]]:
                matrix[row, rivals[at, 1]] = -1
        for place in range(matrix.shape[1]):
            counts[matrix[row, place]] += 1
