"""A pair's words as features: "upgrade" in one record alone sets two products apart, and "new" does not."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, hstack

import barm_textkit as textkit
from barm_core import PositioningMatrix, Table

Keys = NDArray[np.uint64]

_NOISY = "text", "price"
# These say nothing of other pairs, and could be guessed from a model's hashes.
_PERSONAL = "phone", "email", "identifier", "key", "birth_date", "address", "postcode"
_PERSONAL_NAMES = "person_name", "given_name", "middle_name", "surname"
_SPREADS = 1.5, 1.0  # the prior standard deviations in log odds: of the words that differ, and of those that are shared


def recurring_words(pairs: PositioningMatrix) -> Keys:
    """The ascending keys of the words that at least two of these pairs hold."""
    if not (bags := _bags(pairs.table)):
        return np.empty(0, np.uint64)
    one, other = _words(pairs, bags)
    return np.sort(bags.seen.keys[np.bincount((one + other).indices, minlength=len(bags.seen.keys)) > 1])


def word_features(pairs: PositioningMatrix, keys: Keys) -> "csr_array[np.float64]":
    """A row per pair: which of these words only one record holds, then which both hold.

    Each half is scaled by the number of all its words, so that a long text has no more say than a short one.
    """
    if not len(keys) or not (bags := _bags(pairs.table)):
        return csr_array((len(pairs), 2 * len(keys)))

    def selection() -> "csr_array[np.float64]":
        known = np.flatnonzero(np.isin(bags.seen.keys, keys))
        places = known, np.searchsorted(keys, bags.seen.keys[known])
        return csr_array((np.ones(len(known)), places), shape=(len(bags.seen.keys), len(keys)))

    chosen, (one, other) = pairs.table.view(("selftaught", "words", keys.tobytes()), selection), _words(pairs, bags)
    halves = [
        diags_array(spread / np.sqrt(np.maximum(np.diff(words.indptr), 1))) @ (words @ chosen)
        for words, spread in zip((abs(one - other), one * other), _SPREADS, strict=True)
    ]
    return csr_array(hstack(halves, "csr"))


def _bags(table: Table) -> textkit.Bags | None:
    kinds = {name: table.attribute(name).kind for name in table.chosen()}
    telling = [name for name, kind in kinds.items() if kind not in (*_NOISY, *_PERSONAL, *_PERSONAL_NAMES)]
    return textkit.words(table, table.chosen(telling)) if telling else None


def _words(pairs: PositioningMatrix, bags: textkit.Bags) -> "tuple[csr_array[np.float64], csr_array[np.float64]]":
    """For each side, a row per pair with a 1 for each word of its record."""

    def by_value() -> "csr_array[np.float64]":
        ends = np.append(bags.offsets, bags.offsets[-1]).astype(np.int32)  # an empty last row, for the code -1
        shape = len(ends) - 1, len(bags.seen.keys)
        return csr_array((np.ones(len(bags.tokens)), bags.tokens, ends), shape=shape).sorted_indices()

    values = pairs.table.view(("selftaught", "words"), by_value)
    return values[bags.codes[pairs.left]], values[bags.codes[pairs.right]]
