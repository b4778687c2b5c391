"""Each distinct value as its words or its q-grams."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import BarmError, Counts, Rows, Statistics, Table, in_parallel

from .batches import in_batches
from .cleaning import SPACE, Bytes, Offsets, Texts, stacked_offsets
from .compiling import kernel
from .values import Keys, Values, intern, values

_ALPHABET = b"#$ abcdefghijklmnopqrstuvwxyz0123456789"  # cleaned text holds neither of the two pads
_BASE = len(_ALPHABET)
_LETTERS = np.zeros(256, np.int32)
_LETTERS[list(_ALPHABET)] = np.arange(_BASE)


class _Tokens(NamedTuple):
    """Those of some texts, as in `Bags`, numbered as they appear."""

    offsets: Offsets
    tokens: Rows
    vocabulary: Texts
    keys: Keys


@frozen(eq=False)
class Bags:
    """Value `v` holds `tokens[offsets[v] : offsets[v + 1]]`, in the text's order, as places in `vocabulary`.

    `codes` gives each row's value, or -1. `seen` counts the rows that hold each token.
    """

    name: str
    codes: Rows
    offsets: Offsets
    tokens: Rows
    vocabulary: Texts
    seen: Counts

    def counts(self, statistics: Statistics) -> Counts:
        """`seen`, but over all rows, of which this table may be a part."""
        return statistics.counts(self.name, self.seen)

    def sums(self, weights: NDArray[np.floating]) -> NDArray[np.float32]:
        """Each value's total over its tokens' weights."""
        totals = np.zeros(len(self.offsets) - 1, np.float32)
        _add_up(self.offsets, self.tokens, weights.astype(np.float32), totals)
        return totals


def words(table: Table, attributes: tuple[str, ...], repeats: bool = False) -> Bags:
    """The words of each value. Without `repeats`, a word counts once."""
    return table.view(("textkit", "words", attributes, repeats), lambda: words_of(values(table, attributes), repeats))


def words_of(column: Values, repeats: bool = False) -> Bags:
    """As `words`, for values of a plugin's own making."""
    return _bags("words", column, _split, repeats)


def _split(data: Bytes, bounds: Offsets) -> _Tokens:
    is_edge = np.append(False, data == SPACE)
    is_edge[bounds] = True
    edges = np.flatnonzero(is_edge)
    words = intern(data, edges[:-1], edges[1:] - (data[edges[1:] - 1] == SPACE))
    return _Tokens(np.searchsorted(edges, bounds), *words)


