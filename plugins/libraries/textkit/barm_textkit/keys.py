"""What to block on when no attribute is named, and the alphabetical order of values and records."""

import numpy as np
import polars as pl

from barm_core import Rows, Table

from .cleaning import Texts
from .values import Values, values

Key = tuple[str, ...]  # attributes that are read as one text

_MOST_KEYS = 5
_CROWD = 10  # other rows that share a row's key, on average, above which the key needs another attribute
_PROSE = 150  # mean length of a value above which an attribute describes a thing and no longer names it
_IDLE = {"category", "gender", "link", "price"}
# So many of these are spelt almost alike that they make no key on their own.
_NEVER_ALONE = {"birth_date", "date", "given_name", "house_number", "number", "postcode", "surname", "year"}


def telling_attributes(table: Table) -> Key:
    """The evidence that can tell records apart, best first: filled on both sides, and seldom shared."""

    def names_things(name: str) -> bool:
        texts = values(table, (name,)).texts
        return table.attribute(name).kind not in _IDLE and len(texts.data) <= _PROSE * len(texts)

    def build() -> Key:
        worth = {name: _worth(table, (name,)) for name in table.chosen()}
        filled = sorted(filter(worth.get, worth), key=lambda name: -worth[name])
        return tuple(filter(names_things, filled)) or tuple(filled)

    return table.view(("textkit", "telling attributes"), build)


def blocking_keys(table: Table, attributes: tuple[str, ...]) -> list[Key]:
    """Each named attribute alone. With none named, a few keys that few rows share.

    Those are a person's full name, each telling attribute that is a key alone, and the others joined in turn.
    """
    if attributes:
        return [(name,) for name in dict.fromkeys(table.chosen(attributes))]

    def is_key(key: Key, crowd: int = _CROWD) -> bool:
        too_plain = len(key) == 1 and table.attribute(key[0]).kind in _NEVER_ALONE
        return not too_plain and _crowd(values(table, key)) <= crowd

    telling = telling_attributes(table)
    kinds = {table.attribute(name).kind: name for name in reversed(telling)}
    keys: list[Key] = [(kinds["surname"], kinds["given_name"])] if {"surname", "given_name"} <= kinds.keys() else []
    keys += [(name,) for name in telling if is_key((name,))]
    joined: Key = ()
    for name in [name for name in telling if not any(name in key for key in keys)]:
        joined += (name,)
        if is_key(joined):
            keys.append(joined)
            joined = ()
    # With few keys, what is left serves too: its crowd may be duplicates, and a lone key may be a mere serial number.
    if joined and len(keys) < 3 and (not keys or is_key(joined, len(table) if len(keys) == 1 else _CROWD**2)):
        keys.append(joined)
    return sorted(keys, key=lambda key: -_worth(table, key))[:_MOST_KEYS]


def alphabetical(texts: Texts, codes: Rows) -> Rows:
    """The codes of these distinct texts, renumbered in alphabetical order. The missing code stays -1."""
    places = pl.Series(texts.to_list(), dtype=pl.String).rank("ordinal").cast(pl.Int32).to_numpy() - 1
    return np.append(places, -1).astype(np.int32)[codes]


def record_order(table: Table) -> Rows:
    """Each row's place when whole records are in alphabetical order. It settles ties on a key."""

    def build() -> Rows:
        records = values(table, telling_attributes(table))
        order = np.argsort(alphabetical(records.texts, records.codes), kind="stable")
        return np.argsort(order).astype(np.int32)

    return table.view(("textkit", "record order"), build)


def _worth(table: Table, key: Key) -> float:
    """The bits that agreement on a key tells, times the share of rows that have it on the emptier side."""
    column = values(table, key)
    filled = min(np.count_nonzero(column.codes[side] >= 0) / max(side.stop - side.start, 1) for side in table.sides)
    return float(filled * np.log2((len(table) + 1) / (_crowd(column) + 1)))


def _crowd(column: Values) -> float:
    counts = column.seen.counts
    return float(counts @ (counts - 1) / max(counts.sum(), 1))
