"""An inverted index that finds the records worth comparing with one that is asked, and takes new ones at once."""

import threading
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from attrs import field, frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Plan, Rows, Scores, Table

Entries = NDArray[np.uint64]  # key << 32 | row, in order

_WORDY = "title", "organisation", "person_name", "authors", "text", "label", "tags"
_VAGUE = "text", "price", "category", "gender", "link"
_SMALL = 150_000  # records up to which all that tells them apart is also indexed by its 3-grams
_BUDGET = 20_000  # entries that a search reads, rarest keys first
_ALWAYS, _LONGEST = 3, 50_000  # but it reads this many keys to this length, for a record that has nothing rare
_PIVOT = 0.25  # of a squared length. The cosine's 0.5 favours records that are mostly blank.
_RECENT = 20_000  # entries from which the recent ones join the rest
_ROW = np.uint64(0xFFFFFFFF)


class Keys(NamedTuple):
    entries: Entries
    rows: int


@frozen
class Keying:
    """The attributes that give their `whole` values as keys, their `words`, together a `name`, and their `grams`."""

    whole: list[str]
    words: list[str]
    name: list[str]
    grams: list[str]

    @classmethod
    def suiting(cls, plan: Plan, records: int) -> Self:
        kinds = {
            attribute.name: attribute.kind
            for attribute in plan.attributes
            if attribute.role == "evidence" or attribute.same
        }
        telling = [name for name, kind in kinds.items() if name in plan.naming or kind not in _VAGUE] or list(kinds)
        words = [name for name in telling if kinds[name] in _WORDY]
        name = list(plan.naming) if len(plan.naming) > 1 else []
        return cls(list(kinds), words, name, telling if records <= _SMALL or len(telling) <= 3 else [])

    def keys(self, values: pl.DataFrame) -> Keys:
        """A value is the same key in any column, so one typed into the wrong column is still found."""
        found, rows = [np.empty(0, np.uint64)], np.arange(values.height)
        if self.whole:
            name = [pl.select(pl.concat_str(_texts(values, self.name), separator=" ")).to_series()] if self.name else []
            cells = _cells([*_texts(values, self.whole), *name])
            held = cells.codes >= 0
            found.append(_entries(cells.seen.keys[cells.codes[held]], np.tile(rows, len(self.whole) + len(name))[held]))
        if self.words:
            found.append(_tokens(textkit.words_of(_cells(_texts(values, self.words))), np.tile(rows, len(self.words))))
        if self.grams:
            text = pl.concat_str(_texts(values, self.grams), separator=" ", ignore_nulls=True)
            found.append(_tokens(textkit.qgrams(Table.of(pl.select(text=text)), ("text",), pad=1, spaces=False), rows))
        entries = np.sort(np.concatenate(found))
        return Keys(entries[np.diff(entries, prepend=~entries[:1]) != 0], values.height)


def _texts(values: pl.DataFrame, names: list[str]) -> list[pl.Series]:
    return [values[name].list.join(" ") if values[name].dtype == pl.List else values[name] for name in names]


def _cells(columns: list[pl.Series]) -> textkit.Values:
    return textkit.Values.of("cells", pl.concat(columns))