def qgrams(
    table: Table,
    attributes: tuple[str, ...],
    q: int = 3,
    pad: int | None = None,
    spaces: bool = True,
    repeats: bool = False,
) -> Bags:
    """The q-grams of each value, with `pad` (by default q - 1) of `#` before it and of `$` after it."""
    if not 1 <= q <= 4:
        raise BarmError(f"q-grams are 1 to 4 characters long; choose q from those, not {q}")
    padding = q - 1 if pad is None else pad
    if not 0 <= padding < q:
        raise BarmError(f"{q}-grams take a pad of 0 to {q - 1} characters; choose pad from those, not {pad}")

    def cut(data: Bytes, bounds: Offsets) -> _Tokens:
        tokens, offsets = np.empty(len(data) + padding * len(bounds) + 1, np.int32), np.zeros(len(bounds), np.int64)
        numbers = np.full(_BASE**q, -1, np.int32)
        _cut(data, bounds, _LETTERS, q, padding, spaces, numbers, tokens, offsets)
        grams = np.flatnonzero(numbers >= 0)
        grams = grams[np.argsort(numbers[grams])]
        letters = np.frombuffer(_ALPHABET, np.uint8)[grams[:, None] // _BASE ** np.arange(q)[::-1] % _BASE]
        return _Tokens(offsets, tokens, Texts(letters.ravel(), np.arange(len(grams) + 1) * q), grams.astype(np.uint64))

    kind, key = f"{q}-grams (pad {padding}{'' if spaces else ', no spaces'})", (attributes, q, padding, spaces, repeats)
    return table.view(("textkit", "qgrams", *key), lambda: _bags(kind, values(table, attributes), cut, repeats))


def _bags(kind: str, column: Values, tokenise: Callable[[Bytes, Offsets], _Tokens], repeats: bool) -> Bags:
    """Each batch of texts gets a vocabulary of its own, and then they are merged."""

    def counted(part: slice) -> tuple[_Tokens, Offsets]:
        bounds = column.texts.offsets[part.start : part.stop + 1]
        own = tokenise(column.texts.data[bounds[0] : bounds[-1]], bounds - bounds[0])
        counts, last_seen = np.zeros(len(own.keys), np.int64), np.full(len(own.keys), -1, np.int32)
        _count(own.offsets, own.tokens, column.seen.counts[part], repeats, last_seen, counts)
        narrow = np.min_scalar_type(len(own.keys))  # since they wait in memory for the other batches
        return own._replace(tokens=own.tokens[: own.offsets[-1]].astype(narrow)), counts

    (offsets, tokens, vocabulary, keys), counts = _merged(*zip(*in_batches(counted, len(column.texts)), strict=True))
    seen = Counts(keys, counts, column.seen.total)
    return Bags(f"{kind} in {column.name}", column.codes, offsets, tokens, vocabulary, seen)


def _merged(batches: Sequence[_Tokens], counts: Sequence[Offsets]) -> tuple[_Tokens, Offsets]:
    if len(batches) == 1:
        return batches[0]._replace(tokens=batches[0].tokens.astype(np.int32)), counts[0]
    every = Texts.stacked([own.vocabulary for own in batches])
    numbers, vocabulary, keys = intern(every.data, every.offsets[:-1], every.offsets[1:])
    keys[numbers] = np.concatenate([own.keys for own in batches])
    offsets = stacked_offsets([own.offsets for own in batches])
    tokens = np.empty(offsets[-1], np.int32)
    renumberings = np.split(numbers, np.cumsum([len(own.keys) for own in batches[:-1]]))
    parts = np.split(tokens, np.cumsum([len(own.tokens) for own in batches[:-1]]))
    in_parallel(lambda at: renumberings[at].take(batches[at].tokens, out=parts[at], mode="clip"), range(len(batches)))
    totals = np.bincount(numbers, np.concatenate(counts), len(keys)).astype(np.int64)
    return _Tokens(offsets, tokens, vocabulary, keys), totals


@kernel
def _cut(
    data: Bytes,
    bounds: Offsets,
    letters: Rows,
    q: int,
    pad: int,
    spaces: bool,
    numbers: Rows,
    tokens: Rows,
    offsets: Offsets,
) -> None:
    """Each text's letters are laid in `tokens`, and then each is replaced by the gram that ends with it."""
    start = count = 0
    first, second, third = _BASE * (q > 1), _BASE**2 * (q > 2), _BASE**3 * (q > 3)
    for value in range(len(bounds) - 1):
        end = start
        for at in range(np.uint64(bounds[value]), np.uint64(bounds[value + 1])):
            tokens[np.uint64(end)] = letters[data[at]]
            end += spaces | (data[at] != SPACE)
        for _ in range(pad):
            tokens[end], end = 1, end + 1
        one_back = two_back = three_back = 0  # the opening pad
        whole = start + q - 1 - pad
        for at in range(start, end):
            letter = tokens[np.uint64(at)]
            gram = np.uint64(letter + first * one_back + second * two_back + third * three_back)
            one_back, two_back, three_back = letter, one_back, two_back
            if at >= whole:
                if numbers[gram] < 0:
                    numbers[gram], count = count, count + 1
                tokens[np.uint64(start)], start = numbers[gram], start + 1
        offsets[value + 1] = start


@kernel
def _count(offsets: Offsets, tokens: Rows, rows: Offsets, repeats: bool, last_seen: Rows, counts: Offsets) -> None:
    """Count each token's rows, and close up the repeated tokens unless they are wanted."""
    start = end = 0
    for value in range(len(offsets) - 1):
        holders = rows[value]
        for at in range(np.uint64(start), np.uint64(offsets[value + 1])):
            token = np.uint32(tokens[at])
            is_new = last_seen[token] != value
            last_seen[token], tokens[np.uint64(end)] = value, token
            counts[token] += holders * is_new
            end += is_new | repeats
        start, offsets[value + 1] = offsets[value + 1], end


@kernel
def _add_up(offsets: Offsets, tokens: Rows, weights: NDArray[np.float32], totals: NDArray[np.float32]) -> None:
    for value in range(len(totals)):
        total = 0.0
        for at in range(np.uint64(offsets[value]), np.uint64(offsets[value + 1])):
            total += weights[np.uint32(tokens[at])]
        totals[value] = total
