"""Each distinct value as its words or its q-grams."""

from functools import partial

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import BarmError, Counts, Rows, Statistics, Table

from .batches import in_batches
from .cleaning import SPACE, Bytes, Offsets, Texts, stacked_offsets
from .compiling import kernel
from .values import Values, intern, values

_ALPHABET = b"#$ abcdefghijklmnopqrstuvwxyz0123456789"  # cleaned text holds neither of the two pads
_LETTERS = np.zeros(256, np.int32)
_LETTERS[list(_ALPHABET)] = np.arange(len(_ALPHABET))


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
    batches = in_batches(partial(_split, column.texts), len(column.texts))
    offsets, numbered, vocabularies = zip(*batches, strict=True)
    every = Texts.stacked(vocabularies)
    numbers, vocabulary, keys = intern(every.data, every.offsets[:-1], every.offsets[1:])
    renumberings = np.split(numbers, np.cumsum([len(own) for own in vocabularies[:-1]], dtype=np.intp))
    tokens = np.concatenate([new.take(own) for new, own in zip(renumberings, numbered, strict=True)])
    return _bags("words", column, stacked_offsets(offsets), tokens, vocabulary, keys, repeats)


def _split(texts: Texts, part: slice) -> tuple[Offsets, Rows, Texts]:
    """The offsets and the words of a batch of texts, by a vocabulary of its own."""
    bounds = texts.offsets[part.start : part.stop + 1]
    data, bounds = texts.data[bounds[0] : bounds[-1]], bounds - bounds[0]
    is_edge = np.append(False, data == SPACE)
    is_edge[bounds] = True
    edges = np.flatnonzero(is_edge)
    tokens, vocabulary, _ = intern(data, edges[:-1], edges[1:] - (data[edges[1:] - 1] == SPACE))
    return np.searchsorted(edges, bounds), tokens, vocabulary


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

    def build() -> Bags:
        column = values(table, attributes)
        texts, base = column.texts, len(_ALPHABET)
        tokens, offsets = np.empty(len(texts.data) + padding * len(texts), np.int32), np.zeros(len(texts) + 1, np.int64)
        numbers = np.full(base**q, -1, np.int32)
        _cut(texts.data, texts.offsets, _LETTERS, base, q, padding, spaces, numbers, tokens, offsets)
        grams = np.flatnonzero(numbers >= 0)
        grams = grams[np.argsort(numbers[grams])]
        letters = np.frombuffer(_ALPHABET, np.uint8)[grams[:, None] // base ** np.arange(q)[::-1] % base]
        vocabulary = Texts(letters.ravel(), np.arange(len(grams) + 1) * q)
        kind = f"{q}-grams (pad {padding}{'' if spaces else ', no spaces'})"
        return _bags(kind, column, offsets, tokens, vocabulary, grams.astype(np.uint64), repeats)

    return table.view(("textkit", "qgrams", attributes, q, padding, spaces, repeats), build)


def _bags(
    kind: str,
    column: Values,
    offsets: Offsets,
    tokens: Rows,
    vocabulary: Texts,
    keys: NDArray[np.uint64],
    repeats: bool,
) -> Bags:
    counts = np.zeros(len(keys), np.int64)
    _count(offsets, tokens, column.seen.counts, repeats, np.full(len(keys), -1, np.int32), counts)
    seen = Counts(keys, counts, column.seen.total)
    return Bags(f"{kind} in {column.name}", column.codes, offsets, tokens[: offsets[-1]], vocabulary, seen)


@kernel
def _cut(
    data: Bytes,
    bounds: Offsets,
    letters: Rows,
    base: int,
    q: int,
    pad: int,
    spaces: bool,
    numbers: Rows,
    tokens: Rows,
    offsets: Offsets,
) -> None:
    end = count = 0
    highest = base ** (q - 1)
    for value in range(len(bounds) - 1):
        window, gram, length = 0, 0, pad  # the last q letters: a byte each, and as one number. The opening pad is 0.
        for at in range(bounds[value], bounds[value + 1] + pad):
            closing = at >= bounds[value + 1]
            if not closing and not spaces and data[np.uint64(at)] == SPACE:
                continue
            letter = 1 if closing else letters[data[np.uint64(at)]]
            gram = (gram - (window >> 8 * (q - 1) & 255) * highest) * base + letter
            window, length = window << 8 | letter, length + 1
            if length >= q:
                if numbers[np.uint64(gram)] < 0:
                    numbers[gram] = count
                    count += 1
                tokens[np.uint64(end)] = numbers[np.uint64(gram)]
                end += 1
        offsets[value + 1] = end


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