def _tokens(bags: textkit.Bags, rows: np.ndarray) -> Entries:
    lengths = np.append(np.diff(bags.offsets), 0)[bags.codes]
    places = np.repeat(bags.offsets[bags.codes] - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    return _entries(bags.seen.keys[bags.tokens[places]], np.repeat(rows, lengths))


def _entries(keys: NDArray[np.uint64], rows: np.ndarray) -> Entries:
    """Two keys that fall on the same 32 bits only bring each other's records a little closer."""
    return np.asarray(keys * np.uint64(0x9E3779B97F4A7C15) & ~_ROW | rows.astype(np.uint64), np.uint64)


@frozen(eq=False)
class Postings:
    """The entries of each record's keys, the `recent` ones apart, and the length of each record's tf-idf vector."""

    settled: Entries
    recent: Entries
    lengths: Scores
    _scratch: threading.local = field(factory=threading.local)

    @classmethod
    def of(cls, keys: Keys) -> "Postings":
        return cls(keys.entries[:0], keys.entries[:0], np.empty(0, np.float32)).adding(keys)

    def adding(self, keys: Keys) -> "Postings":
        recent = np.sort(np.append(self.recent, keys.entries + np.uint64(len(self.lengths))), kind="stable")
        grown = Postings(self.settled, recent, self.lengths)
        weights = _weights(grown._spans(keys.entries), len(self.lengths) + keys.rows)
        squares = np.bincount((keys.entries & _ROW).astype(np.intp), weights, keys.rows)
        lengths = (squares**_PIVOT).astype(np.float32)
        settled, recent = (grown.entries, recent[:0]) if len(recent) > _RECENT else (self.settled, recent)
        return Postings(settled, recent, np.append(self.lengths, lengths), self._scratch)

    @property
    def entries(self) -> Entries:
        return np.sort(np.append(self.settled, self.recent), kind="stable")

    def search(self, keys: Keys, k: int) -> tuple[Rows, Rows]:
        """Each asking row with its `k` nearest records by cosine, in order of the askers."""
        spans, askers = self._spans(keys.entries), (keys.entries & _ROW).astype(np.int64)
        held = (spans[:, :, 1] - spans[:, :, 0]).sum(axis=1)
        order = np.lexsort((held, askers))
        order = order[held[order] > 0]
        bounds, nearest = (
            np.searchsorted(askers[order], np.arange(keys.rows + 1)),
            np.full((keys.rows, k), -1, np.int32),
        )
        if len(getattr(self._scratch, "sums", ())) <= len(self.lengths):
            self._scratch.sums = np.zeros(len(self.lengths) * 9 // 8 + 100, np.float32)
        weights, parts = _weights(spans, len(self.lengths))[order], (self.settled, self.recent)
        _search(parts, self.lengths, spans[order], weights, bounds, self._scratch.sums, nearest)
        return np.nonzero(nearest >= 0)[0].astype(np.int32), nearest[nearest >= 0]

    def _spans(self, entries: Entries) -> NDArray[np.int64]:
        """Where the key of each entry starts and ends, among the settled entries and among the recent."""
        spans = np.empty((len(entries), 2, 2), np.int64)
        for place, part in enumerate((self.settled, self.recent)):
            spans[:, place, 0], spans[:, place, 1] = (
                part.searchsorted(entries & ~_ROW),
                part.searchsorted(entries | _ROW),
            )
        return spans


def _weights(spans: NDArray[np.int64], records: int) -> Scores:
    """The square of each key's idf."""
    held = (spans[:, :, 1] - spans[:, :, 0]).sum(axis=1).clip(1)
    return np.asarray(np.log((records + 100) / held) ** 2, np.float32)


@textkit.kernel
def _search(
    parts: tuple[Entries, Entries],
    lengths: Scores,
    spans: NDArray[np.int64],
    weights: Scores,
    bounds: NDArray[np.int64],
    sums: Scores,
    nearest: Rows,
) -> None:
    """The rare keys make a shortlist, which is then looked up under the others. `sums` holds a zero per record."""
    k = nearest.shape[1]
    touched, cosines = np.empty(_BUDGET + 2 * _ALWAYS * _LONGEST, np.int32), np.empty(k, np.float32)
    listed, estimates, cursors = np.empty(2 * k, np.int32), np.empty(2 * k, np.float32), np.empty(2 * k, np.int64)
    for asker in range(len(nearest)):
        key, count, read = bounds[asker], 0, 0
        while key < bounds[asker + 1]:
            read += spans[key, 0, 1] - spans[key, 0, 0] + spans[key, 1, 1] - spans[key, 1, 0]
            if read > _BUDGET and key - bounds[asker] >= _ALWAYS:
                break
            for part in range(2):
                entries, weight, end = parts[part], weights[key], spans[key, part, 1]
                for at in range(max(spans[key, part, 0], end - _LONGEST), end):
                    touched[np.uint64(count)] = row = np.uint32(entries[np.uint64(at)] & _ROW)
                    count += sums[row] == 0
                    sums[row] += weight
            key += 1
        estimates[:], cosines[:] = 0, 0
        for at in range(count):
            row = np.uint32(touched[at])
            if sums[row] / lengths[row] > estimates[-1]:
                textkit.keep_best(listed, estimates, touched[at], sums[row] / lengths[row])
            sums[row] = 0
        rows = listed[: min(count, len(listed))]
        for common in range(key, bounds[asker + 1]):
            for part in range(2):
                entries, start, end = parts[part], spans[common, part, 0], spans[common, part, 1]
                if start < end:
                    _seek(entries, start, end, rows, cursors)
                    for place in range(len(rows)):
                        is_held = np.int32(entries[cursors[place]] & _ROW) == rows[place]
                        estimates[place] += is_held * weights[common] / lengths[rows[place]]
        for place in range(len(rows)):
            if estimates[place] > cosines[-1]:
                textkit.keep_best(nearest[asker], cosines, rows[place], estimates[place])


@textkit.kernel
def _seek(entries: Entries, start: int, end: int, rows: Rows, cursors: NDArray[np.int64]) -> None:
    """Where each row is in a span, if it is there. The binary searches take turns, so that their waits overlap."""
    cursors[:], length = start, end - start
    while length > 1:
        half = length >> 1
        for place in range(len(rows)):
            cursors[place] += half * (np.int32(entries[np.uint64(cursors[place] + half)] & _ROW) <= rows[place])
        length -= half
